OK_FORMAT = True

test = {   'name': 'augment',
    'points': 2,
    'suites': [   {   'cases': [   {   'code': ">>> assert np.array_equal(add_mirror_images(np.array([[[1, 2]], [[3, 4]]]), np.array([5, 7]), [7])[0], [[[1, 2]], [[3, 4]], [[4, 3]]]), 'only the "
                                               "second image is safe, and its row (3, 4) is mirrored to (4, 3)'\n",
                                       'failure_message': 'only the second image is safe, and its row (3, 4) is mirrored to (4, 3)',
                                       'hidden': False,
                                       'locked': False},
                                   {   'code': ">>> assert np.array_equal(add_mirror_images(np.array([[[1, 2]], [[3, 4]]]), np.array([5, 7]), [7])[1], [5, 7, 7]), 'a mirror image keeps its label'\n",
                                       'failure_message': 'a mirror image keeps its label',
                                       'hidden': False,
                                       'locked': False}],
                      'scored': True,
                      'setup': '',
                      'teardown': '',
                      'type': 'doctest'}]}
