"""Weight decay and early stopping."""

import numpy as np
import pytest

from autograder import assert_close, observe, unpack
from course import regression as families

TOLERANCE = 1e-6


@pytest.mark.question("decay_step")
@pytest.mark.points(1.5)
def test_step(student, reference, rng):
    """Takes one step, with or without decay."""
    cases = [(families.uncentred, 0.3), (families.wide, 0.02), (families.integer, 0.0)]
    for family, decay in cases:
        X, y = family(rng)
        w = (3 * rng.normal(size=X.shape[1])).astype(X.dtype)
        problem = X, y, w, rng.uniform(0.02, 0.1), decay
        expected = reference.decay_step(*problem)
        assert_close(student.decay_step(*problem), expected, tolerance=TOLERANCE)


@pytest.mark.question("decay_step")
@pytest.mark.points(0.5)
def test_keeps_old_weights(student, reference, rng):
    """Returns the new weights, and leaves the old ones unchanged."""
    for family in (families.standardised, families.duplicate_column):
        X, y = family(rng)
        w = rng.normal(size=X.shape[1])
        call = observe(student.decay_step, X, y, w, 0.1, 0.2)
        assert_close(call.value, reference.decay_step(X, y, w, 0.1, 0.2), tolerance=TOLERANCE)
        assert np.array_equal(call.args[2], w), "The call changed the array `w`."


@pytest.mark.question("equivalent_lambda")
@pytest.mark.points(1)
def test_equivalent_lambda(student, reference, rng):
    """Gives the ridge penalty that weight decay converges to."""
    for decay in (*rng.uniform(0.05, 0.3, 3).tolist(), 0.0):
        lr = rng.uniform(0.01, 0.2)
        expected = reference.equivalent_lambda(lr, decay)
        assert_close(student.equivalent_lambda(lr, decay), expected, tolerance=TOLERANCE)


@pytest.fixture
def stops(student, reference, rng):
    """Follow a scripted curve of errors. Both callbacks are pure, so extra calls do no harm."""

    def check(errors, patience, max_steps):
        w0, stride = rng.normal(size=3), rng.uniform(0.5, 2, 3)
        scale = rng.uniform(0.5, 2)

        def step(w):
            return w + stride

        def val_error(w):
            taken = round((w[0] - w0[0]) / stride[0])
            return scale * errors[min(taken, len(errors) - 1)]

        problem = step, val_error, w0, patience, max_steps
        best_w, best_step = unpack(student.early_stopping(*problem), 2)
        expected_w, expected_step = reference.early_stopping(*problem)
        assert_close(best_w, expected_w, tolerance=TOLERANCE, name="`best_w`")
        assert_close(best_step, expected_step, name="`best_step`")

    return check


@pytest.mark.question("early_stopping")
@pytest.mark.points(1)
def test_returns_best(stops):
    """Goes back to the best weights when the error turns upwards."""
    stops([9, 6, 4, 3, 5, 6, 7, 8], patience=3, max_steps=20)
    stops([900, 500, 600], patience=1, max_steps=20)


@pytest.mark.question("early_stopping")
@pytest.mark.points(1)
def test_patience(stops):
    """Waits for exactly `patience` steps after each new best."""
    # Each curve recovers just in time at first, and one step too late at the end.
    stops([9, 7, 8, 8.5, 6, 7, 8, 5, 8, 7, 6, 1, 2], patience=3, max_steps=20)
    stops([9, 10, 8, 9, 7, 9, 8, 1, 2], patience=2, max_steps=20)


@pytest.mark.question("early_stopping")
@pytest.mark.points(1)
def test_edges(stops):
    """Handles a best step 0, a level stretch, and running out of steps."""
    stops([2, 5, 4, 3, 6], patience=3, max_steps=10)
    stops([5, 3, 3, 3, 4], patience=2, max_steps=10)
    stops([9, 8, 7, 6, 5, 4, 3], patience=2, max_steps=4)
    stops([9, 4, 6, 7, 1], patience=5, max_steps=3)
    stops([9, 8, 7], patience=1, max_steps=1)
