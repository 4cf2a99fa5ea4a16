OK_FORMAT = True

test = {   'name': 'units',
    'points': 1,
    'suites': [   {   'cases': [   {   'code': ">>> assert isinstance(units_choice, (str, list, tuple, set)) and len(units_choice) > 0, 'give your choice in quotes; this test does not say whether it "
                                               "is right'\n",
                                       'failure_message': 'give your choice in quotes; this test does not say whether it is right',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
