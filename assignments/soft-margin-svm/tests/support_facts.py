OK_FORMAT = True

test = {   'name': 'support_facts',
    'points': 1,
    'suites': [   {   'cases': [   {   'code': ">>> assert isinstance(support_facts, (str, list, tuple, set)) and len(support_facts) > 0, 'give your letters in quotes; this test does not say whether "
                                               "they are right'\n",
                                       'failure_message': 'give your letters in quotes; this test does not say whether they are right',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
