OK_FORMAT = True

test = {   'name': 'dual_problem',
    'points': 1,
    'suites': [   {   'cases': [   {   'code': ">>> assert isinstance(dual_problem, (str, list, tuple, set)) and len(dual_problem) > 0, 'give your letters in quotes; this test does not say whether "
                                               "they are right'\n",
                                       'failure_message': 'give your letters in quotes; this test does not say whether they are right',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
