"""Hidden checks. A docstring is the title that the student sees."""

import pytest

from autograder import assert_choice, assert_close


@pytest.mark.question("median")
@pytest.mark.points(2)
@pytest.mark.parametrize("count", [1, 5, 21])
def test_odd(student, reference, rng, count):
    """Finds the middle of an odd number of values."""
    values = rng.normal(size=count).tolist()
    assert_close(student.median(values), reference.median(values))


@pytest.mark.question("median")
@pytest.mark.points(1)
@pytest.mark.parametrize("count", [2, 6, 20])
def test_even(student, reference, rng, count):
    """Averages the middle two of an even number of values."""
    values = rng.normal(size=count).tolist()
    assert_close(student.median(values), reference.median(values))


@pytest.mark.question("outlier")
@pytest.mark.points(1)
def test_outlier(student, reference):
    """Knows which summary an outlier leaves alone."""
    assert_choice(student.unchanged, reference.unchanged)
