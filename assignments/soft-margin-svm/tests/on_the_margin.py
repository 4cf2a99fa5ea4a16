OK_FORMAT = True

test = {   'name': 'on_the_margin',
    'points': 1,
    'suites': [   {   'cases': [   {   'code': ">>> assert isinstance(on_the_margin, (str, list, tuple, set)) and len(on_the_margin) > 0, 'give your letters in quotes; this test does not say whether "
                                               "they are right'\n",
                                       'failure_message': 'give your letters in quotes; this test does not say whether they are right',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
