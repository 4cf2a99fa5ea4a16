OK_FORMAT = True

test = {   'name': 'slack_value',
    'points': 1,
    'suites': [   {   'cases': [   {   'code': ">>> assert isinstance(slack_value, (str, list, tuple, set)) and len(slack_value) > 0, 'give your letters in quotes; this test does not say whether "
                                               "they are right'\n",
                                       'failure_message': 'give your letters in quotes; this test does not say whether they are right',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
