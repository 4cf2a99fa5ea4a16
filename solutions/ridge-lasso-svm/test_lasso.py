"""Most points need only a rough minimum, so a sound solver that stops early keeps them."""

import numpy as np
import pytest

from autograder import as_array, assert_minimises
from course import diagnoses
from course import regression as families
from course.regression import LASSO_FAMILIES, lasso_problem

pytestmark = [pytest.mark.question("lasso"), pytest.mark.diagnose(using=diagnoses.lasso)]
ROUGH, CONTRACT = 3e-2, 1e-4


@pytest.fixture
def solves(student, reference, rng, small, match_on):
    def check(family, rel_gap, *, with_zeros=False):
        problem = lasso_problem(family, rng)
        problem = families.tiny(problem) if small else problem
        w = as_array(student.lasso(*problem), problem.X.shape[1])
        best = reference.lasso(*problem)
        match_on(problem.X @ w)  # The fit is unique, even where w is not.
        assert_minimises(problem.lasso_loss, w, best, rel_gap=rel_gap)
        if with_zeros:
            leftover = np.abs(w[problem.certain_zeros(best)]).max(initial=0)
            assert leftover <= 1e-8, f"A weight that should be exactly zero is {leftover:.2g}."

    return check


@pytest.mark.points(1)
@pytest.mark.parametrize("family", [families.standardised, families.tall])
def test_ordinary(solves, family):
    """Comes near the minimum on ordinary data."""
    solves(family, ROUGH)


@pytest.mark.points(1)
@pytest.mark.parametrize("family", [families.wide, families.duplicate_column])
def test_singular(solves, family):
    """Comes near the minimum with more columns than rows, or a repeated column."""
    solves(family, ROUGH)


@pytest.mark.points(1)
@pytest.mark.parametrize("family", [families.uncentred, families.correlated])
def test_raw_features(solves, family):
    """Takes uncentred, unscaled and correlated features as they are."""
    solves(family, ROUGH)


@pytest.mark.points(0.5)
def test_integers(solves):
    """Accepts integer arrays."""
    solves(families.integer, ROUGH)


@pytest.mark.points(1)
@pytest.mark.parametrize("family", [families.standardised, families.pure_noise])
def test_zeros(solves, family):
    """Sets weights to exactly zero, and all of them when λ is large."""
    solves(family, ROUGH, with_zeros=True)


@pytest.mark.points(1.5)
@pytest.mark.parametrize("family", LASSO_FAMILIES)
def test_converges(solves, family):
    """Meets the full accuracy contract on every kind of problem."""
    for _ in range(3):
        solves(family, CONTRACT, with_zeros=True)
