OK_FORMAT = True

test = {   'name': 'training',
    'points': 4,
    'suites': [   {   'cases': [   {   'code': '>>> line = nn.Linear(1, 2)\n'
                                               '>>> batch = (torch.tensor([[-1.0], [1.0]]), torch.tensor([0, 1]))\n'
                                               '>>> first, second = train(line, torch.optim.SGD(line.parameters(), lr=0.1), [batch], 2)\n'
                                               ">>> assert second < first, 'the loss should fall'\n",
                                       'failure_message': 'the loss should fall',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
