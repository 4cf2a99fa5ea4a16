"""Most points need only a rough maximum, so a sound solver that stops early keeps them."""

import pytest

from autograder import as_array, assert_feasible, assert_maximises
from course import diagnoses
from course import svm as families
from course.svm import DUAL_FAMILIES

pytestmark = [pytest.mark.question("svm_dual"), pytest.mark.diagnose(using=diagnoses.svm_dual)]
ROUGH = {"rel_gap": 3e-2, "violation": 3e-3}
CONTRACT = {"rel_gap": 1e-4, "violation": 1e-4}


@pytest.fixture
def solves(student, reference, rng, small, match_on):
    def check(family, rel_gap, violation):
        dual = families.tiny_dual(family(rng)) if small else family(rng)
        a = as_array(student.svm_dual(*dual), len(dual.y))
        match_on(dual.invariants(a))
        assert_feasible(dual.box_violation(a), violation, "0 ≤ a ≤ C, in units of C,")
        assert_feasible(dual.balance_violation(a), violation, "Σ a·y = 0, in units of C,")
        assert_maximises(dual.objective, a, reference.svm_dual(*dual), rel_gap=rel_gap)

    return check


@pytest.mark.points(1.5)
@pytest.mark.parametrize("family", [families.small_rbf, families.large_rbf])
def test_rbf(solves, family):
    """Comes near the maximum with an RBF kernel."""
    solves(family, **ROUGH)


@pytest.mark.points(1)
@pytest.mark.parametrize(
    "family", [families.singular_linear, families.polynomial, families.integer_kernel]
)
def test_singular(solves, family):
    """Comes near the maximum when K is singular or holds integers."""
    solves(family, **ROUGH)


@pytest.mark.points(1)
@pytest.mark.parametrize("family", [families.unbalanced, families.conflicting_duplicates])
def test_awkward_labels(solves, family):
    """Handles unbalanced classes, and equal points with opposite labels."""
    solves(family, **ROUGH)


@pytest.mark.points(1)
@pytest.mark.parametrize("family", [families.all_at_bound, families.separable])
def test_extreme_c(solves, family):
    """Handles a tiny C and a large C."""
    solves(family, **ROUGH)


@pytest.mark.points(1.5)
@pytest.mark.parametrize("family", DUAL_FAMILIES)
def test_converges(solves, family):
    """Meets the full accuracy contract on every kind of problem."""
    for _ in range(3):
        solves(family, **CONTRACT)
