OK_FORMAT = True

test = {   'name': 'soft_threshold',
    'points': 2,
    'suites': [   {   'cases': [   {   'code': ">>> assert np.allclose(soft_threshold(np.array([3.0, 0.5, -4.0]), 1.0), [2, 0, -3], atol=1e-05), 'with t = 1, the values (3, 0.5, -4) become (2, 0, "
                                               "-3)'\n",
                                       'failure_message': 'with t = 1, the values (3, 0.5, -4) become (2, 0, -3)',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
