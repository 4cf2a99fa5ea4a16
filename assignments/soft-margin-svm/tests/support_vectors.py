OK_FORMAT = True

test = {   'name': 'support_vectors',
    'points': 1,
    'suites': [   {   'cases': [   {   'code': ">>> assert np.array_equal(support_vectors(np.array([0.5, 1.7e-10, 2.0, 0.0, 1.5]), 2.0, 1e-06), [0, 2, 4]), 'for a = (0.5, 1.7e-10, 2, 0, 1.5), C = 2 "
                                               "and tol = 1e-6, the indices are 0, 2 and 4'\n",
                                       'failure_message': 'for a = (0.5, 1.7e-10, 2, 0, 1.5), C = 2 and tol = 1e-6, the indices are 0, 2 and 4',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
