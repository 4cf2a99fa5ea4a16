OK_FORMAT = True

test = {   'name': 'entry_order',
    'points': 2,
    'suites': [   {   'cases': [   {   'code': ">>> assert np.array_equal(entry_order(np.array([1.0, 2.0]), np.array([[5.0, 0.0, -2.0], [0.0, 0.0, -1.0]])), [2, 0]), 'feature 2 enters at lam = 2, "
                                               "feature 0 enters at lam = 1, and feature 1 never does'\n",
                                       'failure_message': 'feature 2 enters at lam = 2, feature 0 enters at lam = 1, and feature 1 never does',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
