OK_FORMAT = True

test = {   'name': 'polynomial_kernel',
    'points': 1,
    'suites': [   {   'cases': [   {   'code': ">>> assert np.shape(polynomial_kernel(np.ones((3, 2)), np.ones((4, 2)), 2, 1.0)) == (3, 4), 'there is a row for each point of A, and a column for each "
                                               "point of B'\n",
                                       'failure_message': 'there is a row for each point of A, and a column for each point of B',
                                       'hidden': False,
                                       'locked': False},
                                   {   'code': ">>> assert np.allclose(polynomial_kernel(np.array([[1.0, 2.0]]), np.array([[3.0, -1.0]]), 3, 2.0), [[27]]), 'for x = (1, 2), z = (3, -1), degree 3 and "
                                               "offset 2, k is 27'\n",
                                       'failure_message': 'for x = (1, 2), z = (3, -1), degree 3 and offset 2, k is 27',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
