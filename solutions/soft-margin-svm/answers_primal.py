"""Slack, the primal objective and the Lagrangian: other right answers, and usual mistakes."""

import numpy as np

from autograder import alternative, mistake, reference


@alternative("read_slack")
def positions_by_select(xi, tol):
    conditions = [xi <= tol, xi < 1 - tol, xi <= 1 + tol]
    return np.select(conditions, ["clear", "inside", "boundary"], "misclassified")


@alternative("read_slack")
def positions_by_bins(xi, tol):
    names = ("clear", "inside", "boundary", "misclassified")
    return tuple(names[i] for i in np.digitize(xi, [tol, 1 - tol, 1 + tol]))


@mistake("read_slack")
def positions_without_tolerance(xi, tol):
    """You compare with 0 and 1 exactly, or almost so. Use `tol` at both."""
    return reference.read_slack(xi, 0)


@mistake("read_slack")
def positions_tolerant_above_only(xi, tol):
    """A slack just below 1 counts as 1 too. Test for the boundary before you test for inside."""
    conditions = [xi <= tol, xi < 1, xi <= 1 + tol]
    return np.select(conditions, ["clear", "inside", "boundary"], "misclassified")


@mistake("read_slack")
def positions_any_slack_is_wrong(xi, tol):
    """A slack between 0 and 1 leaves y·h positive, so that point is still classified correctly."""
    return [name.replace("inside", "misclassified") for name in reference.read_slack(xi, tol)]


@alternative("primal_objective")
def primal_by_norm(w, xi, C):
    return 0.5 * np.linalg.norm(w) ** 2 + (C * xi).sum()


@alternative("primal_objective")
def primal_by_loops(w, xi, C):
    return sum(weight**2 for weight in w.tolist()) / 2 + C * sum(xi.tolist())


@mistake("primal_objective")
def primal_without_half(w, xi, C):
    """The ½ in front of ‖w‖² is missing."""
    return w @ w + C * xi.sum()


@mistake("primal_objective")
def primal_unsquared(w, xi, C):
    """The norm of w should be squared. `np.linalg.norm` has already taken the root."""
    return np.linalg.norm(w) / 2 + C * xi.sum()


@mistake("primal_objective")
def primal_mean_slack(w, xi, C):
    """C multiplies the sum of the slacks, not their mean."""
    return w @ w / 2 + C * xi.mean()


@alternative("lagrangian")
def lagrangian_point_by_point(P, X, y, w, b, xi, a, beta):
    for n in range(len(y)):
        P -= a[n] * (y[n] * (w @ X[n] + b) - 1 + xi[n]) + beta[n] * xi[n]
    return P


@alternative("lagrangian")
def lagrangian_by_variable(P, X, y, w, b, xi, a, beta):
    return P + a.sum() - w @ (X.T @ (a * y)) - b * (a @ y) - xi @ (a + beta)


@mistake("lagrangian")
def lagrangian_adds_beta(P, X, y, w, b, xi, a, beta):
    """The β term has the wrong sign. In the form g ≤ 0, the constraint ξ ≥ 0 reads −ξ ≤ 0."""
    return reference.lagrangian(P, X, y, w, b, xi, a, -beta)


@mistake("lagrangian")
def lagrangian_flips_a(P, X, y, w, b, xi, a, beta):
    """The a term has the wrong sign. Breaking a margin constraint should raise L."""
    return reference.lagrangian(P, X, y, w, b, xi, -a, beta)


@mistake("lagrangian")
def lagrangian_hard_constraint(P, X, y, w, b, xi, a, beta):
    """Your margin constraint is the hard one. The soft one has ξ in it as well."""
    return P + a @ (1 - y * (X @ w + b)) - beta @ xi


@mistake("lagrangian")
def lagrangian_without_bias(P, X, y, w, b, xi, a, beta):
    """b is missing. It drops out only when Σ a·y = 0, which you may not assume here."""
    return reference.lagrangian(P, X, y, w, 0, xi, a, beta)
