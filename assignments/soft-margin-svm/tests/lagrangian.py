OK_FORMAT = True

test = {   'name': 'lagrangian',
    'points': 2,
    'suites': [   {   'cases': [   {   'code': '>>> assert np.isclose(lagrangian(3.0, np.array([[1.0]]), np.array([1.0]), np.array([2.0]), -0.5, np.array([1.0]), np.array([0.5]), np.array([0.25])), '
                                               "2), 'with P = 3 and one point that has y = 1, h = 1.5, slack 1, a = 0.5 and beta = 0.25, L is 2'\n",
                                       'failure_message': 'with P = 3 and one point that has y = 1, h = 1.5, slack 1, a = 0.5 and beta = 0.25, L is 2',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
