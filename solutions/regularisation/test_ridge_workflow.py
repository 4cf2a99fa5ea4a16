"""Standardising, ridge with an intercept, and choosing λ."""

from pathlib import Path

import numpy as np
import pytest

from autograder import as_array, assert_close, assert_minimises, unpack
from course import fitting
from course import regression as families
from course.regression import ridge_problem

TOLERANCE = 1e-6
DIABETES = np.loadtxt(Path(__file__).with_name("diabetes.csv"), delimiter=",", skiprows=1)


def patients(rng):
    rows = rng.choice(DIABETES, 60, replace=False)
    return rows[:, :-1], rows[:, -1]


@pytest.fixture
def standardises(student, reference):
    def check(X_train, X_new):
        actual = unpack(student.standardise(X_train, X_new), 2)
        expected = reference.standardise(X_train, X_new)
        assert_close(actual[0], expected[0], tolerance=TOLERANCE, name="Z_train")
        assert_close(actual[1], expected[1], tolerance=TOLERANCE, name="Z_new")

    return check


@pytest.mark.question("standardise")
@pytest.mark.points(2)
def test_training_statistics(standardises, rng):
    """Scales both sets by the training rows' statistics."""
    mixed = (rng.normal(size=(20, 5)) + 2) * np.geomspace(0.02, 100, 5)
    integers = rng.permutation(36).reshape(12, 3)
    for X, count in [(mixed, 12), (patients(rng)[0], 45), (integers, 11)]:
        standardises(X[:count], X[count:])


@pytest.mark.question("standardise")
@pytest.mark.points(0.5)
def test_constant_columns(standardises, rng):
    """Centres a constant training column, and does not scale it."""
    X_train = rng.normal(size=(8, 4))
    X_train[:, [0, 2]] = 5, 0
    standardises(X_train, rng.normal(size=(3, 4)))
    standardises(rng.integers(-5, 6, (1, 3)), rng.integers(6, 12, (2, 3)))


@pytest.mark.question("standardise")
@pytest.mark.points(0.5)
def test_rounded_constants(standardises, rng):
    """Recognises a constant column despite rounding error."""
    for n in (7, 30):
        X_train = np.tile([0.1, 0.7, -1.1, 2.3, 0], (n, 1))
        X_train[:, -1] = rng.normal(size=n)
        standardises(X_train, rng.normal(size=(3, 5)))


@pytest.fixture
def fits(student, reference, rng):
    def check(family):
        X, y, lam = ridge_problem(family, rng)
        y = y + rng.integers(5, 20)  # Far from zero, so that the intercept matters.

        def loss(v):
            return np.mean((X @ v[:-1] + v[-1] - y) ** 2) + lam * v[:-1] @ v[:-1]

        w, b = unpack(student.ridge(X, y, lam), 2)
        actual = np.append(as_array(w, X.shape[1], name="w"), as_array(b, (), name="b"))
        assert_minimises(loss, actual, np.append(*reference.ridge(X, y, lam)), rel_gap=1e-8)

    return check


@pytest.mark.question("ridge")
@pytest.mark.points(1)
def test_centred(fits):
    """Finds the minimum when the features are already standardised."""
    fits(families.standardised)
    fits(families.standardised)


@pytest.mark.question("ridge")
@pytest.mark.points(1.5)
def test_raw_features(fits):
    """Finds the minimum on uncentred, unscaled and integer features."""
    for family in (families.uncentred, patients, families.integer):
        fits(family)


@pytest.mark.question("ridge")
@pytest.mark.points(1.5)
def test_singular(fits):
    """Finds the minimum when XᵀX is singular, or nearly so."""
    for family in (families.wide, families.duplicate_column, families.degree_eleven):
        fits(family)


@pytest.fixture
def chooses(student, reference):
    def check(fit, X, y, lams):
        cut = 2 * len(y) // 3
        problem = fit, X[:cut], y[:cut], X[cut:], y[cut:], lams
        best, errors = unpack(student.choose_lambda(*problem), 2)
        expected_best, expected_errors = reference.choose_lambda(*problem)
        assert_close(errors, expected_errors, tolerance=TOLERANCE, name="`errors`")
        assert_close(best, expected_best, tolerance=TOLERANCE, name="`best`")

    return check


@pytest.mark.question("choose_lambda")
@pytest.mark.points(2)
def test_validation_error(chooses, rng):
    """Scores each λ on the validation rows, and picks the best."""
    for family, count in [(patients, 6), (families.wide, 4), (families.integer, 1)]:
        lams = rng.permutation(np.geomspace(0.02, 50, count)) * rng.uniform(0.8, 1.2)
        chooses(fitting.ridge, *family(rng), lams)


@pytest.mark.question("choose_lambda")
@pytest.mark.points(1)
def test_ties(chooses, rng):
    """Uses the `fit` that it is given, and breaks a tie towards the largest λ."""

    def fit(X, y, lam):
        # Zero weights make the tie exact, however the predictions are computed.
        return np.full(np.shape(X)[1], 0.0 if 1 < lam < 9 else 30 + lam), 1.0

    for lams in ([0.5, 2, 7, 4, 12], [3, 20, 8, 0.25, 5]):
        chooses(fit, *families.pure_noise(rng), np.array(lams) * rng.uniform(0.9, 1.1))
