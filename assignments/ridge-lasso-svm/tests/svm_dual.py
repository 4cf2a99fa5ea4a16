OK_FORMAT = True

test = {   'name': 'svm_dual',
    'points': 6,
    'suites': [   {   'cases': [   {   'code': ">>> assert np.shape(svm_dual(np.eye(3), np.array([1.0, -1.0, 1.0]), 1.0)) == (3,), 'there is one multiplier per point'\n",
                                       'failure_message': 'there is one multiplier per point',
                                       'hidden': False,
                                       'locked': False},
                                   {   'code': ">>> assert np.allclose(svm_dual(np.array([[1.0, -1.0], [-1.0, 1.0]]), np.array([-1.0, 1.0]), 1.0), [0.5, 0.5], atol=0.02), 'for x = y = (-1, 1), a "
                                               "linear kernel and C = 1, a is (0.5, 0.5)'\n",
                                       'failure_message': 'for x = y = (-1, 1), a linear kernel and C = 1, a is (0.5, 0.5)',
                                       'hidden': False,
                                       'locked': False},
                                   {   'code': ">>> assert np.allclose(svm_dual(np.array([[1.0, -1.0], [-1.0, 1.0]]), np.array([-1.0, 1.0]), 0.2), [0.2, 0.2], atol=0.02), 'with C = 0.2 in that "
                                               "problem, both multipliers stop at C'\n",
                                       'failure_message': 'with C = 0.2 in that problem, both multipliers stop at C',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
