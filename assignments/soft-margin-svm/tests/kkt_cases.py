OK_FORMAT = True

test = {   'name': 'kkt_cases',
    'points': 2,
    'suites': [   {   'cases': [   {   'code': ">>> assert sorted(kkt_cases(np.array([0.0, 0.7, 2.0]), 2.0, 1e-06)) == ['<= 1', '= 1', '>= 1'], 'with C = 2, the multipliers 0, 0.7 and 2 fall in "
                                               "three different cases, spelt as in the question'\n",
                                       'failure_message': 'with C = 2, the multipliers 0, 0.7 and 2 fall in three different cases, spelt as in the question',
                                       'hidden': False,
                                       'locked': False},
                                   {   'code': ">>> assert list(kkt_cases(np.array([1e-09, 1.9999999]), 2.0, 1e-06)) == list(kkt_cases(np.array([0.0, 2.0]), 2.0, 1e-06)), 'with C = 2 and tol = 1e-6, "
                                               "1e-9 counts as 0 and 1.9999999 counts as C'\n",
                                       'failure_message': 'with C = 2 and tol = 1e-6, 1e-9 counts as 0 and 1.9999999 counts as C',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
