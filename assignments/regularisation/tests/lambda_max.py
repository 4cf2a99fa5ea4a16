OK_FORMAT = True

test = {   'name': 'lambda_max',
    'points': 2,
    'suites': [   {   'cases': [   {   'code': ">>> assert np.isclose(lambda_max(np.ones((3, 1)), np.array([1.0, 2.0, 3.0])), 4, atol=1e-05), 'for X = (1, 1, 1) and y = (1, 2, 3), the weight first "
                                               "vanishes at lam = 4'\n",
                                       'failure_message': 'for X = (1, 1, 1) and y = (1, 2, 3), the weight first vanishes at lam = 4',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
