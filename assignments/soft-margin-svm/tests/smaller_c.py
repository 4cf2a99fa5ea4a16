OK_FORMAT = True

test = {   'name': 'smaller_c',
    'points': 1,
    'suites': [   {   'cases': [   {   'code': ">>> assert isinstance(smaller_c, (str, list, tuple, set)) and len(smaller_c) > 0, 'give your letters in quotes; this test does not say whether they "
                                               "are right'\n",
                                       'failure_message': 'give your letters in quotes; this test does not say whether they are right',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
