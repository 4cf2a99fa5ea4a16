"""Compares answers that name one of a few cases for each point."""

import numpy as np


def assert_labels(actual, expected, options, match_on):
    listed = ", ".join(f'"{option}"' for option in options)
    is_sequence = isinstance(actual, list | tuple) or (
        isinstance(actual, np.ndarray) and actual.ndim == 1
    )
    assert is_sequence, "The result should be a list of strings."
    assert len(actual) == len(expected), "The result should have one string for each point."
    is_known = all(isinstance(label, str) and label in options for label in actual)
    assert is_known, f"Each entry should be one of {listed}."
    # As numbers, a list and an array of the same strings get the same hint.
    match_on([options.index(label) for label in actual])
    wrong = sum(got != wanted for got, wanted in zip(actual, expected, strict=True))
    assert not wrong, f"The result is wrong for {wrong} of {len(expected)} points."
