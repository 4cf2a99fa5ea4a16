"""Solves small SVMs to near machine precision, for questions that are handed a solution."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from course.svm import Dual

_KKT_VIOLATION = 1e-11
_MAX_STEPS = 20_000


class Solved(NamedTuple):
    K: np.ndarray
    y: np.ndarray
    a: np.ndarray
    C: float

    def scores(self) -> np.ndarray:
        """h at each training point, without its bias."""
        return self.K @ (self.a * self.y)

    def bias_interval(self) -> tuple[float, float]:
        """The ends of the set of optimal b, found from the primal so that it needs no tolerance.

        Total slack is piecewise linear in b, with one corner for each point. Its slope starts at
        minus the number of positive points, and rises by 1 at each corner.
        """
        corners = np.sort(self.y - self.scores())
        positives = int(np.sum(self.y > 0))
        return float(corners[positives - 1]), float(corners[positives])

    def bias(self) -> float:
        return sum(self.bias_interval()) / 2

    def margins(self, b: float) -> np.ndarray:
        return self.y * (self.scores() + b)

    def slacks(self, b: float) -> np.ndarray:
        return np.maximum(0, 1 - self.margins(b))


def solve(dual: Dual) -> Solved:
    # Every submission meets the same problems, so each is solved once.
    K, y = (np.asarray(part, float).tobytes() for part in (dual.K, dual.y))
    return Solved(dual.K, dual.y, _multipliers(K, y, float(dual.C)).copy(), dual.C)


@lru_cache(maxsize=2048)
def _multipliers(kernel: bytes, labels: bytes, C: float) -> np.ndarray:
    """SMO on a·y. The steps are capped, because K may come from a student's classifier."""
    y = np.frombuffer(labels)
    K = np.frombuffer(kernel).reshape(len(y), len(y))
    signed, low, high = np.zeros(len(y)), np.minimum(0, C * y), np.maximum(0, C * y)
    curvature = np.maximum(K.diagonal()[:, None] + K.diagonal() - 2 * K, 1e-12)
    for _ in range(_MAX_STEPS):
        gradient = y - K @ signed
        i = np.where(signed < high, gradient, -np.inf).argmax()
        violation = np.where(signed > low, gradient[i] - gradient, 0).clip(0)
        if violation.max() < _KKT_VIOLATION:
            break
        j = (violation**2 / curvature[i]).argmax()
        step = min(violation[j] / curvature[i, j], high[i] - signed[i], signed[j] - low[j])
        signed[i] += step
        signed[j] -= step
    return np.abs(signed)
