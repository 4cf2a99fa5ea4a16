OK_FORMAT = True

test = {   'name': 'no_free_point',
    'points': 1,
    'suites': [   {   'cases': [   {   'code': ">>> assert isinstance(no_free_point, (str, list, tuple, set)) and len(no_free_point) > 0, 'give your letters in quotes; this test does not say whether "
                                               "they are right'\n",
                                       'failure_message': 'give your letters in quotes; this test does not say whether they are right',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
