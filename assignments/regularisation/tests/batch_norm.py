OK_FORMAT = True

test = {   'name': 'batch_norm',
    'points': 2,
    'suites': [   {   'cases': [   {   'code': ">>> assert np.allclose(batch_norm(np.array([[0.0], [6.0]]), np.array([10.0]), np.array([1.0]), 16.0), [[-5], [7]], atol=0.0001), 'for the column (0, "
                                               "6), gamma = 10, beta = 1 and eps = 16, the result is (-5, 7)'\n",
                                       'failure_message': 'for the column (0, 6), gamma = 10, beta = 1 and eps = 16, the result is (-5, 7)',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
