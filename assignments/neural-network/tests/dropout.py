OK_FORMAT = True

test = {   'name': 'dropout',
    'points': 3,
    'suites': [   {   'cases': [   {   'code': ">>> assert torch.equal(Dropout(0.5).eval()(torch.ones(9)), torch.ones(9)), 'it is off in eval mode'\n",
                                       'failure_message': 'it is off in eval mode',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
