"""The multiple-choice questions."""

import pytest

from autograder import assert_choice


@pytest.mark.question("units")
@pytest.mark.points(1)
def test_units(student, reference):
    """Knows how a feature's units change what ridge does."""
    assert_choice(student.units_choice, reference.units_choice)


@pytest.mark.question("trade_off")
@pytest.mark.points(1)
def test_trade_off(student, reference):
    """Knows what a larger λ and more data do, and do not, guarantee."""
    assert_choice(student.trade_off_choice, reference.trade_off_choice)


@pytest.mark.question("diamond")
@pytest.mark.points(1)
def test_diamond(student, reference):
    """Explains why the lasso gives exact zeros."""
    assert_choice(student.diamond_choice, reference.diamond_choice)


@pytest.mark.question("ridge_or_lasso")
@pytest.mark.points(1)
def test_ridge_or_lasso(student, reference):
    """Chooses between ridge and the lasso."""
    assert_choice(student.ridge_or_lasso_choice, reference.ridge_or_lasso_choice)


@pytest.mark.question("stopping_or_ridge")
@pytest.mark.points(1)
def test_stopping_or_ridge(student, reference):
    """Relates early stopping to ridge."""
    assert_choice(student.stopping_choice, reference.stopping_choice)
