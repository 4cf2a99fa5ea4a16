OK_FORMAT = True

test = {   'name': 'stopping_or_ridge',
    'points': 1,
    'suites': [   {   'cases': [   {   'code': ">>> assert isinstance(stopping_choice, (str, list, tuple, set)) and len(stopping_choice) > 0, 'give your choice in quotes; this test does not say "
                                               "whether it is right'\n",
                                       'failure_message': 'give your choice in quotes; this test does not say whether it is right',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
