OK_FORMAT = True

test = {   'name': 'towns',
    'points': 2,
    'suites': [   {   'cases': [{'code': ">>> assert listings['town'].nunique() == 5, 'there are five towns'\n", 'failure_message': 'there are five towns', 'hidden': False, 'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
