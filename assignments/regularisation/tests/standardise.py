OK_FORMAT = True

test = {   'name': 'standardise',
    'points': 3,
    'suites': [   {   'cases': [   {   'code': ">>> assert np.allclose(np.vstack(standardise(np.array([[1.0], [5.0]]), np.array([[9.0]]))), [[-1], [1], [3]], atol=1e-05), 'the training values 1 and "
                                               "5 become -1 and 1, and the new value 9 becomes 3'\n",
                                       'failure_message': 'the training values 1 and 5 become -1 and 1, and the new value 9 becomes 3',
                                       'hidden': False,
                                       'locked': False},
                                   {   'code': ">>> assert np.allclose(np.vstack(standardise(np.array([[4.0], [4.0]]), np.array([[6.0]]))), [[0], [0], [2]], atol=1e-05), 'a constant training column "
                                               "is centred but not scaled'\n",
                                       'failure_message': 'a constant training column is centred but not scaled',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
