OK_FORMAT = True

test = {   'name': 'interpolate',
    'points': 2,
    'suites': [   {   'cases': [   {   'code': '>>> assert np.allclose(np.hstack(interpolate(np.array([[0.0, 0.0], [1.0, 1.0], [-1.0, 1.0]]), np.array([1.0, 6.0, 2.0]))), [2, 3, 1], atol=0.001), '
                                               "'through (0, 1), (1, 6) and (-1, 2), w is (2, 3) and b is 1'\n",
                                       'failure_message': 'through (0, 1), (1, 6) and (-1, 2), w is (2, 3) and b is 1',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
