OK_FORMAT = True

test = {   'name': 'features',
    'points': 2,
    'suites': [   {   'cases': [   {   'code': ">>> assert np.shape(polynomial_features(np.ones(4), 3)) == (4, 3), 'there is one row per point and one column per power'\n",
                                       'failure_message': 'there is one row per point and one column per power',
                                       'hidden': False,
                                       'locked': False},
                                   {   'code': ">>> assert np.allclose(polynomial_features(np.array([2.0, -1.0]), 3), [[2, 4, 8], [-1, 1, -1]], atol=1e-05), 'x = 2 gives the row (2, 4, 8), and x = "
                                               "-1 gives (-1, 1, -1)'\n",
                                       'failure_message': 'x = 2 gives the row (2, 4, 8), and x = -1 gives (-1, 1, -1)',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
