OK_FORMAT = True

test = {   'name': 'pipeline',
    'points': 3,
    'suites': [   {   'cases': [   {   'code': ">>> features = sold.drop(columns='price')\n>>> assert make_model(1).fit(features, sold['price']).score(features, sold['price']) > 0.5\n",
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
