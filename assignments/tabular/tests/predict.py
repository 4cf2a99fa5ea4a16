OK_FORMAT = True

test = {   'name': 'predict',
    'points': 4,
    'suites': [   {   'cases': [   {   'code': ">>> sold.drop(columns='price').head(3).to_csv('three.csv', index=False)\n"
                                               ">>> assert len(predict_prices('three.csv')) == 3, 'there should be one price for each row'\n",
                                       'failure_message': 'there should be one price for each row',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
