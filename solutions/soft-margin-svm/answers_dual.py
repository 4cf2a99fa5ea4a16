"""Kernels, the dual objective and the duality gap: other right answers, and usual mistakes."""

import math

import numpy as np

from autograder import alternative, mistake, reference


@alternative("linear_kernel")
def linear_by_loops(A, B):
    return [[x @ z for z in B] for x in A]


@alternative("linear_kernel")
def linear_by_einsum(A, B):
    return np.einsum("nd,md->nm", A, B)


@mistake("linear_kernel")
def linear_transposed(A, B):
    """Your matrix is transposed. Rows belong to the points of A, and columns to those of B."""
    return B @ A.T


@mistake("linear_kernel")
def linear_of_features(A, B):
    """AᵀB pairs up features. Points are rows, so the transpose belongs on the other matrix."""
    return A.T @ B


@alternative("polynomial_kernel")
def polynomial_by_loops(A, B, degree, offset):
    return [[(x @ z + offset) ** degree for z in B] for x in A]


@alternative("polynomial_kernel")
def polynomial_by_binomials(A, B, degree, offset):
    inner = np.inner(A, B)
    return sum(math.comb(degree, k) * inner**k * offset ** (degree - k) for k in range(degree + 1))


@mistake("polynomial_kernel")
def polynomial_offset_outside(A, B, degree, offset):
    """Add the offset before you take the power. That is what brings in the lower degrees."""
    return (A @ B.T) ** degree + offset


@mistake("polynomial_kernel")
def polynomial_offset_one(A, B, degree, offset):
    """You always add 1. Use the `offset` that you are given."""
    return (A @ B.T + 1) ** degree


@alternative("rbf_kernel")
def rbf_by_expanding(A, B, gamma):
    return np.exp(gamma * (2 * A @ B.T - np.add.outer((A * A).sum(1), (B * B).sum(1))))


@alternative("rbf_kernel")
def rbf_by_loops(A, B, gamma):
    return [[math.exp(-gamma * math.dist(x, z) ** 2) for z in B] for x in A]


@mistake("rbf_kernel")
def rbf_unsquared(A, B, gamma):
    """The distance should be squared."""
    return np.exp(-gamma * np.linalg.norm(A[:, None] - B, axis=2))


@mistake("rbf_kernel")
def rbf_gamma_as_width(A, B, gamma):
    """You treat γ as the width σ of exp(−d² / 2σ²). Here γ simply multiplies d²."""
    return reference.rbf_kernel(A, B, 1 / (2 * gamma**2))


@mistake("rbf_kernel")
def rbf_transposed(A, B, gamma):
    """Your matrix is transposed. Rows belong to the points of A, and columns to those of B."""
    return reference.rbf_kernel(B, A, gamma)


@alternative("dual_objective")
def dual_by_double_sum(K, y, a):
    points = range(len(y))
    return sum(a) - sum(a[n] * a[m] * y[n] * y[m] * K[n, m] for n in points for m in points) / 2


@alternative("dual_objective")
def dual_by_labelled_kernel(K, y, a):
    return a @ (1 - 0.5 * (K * np.outer(y, y)) @ a)


@mistake("dual_objective")
def dual_without_labels(K, y, a):
    """The double sum is missing its labels yₙ yₘ."""
    return a.sum() - a @ K @ a / 2


@mistake("dual_objective")
def dual_without_half(K, y, a):
    """The double sum is missing its factor of ½."""
    return reference.dual_objective(2 * K, y, a)


@mistake("dual_objective")
def dual_negated(K, y, a):
    """You return −D, which is what a minimiser would be given. Return D itself."""
    return -reference.dual_objective(K, y, a)


@alternative("duality_gap")
def gap_by_complementary_slackness(yh, xi, a, C):
    return np.sum(a * (yh - 1 + xi) + (C - a) * xi)


@alternative("duality_gap")
def gap_by_both_objectives(yh, xi, a, C):
    half_squared_norm = np.dot(a, yh) / 2
    return (half_squared_norm + C * xi.sum()) - (a.sum() - half_squared_norm)


@mistake("duality_gap")
def gap_with_one_half(yh, xi, a, C):
    """You count ½‖w‖² once. It appears in both P and D, with opposite signs."""
    return a @ yh / 2 + C * xi.sum() - a.sum()


@mistake("duality_gap")
def gap_with_halves_cancelled(yh, xi, a, C):
    """The two ½‖w‖² terms do not cancel. D subtracts one, and you are subtracting D."""
    return C * xi.sum() - a.sum()


@mistake("duality_gap")
def gap_negated(yh, xi, a, C):
    """You return D − P. The gap is P − D, which is never negative."""
    return -reference.duality_gap(yh, xi, a, C)
