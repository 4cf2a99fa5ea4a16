"""Penalised least squares: its objectives, and families of problems that expose usual mistakes.

Problems stay small and near unit scale. Harsher ones, such as λ = λmax / 1000, fail right answers.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

Data = tuple[np.ndarray, np.ndarray]
Family = Callable[[Generator], Data]


class Problem(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    lam: float

    def mean_squared_error(self, w: np.ndarray) -> float:
        return float(np.mean((self.X @ w - self.y) ** 2))

    def ridge_loss(self, w: np.ndarray) -> float:
        return self.mean_squared_error(w) + self.lam * float(w @ w)

    def lasso_loss(self, w: np.ndarray) -> float:
        return self.mean_squared_error(w) + self.lam * float(np.abs(w).sum())

    def certain_zeros(self, best: np.ndarray) -> np.ndarray:
        """Mark the weights that vanish at every lasso optimum, with room to spare."""
        pull = 2 / len(self.y) * self.X.T @ (self.y - self.X @ best)
        return np.abs(pull) <= 0.9 * self.lam


def tiny(problem: Problem) -> Problem:
    """Cut a problem down to one that a student can read, with its last column and its dtype."""
    X, y, lam = problem
    n, d = (2, 3) if X.shape[1] > len(y) else (4, 2)
    X, y = X[:n, [*range(d - 1), -1]].round(1) + 0, y[:n].round(1) + 0
    share = lam / lambda_max(*problem[:2])
    return Problem(X, y, max(round(share * lambda_max(X, y), 1), 0.1))


def lambda_max(X: np.ndarray, y: np.ndarray) -> float:
    """The smallest λ at which the lasso sets every weight to zero."""
    return float(2 / len(y) * np.abs(X.T @ y).max())


def ridge_problem(family: Family, rng: Generator) -> Problem:
    X, y = family(rng)
    if family is degree_eleven:
        return Problem(X, y, 1e-4)
    # nλ has a fraction, so that a penalty written into an integer matrix is visibly cut short.
    n_lam = np.floor(len(y) * _log_uniform(rng, 0.03, 0.95)) + rng.uniform(0.6, 0.9)
    return Problem(X, y, float(n_lam / len(y)))


def lasso_problem(family: Family, rng: Generator) -> Problem:
    X, y = family(rng)
    if family is pure_noise:
        return Problem(X, y, 1.5 * lambda_max(X, y))
    # The hidden column enters the path late, so only a small λ needs it.
    largest = 0.08 if family is correlated else 0.32
    return Problem(X, y, _log_uniform(rng, 0.05, largest) * lambda_max(X, y))


def _log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _targets(X: np.ndarray, rng: Generator, active: int = 4) -> np.ndarray:
    """A few columns matter, and the last is one of them."""
    n, d = X.shape
    w = np.zeros(d)
    chosen = [*rng.choice(d - 1, active - 1, replace=False), d - 1]
    w[chosen] = rng.choice([-1, 1], active) * rng.uniform(1, 2.5, active)
    return X @ w + 0.3 * rng.normal(size=n)


def standardised(rng: Generator) -> Data:
    X = rng.normal(size=(rng.integers(30, 45), rng.integers(6, 10)))
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    y = _targets(X, rng)
    return X, y - y.mean()


def tall(rng: Generator) -> Data:
    X = rng.normal(size=(60, 40))
    return X, _targets(X, rng, active=6)


def wide(rng: Generator) -> Data:
    X = rng.normal(size=(20, 40))
    return X, _targets(X, rng)


def correlated(rng: Generator) -> Data:
    """Columns correlate at 0.9. The last is orthogonal to y, yet the best fit needs it."""
    X = np.sqrt(0.9) * rng.normal(size=(40, 1)) + np.sqrt(0.1) * rng.normal(size=(40, 8))
    y = 3 * X[:, 0] + 0.1 * rng.normal(size=40)
    hidden = X[:, -1]
    return X, y - hidden * (hidden @ y) / (hidden @ hidden)


def uncentred(rng: Generator) -> Data:
    X = (rng.normal(size=(35, 7)) + rng.uniform(0.3, 1, 7)) * np.geomspace(4, 0.4, 7)
    return X, _targets(X, rng) + 2


def duplicate_column(rng: Generator) -> Data:
    X = rng.normal(size=(30, 8))
    X[:, 0] = X[:, -1]
    return X, _targets(X, rng)


def all_negative(rng: Generator) -> Data:
    """No weight ever rises, which fools a stopping rule that has lost its absolute value."""
    X = np.abs(rng.normal(size=(30, 5)))
    return X, X @ -rng.uniform(1, 2, 5) + 0.3 * rng.normal(size=30)


def integer(rng: Generator) -> Data:
    X = rng.integers(-3, 4, size=(15, 6))
    return X, np.rint(_targets(X, rng)).astype(int)


def degree_eleven(rng: Generator) -> Data:
    x = np.linspace(0, 1, 12)
    return np.vander(x, 12, increasing=True), np.sin(2 * np.pi * x) + 0.2 * rng.normal(size=12)


def pure_noise(rng: Generator) -> Data:
    """For the lasso, this family comes with a λ large enough to zero every weight."""
    return rng.normal(size=(25, 5)), rng.normal(size=25)


FAMILIES = (standardised, integer, duplicate_column, uncentred, correlated, wide, tall)
RIDGE_FAMILIES = (*FAMILIES, degree_eleven)
LASSO_FAMILIES = (pure_noise, all_negative, *FAMILIES)
