OK_FORMAT = True

test = {   'name': 'prices',
    'points': 2,
    'suites': [   {   'cases': [   {   'code': ">>> assert pd.api.types.is_numeric_dtype(listings['price']), 'the prices should be numbers'\n",
                                       'failure_message': 'the prices should be numbers',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
