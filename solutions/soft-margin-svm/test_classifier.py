"""The kernel and the solver are passed in, so no earlier answer can cost points here."""

from functools import partial

import numpy as np
import pytest

from autograder import as_array, assert_close, unpack
from course.svm import Dual, blobs
from course.svm_optimum import solve

SCORE_TOLERANCE = 1e-4
KERNELS = {
    "linear": lambda A, B: A @ B.T,
    "polynomial": lambda A, B: (1 + A @ B.T / 3) ** 2,
    "rbf": lambda A, B: np.exp(-0.7 * ((A[:, None] - B) ** 2).sum(axis=2)),
}


def kernel(name, A, B):
    A, B = (as_array(points, name="An argument of `kernel`") for points in (A, B))
    is_matched = A.ndim == B.ndim == 2 and A.shape[1] == B.shape[1]
    assert is_matched, "`kernel` takes two 2-D arrays, each with one point in each row."
    return KERNELS[name](A, B)


def solver(K, y, C):
    y = as_array(y, name="The y given to `solve`")
    assert y.ndim == 1 and set(y) == {-1, 1}, "`solve` takes a flat array of labels, -1 and +1."
    K = as_array(K, (len(y), len(y)), name="The K given to `solve`")
    solved = solve(Dual(K, y, float(as_array(C, (), name="The C given to `solve`"))))
    return solved.a, solved.bias()


class Task:
    """Training data, and the true scores of some new points."""

    def __init__(self, rng, kernel_name, count=9, d=2):
        self.kernel, self.C = partial(kernel, kernel_name), float(rng.uniform(0.3, 0.7))
        chosen = []
        while len(chosen) < count:
            self.X, self.y = blobs(rng, 8, 6, distance=2, d=d)
            a, b = solver(self.kernel(self.X, self.X), self.y, self.C)
            points, _ = blobs(rng, 30, 30, distance=2.5, d=d)
            scores = self.kernel(points, self.X) @ (a * self.y) + b
            # Points from both sides in turn, and none whose label a small error could flip.
            sides = np.flatnonzero(scores > 0.01), np.flatnonzero(scores < -0.01)
            chosen = [n for pair in zip(*sides, strict=False) for n in pair][:count]
        self.points, self.scores = points[chosen], scores[chosen]

    def untrained(self, student):
        return student.KernelSVM(self.kernel, solver, self.C)

    def trained(self, student):
        model = self.untrained(student)
        model.fit(self.X, self.y)
        return model

    def assert_scores(self, model):
        scores = model.decision_function(self.points)
        assert_close(scores, self.scores, tolerance=SCORE_TOLERANCE, name="h")


@pytest.mark.question("classifier")
@pytest.mark.points(1.5)
def test_scores(student, rng):
    """Scores new points, with linear, polynomial and RBF kernels."""
    for task in (Task(rng, "rbf"), Task(rng, "polynomial", d=3), Task(rng, "linear", count=1)):
        task.assert_scores(task.trained(student))


@pytest.mark.question("classifier")
@pytest.mark.points(1)
def test_labels(student, rng):
    """Predicts -1 or +1 for new points."""
    for task in (Task(rng, "linear", count=20, d=4), Task(rng, "rbf", count=1)):
        labels = task.trained(student).predict(task.points)
        assert_close(labels, np.sign(task.scores), name="The prediction")


@pytest.mark.question("classifier")
@pytest.mark.points(0.5)
def test_tie(student, rng):
    """Predicts +1 for a point exactly on the boundary."""
    # Small integers keep the arithmetic exact, in whatever order it is done.
    centre = int(rng.integers(2, 6))
    model = student.KernelSVM(partial(kernel, "linear"), solver, 1.0)
    model.fit(centre + np.array([[-1], [1]]), np.array([-1, 1]))
    labels = model.predict(centre + np.array([[-3], [0], [2]]))
    assert_close(labels, [-1, 1, 1], name="The prediction")


@pytest.mark.question("classifier")
@pytest.mark.points(1)
def test_state(student, rng):
    """`fit` returns the model, replaces an earlier fit, and leaves other models alone."""
    first, second = Task(rng, "rbf"), Task(rng, "linear")
    model = first.untrained(student)
    model.fit(second.X[:12], second.y[:12])
    returned = model.fit(first.X, first.y)
    assert hasattr(returned, "decision_function"), "`fit` should return self."
    second.trained(student)
    first.assert_scores(model)
    first.assert_scores(returned)


@pytest.fixture
def sweeps(student, reference, rng, match_on):
    def check(part, name):
        for d, Cs in ((2, [0.02, 0.2, 2]), (5, [0.5, 0.03, 1.5, 0.1]), (1, [0.3])):
            inputs = partial(train_linear, *blobs(rng, 7, 7, distance=1.5, d=d)), np.array(Cs)
            actual = as_array(unpack(student.trade_off(*inputs), 2)[part], name=name)
            match_on(actual)
            assert_close(actual, reference.trade_off(*inputs)[part], name=name)

    return check


def train_linear(X, y, C):
    solved = solve(Dual(X @ X.T, y, float(as_array(C, (), name="The C given to `train`"))))
    return (solved.a * y) @ X, solved.slacks(solved.bias())


@pytest.mark.question("trade_off")
@pytest.mark.points(1)
def test_widths(sweeps):
    """Measures the margin's width for each C."""
    sweeps(0, "`widths`")


@pytest.mark.question("trade_off")
@pytest.mark.points(1)
def test_total_slacks(sweeps):
    """Totals the slack for each C."""
    sweeps(1, "`slacks`")
