OK_FORMAT = True

test = {   'name': 'slack',
    'points': 3,
    'suites': [   {   'cases': [   {   'code': ">>> assert np.shape(slack(np.ones((3, 2)), np.array([1.0, -1.0, 1.0]), np.ones(2), 0.5)) == (3,), 'there is one slack per row of X'\n",
                                       'failure_message': 'there is one slack per row of X',
                                       'hidden': False,
                                       'locked': False},
                                   {   'code': ">>> assert np.allclose(slack(np.array([[0.75], [3.0], [1.0]]), np.array([1.0, 1.0, -1.0]), np.array([2.0]), -1.0), [0.5, 0, 2]), 'with h(x) = 2x - 1, "
                                               "the points (0.75, +1), (3, +1) and (1, -1) have slack 0.5, 0 and 2'\n",
                                       'failure_message': 'with h(x) = 2x - 1, the points (0.75, +1), (3, +1) and (1, -1) have slack 0.5, 0 and 2',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
