OK_FORMAT = True

test = {   'name': 'input_noise',
    'points': 2,
    'suites': [   {   'cases': [   {   'code': ">>> assert np.shape(add_noise(np.ones((3, 2)), 0.5, np.random.default_rng(0))) == (3, 2), 'the result has the shape of X'\n",
                                       'failure_message': 'the result has the shape of X',
                                       'hidden': False,
                                       'locked': False},
                                   {   'code': ">>> assert 2.7 < np.std(add_noise(np.ones((200, 100)), 3.0, np.random.default_rng(0))) < 3.3, 'with sigma = 3, the noise has a standard deviation near "
                                               "3'\n",
                                       'failure_message': 'with sigma = 3, the noise has a standard deviation near 3',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
