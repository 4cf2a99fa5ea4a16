OK_FORMAT = True

test = {   'name': 'dropout',
    'points': 3,
    'suites': [   {   'cases': [   {   'code': ">>> assert np.allclose(dropout(np.full((2, 3), 3.0), 0.75, False, np.random.default_rng(0)), 3), 'outside training, nothing changes'\n",
                                       'failure_message': 'outside training, nothing changes',
                                       'hidden': False,
                                       'locked': False},
                                   {   'code': ">>> assert set(np.round(dropout(np.full((50, 40), 3.0), 0.75, True, np.random.default_rng(0)), 4).flat) == {0, 12}, 'in training with p = 0.75, a 3 "
                                               "becomes either 0 or 12'\n",
                                       'failure_message': 'in training with p = 0.75, a 3 becomes either 0 or 12',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
