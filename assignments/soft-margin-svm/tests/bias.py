OK_FORMAT = True

test = {   'name': 'bias',
    'points': 4,
    'suites': [   {   'cases': [   {   'code': ">>> assert abs(bias(np.outer([1.0, 3.0], [1.0, 3.0]), np.array([-1.0, 1.0]), np.array([0.5, 0.5]), 1.0) + 2) <= 0.0001, 'for x = (1, 3), y = (-1, 1), "
                                               "a linear kernel and C = 1, both points are free and b is -2'\n",
                                       'failure_message': 'for x = (1, 3), y = (-1, 1), a linear kernel and C = 1, both points are free and b is -2',
                                       'hidden': False,
                                       'locked': False},
                                   {   'code': '>>> assert -0.8601 <= bias(np.outer([-2.0, -1.0, 1.0, 3.0], [-2.0, -1.0, 1.0, 3.0]), np.array([-1.0, -1.0, 1.0, 1.0]), np.full(4, 0.01), 0.01) <= '
                                               "0.7901, 'for x = (-2, -1, 1, 3), y = (-1, -1, 1, 1) and C = 0.01, no point is free, and the optimal b run from -0.86 to 0.79'\n",
                                       'failure_message': 'for x = (-2, -1, 1, 3), y = (-1, -1, 1, 1) and C = 0.01, no point is free, and the optimal b run from -0.86 to 0.79',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
