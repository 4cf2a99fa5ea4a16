OK_FORMAT = True

test = {   'name': 'dense',
    'points': 3,
    'suites': [   {   'cases': [   {   'code': ">>> assert Dense(3, 2)(torch.ones(5, 3)).shape == (5, 2), 'five rows in, five rows out'\n",
                                       'failure_message': 'five rows in, five rows out',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
