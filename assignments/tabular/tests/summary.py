OK_FORMAT = True

test = {   'name': 'summary',
    'points': 2,
    'suites': [   {   'cases': [   {   'code': ">>> assert summarise(sold)['homes'].sum() == len(sold), 'each home is counted once'\n",
                                       'failure_message': 'each home is counted once',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
