OK_FORMAT = True

test = {   'name': 'ridge_or_lasso',
    'points': 1,
    'suites': [   {   'cases': [   {   'code': ">>> assert isinstance(ridge_or_lasso_choice, (str, list, tuple, set)) and len(ridge_or_lasso_choice) > 0, 'give your choice in quotes; this test does "
                                               "not say whether it is right'\n",
                                       'failure_message': 'give your choice in quotes; this test does not say whether it is right',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
