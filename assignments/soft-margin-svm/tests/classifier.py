OK_FORMAT = True

test = {   'name': 'classifier',
    'points': 4,
    'suites': [   {   'cases': [   {   'code': '>>> model_test = KernelSVM(lambda A, B: np.inner(A, B), lambda K, y, C: (np.array([0.5, 0.5]), -2.0), 1.0)\n'
                                               ">>> assert model_test.fit(np.array([[1.0], [3.0]]), np.array([-1.0, 1.0])) is model_test, 'fit returns self'\n"
                                               ">>> assert np.allclose(model_test.decision_function(np.array([[0.0], [2.0], [5.0]])), [-2, 0, 3], atol=0.0001), 'for x = (1, 3) and y = (-1, 1), h(x) "
                                               "is x - 2'\n"
                                               ">>> assert np.array_equal(model_test.predict(np.array([[0.0], [2.0], [5.0]])), [-1, 1, 1]), 'the points 0, 2 and 5 get the labels -1, +1 and +1'\n",
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
