OK_FORMAT = True

test = {   'name': 'upper_bound',
    'points': 1,
    'suites': [   {   'cases': [   {   'code': ">>> assert isinstance(upper_bound, (str, list, tuple, set)) and len(upper_bound) > 0, 'give your letters in quotes; this test does not say whether "
                                               "they are right'\n",
                                       'failure_message': 'give your letters in quotes; this test does not say whether they are right',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
