OK_FORMAT = True

test = {   'name': 'read_slack',
    'points': 2,
    'suites': [   {   'cases': [   {   'code': ">>> assert list(read_slack(np.array([0.0, 0.4, 2.5]), 1e-06)) == ['clear', 'inside', 'misclassified'], 'slacks of 0, 0.4 and 2.5 are clear, inside and "
                                               "misclassified'\n",
                                       'failure_message': 'slacks of 0, 0.4 and 2.5 are clear, inside and misclassified',
                                       'hidden': False,
                                       'locked': False},
                                   {   'code': ">>> assert list(read_slack(np.array([1.0004]), 0.001)) == ['boundary'], 'with tol = 0.001, a slack of 1.0004 counts as 1'\n",
                                       'failure_message': 'with tol = 0.001, a slack of 1.0004 counts as 1',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
