OK_FORMAT = True

test = {   'name': 'gradients',
    'points': 3,
    'suites': [   {   'cases': [   {   'code': '>>> found = dense_gradients(torch.ones(5, 3), torch.ones(3, 2), torch.ones(5, 2))\n'
                                               ">>> assert found['weight'].shape == (3, 2), 'a gradient has the shape of what it is for'\n",
                                       'failure_message': 'a gradient has the shape of what it is for',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
