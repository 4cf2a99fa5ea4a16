OK_FORMAT = True

test = {   'name': 'duality_gap',
    'points': 2,
    'suites': [   {   'cases': [   {   'code': ">>> assert np.isclose(duality_gap(np.array([0.5, 0.5]), np.array([0.5, 0.5]), np.array([0.25, 0.25]), 1.0), 0.75), 'for x = y = (-1, 1), a = (0.25, "
                                               "0.25), b = 0 and C = 1, P is 1.125 and D is 0.375'\n",
                                       'failure_message': 'for x = y = (-1, 1), a = (0.25, 0.25), b = 0 and C = 1, P is 1.125 and D is 0.375',
                                       'hidden': False,
                                       'locked': False},
                                   {   'code': '>>> assert np.isclose(duality_gap(np.ones(2), np.zeros(2), np.array([0.5, 0.5]), 1.0), 0), "that problem\'s optimum is a = (0.5, 0.5), where the gap '
                                               'is 0"\n',
                                       'failure_message': "that problem's optimum is a = (0.5, 0.5), where the gap is 0",
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
