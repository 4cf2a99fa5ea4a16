OK_FORMAT = True

test = {   'name': 'linear_kernel',
    'points': 1,
    'suites': [   {   'cases': [   {   'code': ">>> assert np.shape(linear_kernel(np.ones((3, 2)), np.ones((4, 2)))) == (3, 4), 'there is a row for each point of A, and a column for each point of "
                                               "B'\n",
                                       'failure_message': 'there is a row for each point of A, and a column for each point of B',
                                       'hidden': False,
                                       'locked': False},
                                   {   'code': ">>> assert np.allclose(linear_kernel(np.array([[1.0, 2.0]]), np.array([[3.0, -1.0]])), [[1]]), 'for x = (1, 2) and z = (3, -1), k is 1'\n",
                                       'failure_message': 'for x = (1, 2) and z = (3, -1), k is 1',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
