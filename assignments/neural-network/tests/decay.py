OK_FORMAT = True

test = {   'name': 'decay',
    'points': 2,
    'suites': [   {   'cases': [   {   'code': '>>> w = torch.ones(1, 1, requires_grad=True)\n'
                                               '>>> w.grad = torch.zeros(1, 1)\n'
                                               '>>> sgd_step([w], 0.5, 1)\n'
                                               ">>> assert w.item() == 0.5, 'with no gradient, decay alone shrinks the weight'\n",
                                       'failure_message': 'with no gradient, decay alone shrinks the weight',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
