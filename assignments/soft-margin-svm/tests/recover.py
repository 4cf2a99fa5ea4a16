OK_FORMAT = True

test = {   'name': 'recover',
    'points': 2,
    'suites': [   {   'cases': [   {   'code': '>>> w_test, beta_test = recover(np.array([[-1.0], [1.0], [3.0]]), np.array([-1.0, 1.0, 1.0]), np.array([0.5, 0.5, 0.0]), 2.0)\n'
                                               ">>> assert np.allclose(w_test, [1]) and np.allclose(beta_test, [1.5, 1.5, 2]), 'for x = (-1, 1, 3), y = (-1, 1, 1), a = (0.5, 0.5, 0) and C = 2, w is "
                                               "1 and beta is (1.5, 1.5, 2)'\n",
                                       'failure_message': 'for x = (-1, 1, 3), y = (-1, 1, 1), a = (0.5, 0.5, 0) and C = 2, w is 1 and beta is (1.5, 1.5, 2)',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
