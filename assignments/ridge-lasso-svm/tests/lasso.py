OK_FORMAT = True

test = {   'name': 'lasso',
    'points': 6,
    'suites': [   {   'cases': [   {   'code': ">>> assert np.shape(lasso(np.eye(3)[:, :2], np.ones(3), 0.1)) == (2,), 'w needs one entry per column of X'\n",
                                       'failure_message': 'w needs one entry per column of X',
                                       'hidden': False,
                                       'locked': False},
                                   {   'code': ">>> assert np.allclose(lasso(np.array([[1.0], [1.0]]), np.array([1.0, 3.0]), 1.0), [1.5], atol=0.05), 'for X = (1, 1), y = (1, 3) and lam = 1, w is "
                                               "1.5'\n",
                                       'failure_message': 'for X = (1, 1), y = (1, 3) and lam = 1, w is 1.5',
                                       'hidden': False,
                                       'locked': False},
                                   {   'code': ">>> assert abs(lasso(np.eye(2), np.array([0.2, 3.0]), 1.0)[0]) <= 1e-08, 'for X = I, y = (0.2, 3) and lam = 1, the first weight is exactly 0'\n",
                                       'failure_message': 'for X = I, y = (0.2, 3) and lam = 1, the first weight is exactly 0',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
