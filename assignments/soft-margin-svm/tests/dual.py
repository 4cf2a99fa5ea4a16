OK_FORMAT = True

test = {   'name': 'dual',
    'points': 2,
    'suites': [   {   'cases': [   {   'code': ">>> assert np.isclose(dual_objective(np.array([[1.0, -1.0], [-1.0, 1.0]]), np.array([-1.0, 1.0]), np.array([0.25, 0.25])), 0.375), 'for x = y = (-1, "
                                               "1), a linear kernel and a = (0.25, 0.25), D is 0.375'\n",
                                       'failure_message': 'for x = y = (-1, 1), a linear kernel and a = (0.25, 0.25), D is 0.375',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
