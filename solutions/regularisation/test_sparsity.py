"""Soft-thresholding, λmax, the lasso path and the elastic net."""

import numpy as np
import pytest

from autograder import as_array, assert_close, assert_minimises
from course import fitting
from course import regression as families
from course.regression import lasso_problem

TOLERANCE = 1e-6


@pytest.fixture
def thresholds(student, reference):
    def check(z, t):
        expected = reference.soft_threshold(z, t)
        assert_close(student.soft_threshold(z, t), expected, tolerance=TOLERANCE)

    return check


@pytest.mark.question("soft_threshold")
@pytest.mark.points(1.5)
def test_shrinks(thresholds, rng):
    """Handles values of either sign, below, at and beyond the threshold."""
    for t in rng.uniform([0.2, 1.5], [0.8, 3]):
        thresholds(t * rng.permutation([-3.3, -1.2, -1, -0.7, 0, 0.2, 0.9, 1, 1.6, 2.5]), t)
    thresholds(rng.normal(size=5), 0.0)


@pytest.mark.question("soft_threshold")
@pytest.mark.points(0.5)
def test_any_array(thresholds, rng):
    """Accepts matrices and integers."""
    thresholds(rng.permutation(np.arange(-6, 6)).reshape(3, 4), 1.5)
    thresholds(rng.normal(size=(2, 3, 2)), 0.4)


@pytest.fixture
def finds_lambda_max(student, reference, rng):
    def check(family):
        X, y = family(rng)
        # With both signs, the strongest feature pulls each way once.
        for target in (y, -2 * y):
            expected = reference.lambda_max(X, target)
            assert_close(student.lambda_max(X, target), expected, tolerance=TOLERANCE)

    return check


@pytest.mark.question("lambda_max")
@pytest.mark.points(1)
def test_standardised(finds_lambda_max):
    """Finds the threshold on standardised data."""
    finds_lambda_max(families.standardised)


@pytest.mark.question("lambda_max")
@pytest.mark.points(1)
def test_raw(finds_lambda_max):
    """Finds the threshold on uncentred, wide and integer data."""
    for family in (families.uncentred, families.wide, families.integer):
        finds_lambda_max(family)


@pytest.fixture
def ranks(student, reference):
    def check(lams, path):
        order = as_array(student.entry_order(lams, path), name="The order")
        # The length is part of the answer, so it must not appear in a message about shape.
        assert np.array_equal(order, reference.entry_order(lams, path)), (
            "These are not the active features in their order of entry."
        )

    return check


@pytest.mark.question("entry_order")
@pytest.mark.points(1)
def test_real_paths(ranks, rng):
    """Ranks the features on lasso paths, whatever the order of the rows."""
    for family in (families.standardised, families.uncentred):
        X, y = family(rng)
        lams = families.lambda_max(X, y) * rng.permutation(np.geomspace(0.03, 1.2, 8))
        ranks(lams, np.array([fitting.lasso(X, y, lam) for lam in lams]).round(6))


@pytest.mark.question("entry_order")
@pytest.mark.points(1)
def test_awkward_paths(ranks, rng):
    """Copes with ties, rounding error, and features that leave or never enter."""
    lams = np.array([8, 4, 2, 1, 0.5])
    features = np.array(
        [
            [0, -0.2, 0, 0, 0],  # Leaves for good.
            [0, 0, 0.1, 1, 2],  # These two enter together.
            [0, 0, 0.9, 3, 5],
            [1e-5, 0.4, 0, 0, -0.3],  # Enters faintly, leaves and returns.
            [1e-12, -1e-11, 0, -4, -9],
            [0, 1e-13, 0, 0, 0],
            [0, 0, 0, 0, 0],
            [0, 0, 0, 0, 7],
        ]
    )
    ranks(lams, features.T)
    for rows in (np.arange(5)[::-1], np.array([2, 4, 0, 3, 1])):
        ranks(lams[rows], rng.permutation(features).T[rows])
    ranks(lams, np.zeros((5, 3)))


@pytest.fixture
def solves(student, reference, rng, match_on):
    def check(family, lam2):
        problem = lasso_problem(family, rng)
        arguments = fitting.lasso, *problem, lam2
        w = as_array(student.elastic_net(*arguments), problem.X.shape[1])
        match_on(problem.X @ w)  # The fit is unique, even where λ₂ = 0 and w is not.
        best = reference.elastic_net(*arguments)
        assert_minimises(lambda v: problem.lasso_loss(v) + lam2 * v @ v, w, best, rel_gap=1e-4)

    return check


@pytest.mark.question("elastic_net")
@pytest.mark.points(2)
def test_ordinary(solves, rng):
    """Finds the minimum on ordinary, uncentred and integer data."""
    for family in (families.integer, families.standardised, families.uncentred):
        solves(family, rng.uniform(0.2, 0.6))


@pytest.mark.question("elastic_net")
@pytest.mark.points(2)
def test_redundant(solves, rng):
    """Finds the minimum with redundant features, for large, small and zero λ₂."""
    solves(families.wide, rng.uniform(2, 3))
    solves(families.duplicate_column, rng.uniform(0.05, 0.1))
    solves(families.duplicate_column, 0.0)
