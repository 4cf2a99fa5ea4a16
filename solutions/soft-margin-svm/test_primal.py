import numpy as np
import pytest
from labels import assert_labels

from autograder import assert_close
from course import svm
from course.svm_readings import just_beyond, near

POSITIONS = ("clear", "inside", "boundary", "misclassified")


@pytest.fixture
def reads(student, reference, rng, match_on):
    def check(slacks, tol):
        xi = rng.permutation(np.concatenate(slacks))
        assert_labels(
            student.read_slack(xi, tol), reference.read_slack(xi, tol), POSITIONS, match_on
        )

    return check


@pytest.mark.question("read_slack")
@pytest.mark.points(1)
def test_exact_slacks(reads, rng):
    """Names all four positions."""
    ranges = [(0.05, 0.5), (0.5, 0.95), (1.05, 2), (2, 6)]
    reads([[0, 0, 1, 1], *(rng.uniform(*ends, 3) for ends in ranges)], 1e-6)
    reads([[0, 0, 1, 2, 3]], 1e-6)


@pytest.mark.question("read_slack")
@pytest.mark.points(1)
@pytest.mark.parametrize("tol", [1e-2, 1e-5, 1e-9])
def test_rounded_slacks(reads, rng, tol):
    """Allows for rounding near 0 and 1, by the given tolerance."""
    beyond = [just_beyond(rng, *edge) for edge in ((0, tol), (1, -tol), (1, tol))]
    reads([near(rng, 0, tol), near(rng, 1, tol), *beyond], tol)


def _smallest_slacks(X, y, w, b):
    return np.maximum(0, 1 - y * (X @ w + b))


@pytest.mark.question("primal")
@pytest.mark.points(1)
def test_primal(student, reference, rng):
    """Computes P for few and many features, with and without slack."""
    problems = [family(rng) for family in svm.CLASSIFIER_FAMILIES]
    inputs = [(p.w, _smallest_slacks(*p), float(10 ** rng.uniform(-1.5, 1))) for p in problems]
    inputs += [(rng.normal(size=1), np.zeros(4), 3.0), (np.array([1, -2]), np.array([0, 3]), 2)]
    for w, xi, C in inputs:
        assert_close(
            student.primal_objective(w, xi, C), reference.primal_objective(w, xi, C), name="P"
        )


@pytest.fixture
def relaxes(student, reference, rng):
    def check(problem, xi):
        a, beta = rng.uniform(0, 2, size=(2, len(xi)))
        P = float(problem.w @ problem.w / 2 + rng.uniform(0.5, 2) * xi.sum())
        inputs = (P, *problem, xi, a, beta)
        assert_close(student.lagrangian(*inputs), reference.lagrangian(*inputs), name="L")

    return check


@pytest.mark.question("lagrangian")
@pytest.mark.points(1)
def test_lagrangian_feasible(relaxes, rng):
    """Computes L where the constraints hold."""
    for family in (svm.overlapping, svm.many_features, svm.integer_points):
        problem = family(rng)
        relaxes(problem, _smallest_slacks(*problem) + rng.choice([0, 0.5], len(problem.y)))


@pytest.mark.question("lagrangian")
@pytest.mark.points(1)
def test_lagrangian_infeasible(relaxes, rng):
    """Computes L where constraints are broken."""
    for family in (svm.random_labels, svm.exact_margins):
        problem = family(rng)
        relaxes(problem, rng.normal(size=len(problem.y)))
