import pytest

from autograder import assert_close
from course import svm
from course.svm_optimum import solve
from course.svm_readings import feasible


@pytest.fixture
def evaluates(student, reference):
    def check(point):
        inputs = point.K, point.y, point.a
        assert_close(student.dual_objective(*inputs), reference.dual_objective(*inputs), name="D")

    return check


@pytest.mark.question("dual")
@pytest.mark.points(1)
def test_dual_feasible(evaluates, rng):
    """Computes D at feasible multipliers, for several kernels."""
    for family in (svm.small_rbf, svm.polynomial, svm.integer_kernel, svm.unbalanced):
        evaluates(feasible(rng, family(rng)))


@pytest.mark.question("dual")
@pytest.mark.points(1)
def test_dual_optimal(evaluates, rng):
    """Computes D at an optimum."""
    for family in (svm.conflicting_duplicates, svm.separable, svm.all_at_bound):
        evaluates(solve(family(rng)))


@pytest.fixture
def measures_gap(student, reference):
    def check(point, b, spare_slack=0):
        inputs = point.margins(b), point.slacks(b) + spare_slack, point.a, point.C
        assert_close(student.duality_gap(*inputs), reference.duality_gap(*inputs), name="The gap")

    return check


@pytest.mark.question("duality_gap")
@pytest.mark.points(1)
def test_gap_closes(measures_gap, rng):
    """Measures the gap on the way to an optimum, and finds 0 on arrival."""
    for family in (svm.unbalanced, svm.singular_linear):
        best = solve(family(rng))
        for progress in (0.3, 0.9, 1):
            measures_gap(best._replace(a=progress * best.a), best.bias())


@pytest.mark.question("duality_gap")
@pytest.mark.points(1)
def test_gap_anywhere(measures_gap, rng):
    """Measures the gap for any b, and for slacks that are larger than they need be."""
    for family in (svm.polynomial, svm.integer_kernel, svm.all_at_bound):
        point = feasible(rng, family(rng))
        measures_gap(point, rng.normal(), rng.uniform(0, 1, len(point.y)))
