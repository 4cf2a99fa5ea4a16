"""Each step is judged by its own columns, so a slip in one costs the next only if rows are lost."""

import pytest

from autograder import assert_close


@pytest.mark.question("prices")
@pytest.mark.points(2)
def test_prices(student, reference):
    """Prices are numbers, and NaN where there is none."""
    assert_close(student.listings["price"], reference.listings["price"], name="`price`")


@pytest.mark.question("towns")
@pytest.mark.points(2)
def test_towns(student, reference):
    """Each town has one spelling."""
    assert_close(student.listings["town"], reference.listings["town"], name="`town`")


@pytest.mark.question("latest")
@pytest.mark.points(2)
def test_latest(student, reference, match_on):
    """Each home keeps its latest listing, with its date."""
    theirs, ours = (side.listings[["home", "listed"]] for side in (student, reference))
    match_on(sorted(theirs.astype(str).to_numpy().tolist()))
    assert_close(theirs, ours, ignore_index=True, name="`listings`")
