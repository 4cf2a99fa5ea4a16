OK_FORMAT = True

test = {   'name': 'latest',
    'points': 2,
    'suites': [   {   'cases': [   {   'code': ">>> assert listings['home'].is_unique, 'each home should have one row'\n",
                                       'failure_message': 'each home should have one row',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
