OK_FORMAT = True

test = {   'name': 'early_stopping',
    'points': 3,
    'suites': [   {   'cases': [   {   'code': '>>> assert np.allclose(np.hstack(early_stopping(lambda w: w + 10, lambda w: np.interp(w[0], [0, 10, 20, 30, 40, 50, 60], [9, 7, 8, 5, 6, 6, 1]), '
                                               "np.zeros(1), 2, 6)), [30, 3], atol=0.0001), 'with the errors 9, 7, 8, 5, 6, 6, 1 and a patience of 2, training stops after step 5 and returns step "
                                               "3'\n",
                                       'failure_message': 'with the errors 9, 7, 8, 5, 6, 6, 1 and a patience of 2, training stops after step 5 and returns step 3',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
