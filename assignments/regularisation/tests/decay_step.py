OK_FORMAT = True

test = {   'name': 'decay_step',
    'points': 2,
    'suites': [   {   'cases': [   {   'code': ">>> assert np.allclose(decay_step(np.ones((3, 1)), np.array([1.0, 2.0, 3.0]), np.array([1.0]), 0.25, 0.1), [1.4], atol=1e-05), 'for X = (1, 1, 1), y = "
                                               "(1, 2, 3), lr = 0.25 and decay = 0.1, w moves from 1 to 1.4'\n",
                                       'failure_message': 'for X = (1, 1, 1), y = (1, 2, 3), lr = 0.25 and decay = 0.1, w moves from 1 to 1.4',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
