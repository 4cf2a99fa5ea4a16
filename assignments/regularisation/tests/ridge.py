OK_FORMAT = True

test = {   'name': 'ridge',
    'points': 4,
    'suites': [   {   'cases': [   {   'code': ">>> assert np.allclose(np.hstack(ridge(np.array([[0.0], [2.0]]), np.array([1.0, 5.0]), 1.0)), [1, 2], atol=0.001), 'for X = (0, 2), y = (1, 5) and lam "
                                               "= 1, w is 1 and b is 2'\n",
                                       'failure_message': 'for X = (0, 2), y = (1, 5) and lam = 1, w is 1 and b is 2',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
