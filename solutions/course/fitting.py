"""Solvers that checks hand to a student's code, so that it needs none of their earlier answers."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import nnls


def ridge(X: ArrayLike, y: ArrayLike, lam: float) -> tuple[np.ndarray, float]:
    """Minimise mean((Xw + b − y)²) + λ‖w‖²."""
    X, y = np.asarray(X, float), np.asarray(y, float)
    centred = X - X.mean(axis=0)
    w = np.linalg.solve(centred.T @ centred + len(y) * lam * np.eye(X.shape[1]), centred.T @ y)
    return w, float(np.mean(y - X @ w))


def lasso(X: ArrayLike, y: ArrayLike, lam: float) -> np.ndarray:
    """Minimise mean((Xw − y)²) + λ‖w‖₁, exactly and in a finite number of steps.

    The dual asks for the residual r nearest to y with |Xᵀr| ≤ nλ/2. Such a least-distance problem
    reduces to non-negative least squares, and its multipliers are the two signed parts of w.
    """
    X, y = np.asarray_chkfinite(X, float), np.asarray_chkfinite(y, float)
    size = np.linalg.norm(y) or 1.0  # The division below loses digits unless ‖y‖ is near 1.
    signed = np.hstack([X, -X])
    excess = (signed.T @ y - len(y) * lam / 2) / size
    target = np.append(np.zeros(len(y)), 1)
    parts, _ = nnls(np.vstack([signed, excess]), target, maxiter=100 * len(excess))
    return size * np.subtract(*np.split(parts, 2)) / (1 - excess @ parts)
