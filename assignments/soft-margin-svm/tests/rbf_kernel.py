OK_FORMAT = True

test = {   'name': 'rbf_kernel',
    'points': 2,
    'suites': [   {   'cases': [   {   'code': ">>> assert np.shape(rbf_kernel(np.ones((3, 2)), np.ones((4, 2)), 1.0)) == (3, 4), 'there is a row for each point of A, and a column for each point of "
                                               "B'\n",
                                       'failure_message': 'there is a row for each point of A, and a column for each point of B',
                                       'hidden': False,
                                       'locked': False},
                                   {   'code': ">>> assert np.allclose(rbf_kernel(np.array([[1.0, 2.0]]), np.array([[1.0, 2.0], [4.0, 6.0]]), 0.04), [[1, np.exp(-1)]]), 'with gamma = 0.04, k is 1 at "
                                               "distance 0, and 1/e at distance 5'\n",
                                       'failure_message': 'with gamma = 0.04, k is 1 at distance 0, and 1/e at distance 5',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
