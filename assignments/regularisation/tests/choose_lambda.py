OK_FORMAT = True

test = {   'name': 'choose_lambda',
    'points': 3,
    'suites': [   {   'cases': [   {   'code': '>>> assert np.allclose(np.hstack(choose_lambda(lambda X, y, lam: (np.array([6 / lam]), 1.0), np.ones((3, 1)), np.zeros(3), np.ones((2, 1)), '
                                               "np.array([4.0, 6.0]), np.array([1.0, 2.0, 6.0]))), [2, 5, 2, 10], atol=0.0001), 'predicting 7, 4 and 2 for the targets (4, 6) gives the errors 5, 2 "
                                               "and 10, so the second lam is best'\n",
                                       'failure_message': 'predicting 7, 4 and 2 for the targets (4, 6) gives the errors 5, 2 and 10, so the second lam is best',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
