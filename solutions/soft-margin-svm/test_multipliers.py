import numpy as np
import pytest
from labels import assert_labels

from autograder import as_array, assert_close, unpack
from course import svm
from course.svm_readings import exact_shares, feasible, rounded_shares

CASES = (">= 1", "= 1", "<= 1")
# C is far from 1 on both sides, so that a tolerance which ignores it shows.
SCALES = [(0.02, 1e-2), (50.0, 1e-4), (3.0, 1e-9)]


@pytest.fixture
def recovers(student, reference, rng, match_on):
    def check(part, name):
        for family in (svm.overlapping, svm.many_features, svm.integer_points):
            X, y, _, _ = family(rng)
            C = float(rng.uniform(1.5, 4))
            inputs = X, y, feasible(rng, svm.Dual(X @ X.T, y, C)).a, C
            actual = as_array(unpack(student.recover(*inputs), 2)[part], name=name)
            match_on(actual)
            assert_close(actual, reference.recover(*inputs)[part], name=name)

    return check


@pytest.mark.question("recover")
@pytest.mark.points(1)
def test_weights(recovers):
    """Builds w from the multipliers."""
    recovers(0, "w")


@pytest.mark.question("recover")
@pytest.mark.points(1)
def test_beta(recovers):
    """Finds the multipliers of the constraints ξ ≥ 0."""
    recovers(1, "β")


@pytest.fixture
def finds_support(student, reference, match_on):
    def check(*inputs):
        actual = as_array(student.support_vectors(*inputs))
        match_on(actual)
        assert actual.ndim == 1, "The result should be a flat list or array of indices."
        is_right = np.array_equal(actual, reference.support_vectors(*inputs))
        assert is_right, "These are not the support vectors' indices, in increasing order."

    return check


@pytest.mark.question("support_vectors")
@pytest.mark.points(0.5)
def test_exact_support(finds_support, rng):
    """Finds the support vectors among exact multipliers."""
    for C in (0.1, 1.0, 8.0):
        finds_support(C * exact_shares(rng), C, 1e-6)


@pytest.mark.question("support_vectors")
@pytest.mark.points(0.5)
def test_rounded_support(finds_support, rng):
    """Allows for rounding, in proportion to C."""
    for C, tol in SCALES:
        finds_support(C * rounded_shares(rng, tol), C, tol)


@pytest.fixture
def names_cases(student, reference, match_on):
    def check(*inputs):
        assert_labels(student.kkt_cases(*inputs), reference.kkt_cases(*inputs), CASES, match_on)

    return check


@pytest.mark.question("kkt_cases")
@pytest.mark.points(1)
def test_exact_cases(names_cases, rng):
    """Names the case of each exact multiplier."""
    for C in (0.1, 1.0, 8.0):
        names_cases(C * exact_shares(rng), C, 1e-6)
    names_cases(rng.permutation([0, 0, 1, 2, 3, 3]), 3, 1e-6)


@pytest.mark.question("kkt_cases")
@pytest.mark.points(1)
def test_rounded_cases(names_cases, rng):
    """Allows for rounding at both ends, in proportion to C."""
    for C, tol in SCALES:
        names_cases(C * rounded_shares(rng, tol), C, tol)
