OK_FORMAT = True

test = {   'name': 'primal',
    'points': 1,
    'suites': [   {   'cases': [   {   'code': ">>> assert np.isclose(primal_objective(np.array([3.0, 4.0]), np.array([0.0, 0.5, 1.5]), 2.0), 16.5), 'for w = (3, 4), slacks (0, 0.5, 1.5) and C = 2, "
                                               "P is 16.5'\n",
                                       'failure_message': 'for w = (3, 4), slacks (0, 0.5, 1.5) and C = 2, P is 16.5',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
