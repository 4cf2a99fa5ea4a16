OK_FORMAT = True

test = {   'name': 'ridge',
    'points': 5,
    'suites': [   {   'cases': [   {   'code': ">>> assert np.shape(ridge_closed_form(np.eye(3)[:, :2], np.ones(3), 0.5)) == (2,), 'w needs one entry per column of X'\n",
                                       'failure_message': 'w needs one entry per column of X',
                                       'hidden': False,
                                       'locked': False},
                                   {   'code': ">>> assert np.allclose(ridge_closed_form(np.array([[1.0], [1.0]]), np.array([1.0, 3.0]), 1.0), [1], atol=0.001), 'for X = (1, 1), y = (1, 3) and lam = "
                                               "1, w is 1'\n",
                                       'failure_message': 'for X = (1, 1), y = (1, 3) and lam = 1, w is 1',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
