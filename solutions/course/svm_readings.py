"""Families of SVM solutions, exact or rounded, for questions that read something from one."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from course import svm
from course.svm import Dual
from course.svm_optimum import Solved, solve

Family = Callable[[Generator], Dual]


def near(rng: Generator, value: float, tol: float) -> np.ndarray:
    """Numbers on both sides of a value that count as it, well clear of the tolerance's edge."""
    return value + tol * rng.uniform(0.6, 0.9, 4) * [1, -1, 0.01, -0.01]


def just_beyond(rng: Generator, value: float, step: float) -> np.ndarray:
    """Numbers too far from a value to count as it, on the side that `step` points to."""
    return value + step * rng.uniform(1.1, 1.8, 2)


def exact_shares(rng: Generator) -> np.ndarray:
    """Values of a / C in all three KKT cases."""
    zeros, ones = np.zeros(rng.integers(3, 8)), np.ones(rng.integers(2, 6))
    return rng.permutation(np.concatenate([zeros, ones, rng.uniform(0.05, 0.95, 4)]))


def rounded_shares(rng: Generator, tol: float) -> np.ndarray:
    ends = [near(rng, 0, tol), just_beyond(rng, 0, tol), near(rng, 1, tol)]
    return rng.permutation(np.concatenate([exact_shares(rng), *ends, just_beyond(rng, 1, -tol)]))


def feasible(rng: Generator, dual: Dual) -> Solved:
    """Multipliers that meet the dual's constraints, and are far from optimal."""
    a = rng.uniform(0, dual.C, len(dual.y))
    positive, negative = a[dual.y > 0].sum(), a[dual.y < 0].sum()
    a *= min(positive, negative) / np.where(dual.y > 0, positive, negative)
    return Solved(dual.K, dual.y, a, dual.C)


def with_free_points(rng: Generator, family: Family) -> Solved:
    return _first(rng, family, lambda solved: _free(solved).any())


def without_free_points(rng: Generator, family: Family) -> Solved:
    return _first(rng, family, lambda solved: not _free(solved).any())


def rounded(rng: Generator, solved: Solved) -> Solved:
    """Pull every multiplier slightly off its bound, as an interior-point solver leaves it."""
    dust = solved.C * rng.uniform(1e-10, 1e-9, len(solved.a))
    return solved._replace(a=np.clip(solved.a, dust, solved.C - dust))


def _free(solved: Solved, tol: float = 1e-12) -> np.ndarray:
    return np.minimum(solved.a, solved.C - solved.a) > tol * solved.C


def _first(rng: Generator, family: Family, wanted: Callable[[Solved], bool]) -> Solved:
    """Draw until the optimum is as wanted, and no multiplier's case depends on a tolerance."""
    while True:
        solved = solve(family(rng))
        if wanted(solved) and np.array_equal(_free(solved), _free(solved, 1e-3)):
            return solved


def off_centre_at_bound(rng: Generator) -> Dual:
    """Every a is C, and the data lie so far out that the optimal b are nowhere near 0."""
    X, y = svm.blobs(rng, 6, 6, distance=2)
    X += rng.choice([-1, 1]) * rng.uniform(8, 12)
    return Dual(X @ X.T, y, 0.02)


def few_positives(rng: Generator) -> Dual:
    X, y = svm.blobs(rng, 11, 4, distance=1.5)
    return Dual(X @ X.T, y, float(rng.uniform(0.03, 0.1)))


def few_negatives(rng: Generator) -> Dual:
    K, y, C = few_positives(rng)
    return Dual(K, -y, C)


def on_a_line(rng: Generator) -> Dual:
    """One feature, so that both classes often have points at 0 and at C, but none between."""
    X, y = svm.blobs(rng, 7, 8, distance=1.5, d=1)
    return Dual(X @ X.T, y, float(rng.uniform(0.2, 0.6)))
