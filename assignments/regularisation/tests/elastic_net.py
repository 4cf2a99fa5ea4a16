OK_FORMAT = True

test = {   'name': 'elastic_net',
    'points': 4,
    'suites': [   {   'cases': [   {   'code': ">>> assert np.allclose(elastic_net(tiny_lasso, np.ones((2, 1)), np.array([1.0, 3.0]), 1.0, 2.0), [0.5], atol=0.02), 'for X = (1, 1), y = (1, 3), lam1 "
                                               "= 1 and lam2 = 2, w is 0.5'\n",
                                       'failure_message': 'for X = (1, 1), y = (1, 3), lam1 = 1 and lam2 = 2, w is 0.5',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
