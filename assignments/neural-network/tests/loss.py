OK_FORMAT = True

test = {   'name': 'loss',
    'points': 3,
    'suites': [   {   'cases': [   {   'code': ">>> even = cross_entropy(torch.zeros(1, 2), torch.tensor([0]))\n>>> assert abs(even.item() - 0.6931) < 0.001, 'two equal logits cost log 2'\n",
                                       'failure_message': 'two equal logits cost log 2',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
