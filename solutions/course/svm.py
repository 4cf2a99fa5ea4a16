"""The soft-margin SVM: its dual, and families of problems that expose usual mistakes.

C stays between 0.02 and 10, and kernels near unit scale. Harsher problems fail right answers.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator


class Dual(NamedTuple):
    K: np.ndarray
    y: np.ndarray
    C: float

    def objective(self, a: np.ndarray) -> float:
        signed = a * self.y
        return float(a.sum() - signed @ self.K @ signed / 2)

    def box_violation(self, a: np.ndarray) -> float:
        """How far a lies outside [0, C], as a multiple of C."""
        return float(max(-a.min(), a.max() - self.C, 0) / self.C)

    def balance_violation(self, a: np.ndarray) -> float:
        return float(abs(a @ self.y) / self.C)

    def invariants(self, a: np.ndarray) -> np.ndarray:
        """Numbers that every optimum shares, although a itself is not unique."""
        return np.append(self.K @ (a * self.y), [a.sum(), a @ self.y])


class Classifier(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    w: np.ndarray
    b: float


def tiny_dual(dual: Dual) -> Dual:
    """Cut a problem down to four points, whose kernel has short numbers and is still valid."""
    K, y, C = dual
    chosen = [*np.flatnonzero(y < 0)[:2], *np.flatnonzero(y > 0)[:2]]
    K = K[np.ix_(chosen, chosen)]
    if K.dtype.kind == "f":
        values, vectors = np.linalg.eigh(K)
        points = (vectors[:, 2:] * np.sqrt(np.abs(values[2:]))).round(1)
        K = (points @ points.T).round(2) + 0.0
    return Dual(K, y[chosen], round(C, 2))


def tiny_classifier(problem: Classifier) -> Classifier:
    X, y, w, b = problem
    return Classifier(X[:5, :2].round(2), y[:5], w[:2].round(1), round(b, 2))


def blobs(
    rng: Generator, negatives: int, positives: int, distance: float, d: int = 2
) -> tuple[np.ndarray, np.ndarray]:
    """Two Gaussian classes. They sit off centre, so that the bias matters."""
    y = rng.permutation(np.repeat([-1.0, 1.0], [negatives, positives]))
    direction = np.ones(d) / np.sqrt(d)
    return rng.normal(size=(len(y), d)) * 0.7 + np.outer(y * distance / 2 + 1, direction), y


def rbf(X: np.ndarray, gamma: float) -> np.ndarray:
    return np.exp(-gamma * ((X[:, None] - X[None]) ** 2).sum(axis=2))


def small_rbf(rng: Generator) -> Dual:
    X, y = blobs(rng, 9, 11, distance=1.5)
    return Dual(rbf(X, 1.0), y, 1.0)


def large_rbf(rng: Generator) -> Dual:
    X, y = blobs(rng, 22, 26, distance=2, d=3)
    return Dual(rbf(X, 0.8), y, float(rng.uniform(2, 4)))


def singular_linear(rng: Generator) -> Dual:
    X, y = blobs(rng, 13, 15, distance=1.5)
    return Dual(X @ X.T, y, float(rng.uniform(0.3, 0.8)))


def polynomial(rng: Generator) -> Dual:
    X, y = blobs(rng, 12, 12, distance=1.5, d=3)
    return Dual((1 + X @ X.T / 3) ** 2, y, float(rng.uniform(0.2, 0.6)))


def unbalanced(rng: Generator) -> Dual:
    X, y = blobs(rng, 32, 8, distance=1.5)
    return Dual(rbf(X, 0.7), y, float(rng.uniform(0.5, 2)))


def conflicting_duplicates(rng: Generator) -> Dual:
    X, y = blobs(rng, 9, 9, distance=2)
    return Dual(rbf(np.vstack([X, X[:3]]), 1.0), np.append(y, -y[:3]), float(rng.uniform(1, 2)))


def separable(rng: Generator) -> Dual:
    X, y = blobs(rng, 10, 10, distance=1)
    X += np.outer(y, [1.0, 1.0])
    return Dual(X @ X.T / 2, y, 10.0)


def all_at_bound(rng: Generator) -> Dual:
    X, y = blobs(rng, 10, 10, distance=0.5)
    return Dual(rbf(X, 0.5), y, 0.02)


def integer_kernel(rng: Generator) -> Dual:
    X = rng.integers(-2, 3, size=(16, 3))
    y = np.where(np.argsort(np.argsort(X[:, 0] + rng.normal(size=16))) < 7, -1, 1)
    return Dual(X @ X.T, y, float(rng.uniform(0.3, 0.7)))


DUAL_FAMILIES = (
    all_at_bound,
    small_rbf,
    integer_kernel,
    conflicting_duplicates,
    separable,
    polynomial,
    singular_linear,
    unbalanced,
    large_rbf,
)


def _with_classifier(X: np.ndarray, y: np.ndarray, rng: Generator) -> Classifier:
    """b is never 0 and ‖w‖ never 1, so that dropping one or dividing by the other shows."""
    w = 1 + 0.3 * rng.normal(size=X.shape[1])
    w *= rng.uniform(1.3, 2) / np.linalg.norm(w)
    return Classifier(X, y, w, -float(rng.uniform(0.5, 1.5)))


def overlapping(rng: Generator) -> Classifier:
    return _with_classifier(*blobs(rng, 15, 15, distance=1), rng)


def random_labels(rng: Generator) -> Classifier:
    return _with_classifier(rng.normal(size=(40, 5)), rng.choice([-1.0, 1.0], 40), rng)


def many_features(rng: Generator) -> Classifier:
    return _with_classifier(*blobs(rng, 5, 7, distance=0, d=30), rng)


def square(rng: Generator) -> Classifier:
    """With as many features as points, a shape cannot tell which way round X is."""
    return _with_classifier(*blobs(rng, 4, 4, distance=1, d=8), rng)


def integer_points(rng: Generator) -> Classifier:
    X, y = rng.integers(-3, 4, size=(20, 3)), rng.choice([-1, 1], 20)
    return _with_classifier(X, y, rng)


def exact_margins(rng: Generator) -> Classifier:
    """Points with y·h exactly -1, 0, ½, 1 and 2, in numbers that floats hold exactly."""
    margins, y = np.tile([-1, 0, 0.5, 1, 2], 2), np.repeat([-1.0, 1.0], 5)
    w, b = np.array([2.0, -0.5]), float(rng.choice([-1.5, -0.5, 0.25, 1]))
    second = rng.integers(-4, 5, size=10)
    first = (margins * y - b - w[1] * second) / w[0]
    return Classifier(np.column_stack([first, second]), y, w, b)


CLASSIFIER_FAMILIES = (overlapping, random_labels, many_features, integer_points, exact_margins)
