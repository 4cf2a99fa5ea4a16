OK_FORMAT = True

test = {   'name': 'trade_off',
    'points': 2,
    'suites': [   {   'cases': [   {   'code': '>>> fits_test = {0.125: (np.array([0.25]), np.array([0.75, 0.75])), 2.0: (np.array([1.0]), np.zeros(2))}\n'
                                               '>>> widths_test, slacks_test = trade_off(lambda C: fits_test[C], np.array([0.125, 2.0]))\n'
                                               ">>> assert np.allclose(widths_test, [8, 2]) and np.allclose(slacks_test, [1.5, 0]), 'for x = y = (-1, 1) and C = 0.125 and 2, the widths are 8 and 2, "
                                               "and the total slacks are 1.5 and 0'\n",
                                       'failure_message': 'for x = y = (-1, 1) and C = 0.125 and 2, the widths are 8 and 2, and the total slacks are 1.5 and 0',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
