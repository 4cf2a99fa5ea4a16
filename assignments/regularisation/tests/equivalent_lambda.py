OK_FORMAT = True

test = {   'name': 'equivalent_lambda',
    'points': 1,
    'suites': [   {   'cases': [   {   'code': ">>> assert np.isclose(equivalent_lambda(0.2, 0.06), 3 * equivalent_lambda(0.2, 0.02), atol=1e-05) and equivalent_lambda(0.2, 0.02) > 0, 'three times "
                                               "the decay is three times the penalty'\n",
                                       'failure_message': 'three times the decay is three times the penalty',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
