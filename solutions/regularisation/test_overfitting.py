"""Polynomial features, the perfect fit, and bias and variance."""

import numpy as np
import pytest

from autograder import as_array, assert_close, unpack

TOLERANCE = 1e-6


@pytest.mark.question("features")
@pytest.mark.points(1.5)
def test_powers(student, reference, rng):
    """Gives the powers from 1 to the degree, in order."""
    for n, degree in [(7, 3), (12, 11), (5, 5), (4, 1), (1, 4)]:
        x = rng.uniform(-1.5, 1.5, n)
        expected = reference.polynomial_features(x, degree)
        assert_close(student.polynomial_features(x, degree), expected, tolerance=TOLERANCE)


@pytest.mark.question("features")
@pytest.mark.points(0.5)
def test_large_integers(student, reference, rng):
    """Takes high powers of integers without overflow."""
    for degree in (11, 12):
        x = np.append(rng.integers(-100, 100, 5), [0, 100])
        expected = reference.polynomial_features(x, degree)
        assert_close(student.polynomial_features(x, degree), expected, tolerance=TOLERANCE)


def check_interpolation(student, x, y):
    Phi = np.vander(x, increasing=True)[:, 1:]
    w, b = unpack(student.interpolate(Phi, y), 2)
    fitted = Phi @ as_array(w, len(x) - 1, name="w") + as_array(b, (), name="b")
    miss = np.abs(fitted - y).max()
    assert miss <= 1e-4, f"The curve misses a point by {miss:.2g}, and 0.0001 is allowed."


@pytest.mark.question("interpolate")
@pytest.mark.points(1)
def test_few_points(student, rng):
    """Passes through a few points, which may be integers."""
    for n in (5, 3, 2):
        x = rng.choice(np.arange(-3, 4), n, replace=False)
        check_interpolation(student, x, rng.choice(np.arange(1, 20), n, replace=False))


@pytest.mark.question("interpolate")
@pytest.mark.points(1)
def test_twelve_points(student, rng):
    """Passes through 12 noisy points with degree 11."""
    for jitter in (0, 0.03):
        # On [−1, 1] even the normal equations are accurate enough. On [0, 1] they are not.
        x = np.linspace(-1, 1, 12) + rng.uniform(-jitter, jitter, 12)
        check_interpolation(student, x, 2 + np.sin(np.pi * x) + 0.25 * rng.normal(size=12))


@pytest.fixture
def measures(student, reference, rng):
    def check(part, name):
        for fits, points, kind in [(5, 8, float), (6, 6, int), (30, 1, float), (1, 4, float)]:
            truth = 4 * rng.normal(size=points)
            noise = rng.normal(size=(fits, points)) * rng.uniform(1, 3, points)
            problem = (0.5 * truth + 1 + noise).astype(kind), truth.astype(kind)
            actual = unpack(student.bias_variance(*problem), 2)
            expected = reference.bias_variance(*problem)
            assert_close(actual[part], expected[part], tolerance=TOLERANCE, name=name)

    return check


@pytest.mark.question("bias_variance")
@pytest.mark.points(1)
def test_squared_bias(measures):
    """Measures the squared bias."""
    measures(0, "The squared bias")


@pytest.mark.question("bias_variance")
@pytest.mark.points(1)
def test_variance(measures):
    """Measures the variance."""
    measures(1, "The variance")
