OK_FORMAT = True

test = {   'name': 'bias_variance',
    'points': 2,
    'suites': [   {   'cases': [   {   'code': ">>> assert np.allclose(bias_variance(np.array([[1.0, 0.0, 5.0], [3.0, 4.0, 7.0]]), np.array([2.0, 2.0, 3.0])), [3, 2], atol=0.0001), 'the fits (1, 0, "
                                               "5) and (3, 4, 7) of the truth (2, 2, 3) have squared bias 3 and variance 2'\n",
                                       'failure_message': 'the fits (1, 0, 5) and (3, 4, 7) of the truth (2, 2, 3) have squared bias 3 and variance 2',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
