"""What follows from the multipliers, up to b: other right answers, and usual mistakes."""

import numpy as np

from autograder import alternative, mistake, reference


@alternative("recover")
def recover_point_by_point(X, y, a, C):
    w = sum(weight * label * x for weight, label, x in zip(a, y, X, strict=True))
    return [w.tolist(), [C - weight for weight in a]]


@alternative("recover")
def recover_by_class(X, y, a, C):
    return a[y > 0] @ X[y > 0] - a[y < 0] @ X[y < 0], np.full(len(a), C) - a


@mistake("recover")
def recover_without_labels(X, y, a, C):
    """w is missing the labels. Each point enters with the weight aₙ yₙ."""
    return a @ X, C - a


@mistake("recover")
def recover_beta_negated(X, y, a, C):
    """β has the wrong sign. It is a multiplier, so it is never negative."""
    return (a * y) @ X, a - C


@alternative("support_vectors")
def support_by_enumerating(a, C, tol):
    return [n for n, weight in enumerate(a) if abs(weight) / C > tol]


@alternative("support_vectors")
def support_by_isclose(a, C, tol):
    return np.arange(len(a))[~np.isclose(a, 0, rtol=0, atol=tol * C)]


@mistake("support_vectors")
def support_without_tolerance(a, C, tol):
    """You keep every a above 0, so rounding error counts as support. Compare with tol · C."""
    return np.flatnonzero(a > 0)


@mistake("support_vectors")
def support_absolute_tolerance(a, C, tol):
    """The tolerance is relative to C: compare with tol · C, not with tol."""
    return np.flatnonzero(a > tol)


@mistake("support_vectors")
def support_only_free(a, C, tol):
    """A point with a = C is a support vector too, although it may lie off the margin."""
    return np.flatnonzero((a > tol * C) & (a < C - tol * C))


@mistake("support_vectors")
def support_as_mask(a, C, tol):
    """You return True or False for each point. Return indices, as `np.flatnonzero` gives."""
    return a > tol * C


@alternative("kkt_cases")
def cases_by_masks(a, C, tol):
    cases = np.full(len(a), "= 1", dtype=object)
    cases[np.abs(a) <= tol * C] = ">= 1"
    cases[np.abs(C - a) <= tol * C] = "<= 1"
    return cases


@alternative("kkt_cases")
def cases_by_bins(a, C, tol):
    return np.array([">= 1", "= 1", "<= 1"])[np.searchsorted([tol * C, C - tol * C], a)]


@mistake("kkt_cases")
def cases_swapped(a, C, tol):
    """Your two ends are swapped. Only a point with a = C can have any slack."""
    return reference.kkt_cases(C - a, C, tol)


@mistake("kkt_cases")
def cases_without_tolerance(a, C, tol):
    """You compare with 0 and C exactly. Allow tol · C at both ends."""
    return reference.kkt_cases(a, C, 0)


@mistake("kkt_cases")
def cases_absolute_tolerance(a, C, tol):
    """The tolerance is relative to C: allow tol · C, not tol."""
    return reference.kkt_cases(a, C, tol / C)


@mistake("kkt_cases")
def cases_hard_margin(a, C, tol):
    """You put every support vector on the margin. At a = C, a point may have slack."""
    return [">= 1" if weight <= tol * C else "= 1" for weight in a]


def _candidates(K, y, a, C):
    """The b that puts each point on the margin, and which points are at 0 and at C."""
    return y - K @ (a * y), a < 1e-6 * C, a > C - 1e-6 * C


@alternative("bias")
def bias_by_least_slack(K, y, a, C):
    scores = K @ (a * y)
    return min(y - scores, key=lambda b: np.maximum(0, 1 - y * (scores + b)).sum())


@alternative("bias")
def bias_at_the_lower_end(K, y, a, C):
    b, at_zero, at_c = _candidates(K, y, a, C)
    free = ~at_zero & ~at_c
    return b[free].mean() if free.any() else b[np.where(y > 0, at_zero, at_c)].max()


@alternative("bias")
def bias_at_the_upper_end(K, y, a, C):
    b, at_zero, at_c = _candidates(K, y, a, C)
    free = ~at_zero & ~at_c
    return b[free][0] if free.any() else b[np.where(y > 0, at_c, at_zero)].min()


@mistake("bias")
def bias_from_all_support(K, y, a, C):
    """You average over all support vectors. Those with a = C need not lie on the margin, so
    they give only bounds on b."""
    b, at_zero, _ = _candidates(K, y, a, C)
    return b[~at_zero].mean()


@mistake("bias")
def bias_needs_a_free_point(K, y, a, C):
    """With no free point, you take the mean of nothing. Use the bounds on b in that case."""
    b, at_zero, at_c = _candidates(K, y, a, C)
    return b[~at_zero & ~at_c].mean()


@mistake("bias")
def bias_falls_back_to_zero(K, y, a, C):
    """With no free point you return 0, which need not lie between the bounds on b."""
    _, at_zero, at_c = _candidates(K, y, a, C)
    return 0.0 if np.all(at_zero | at_c) else reference.bias(K, y, a, C)


@mistake("bias")
def bias_falls_back_to_support(K, y, a, C):
    """With no free point, you average over the support vectors as if they had no slack. Each
    gives only a bound on b, and their mean can break one."""
    b, at_zero, at_c = _candidates(K, y, a, C)
    return b[at_c].mean() if np.all(at_zero | at_c) else reference.bias(K, y, a, C)


@mistake("bias")
def bias_bounded_by_support_only(K, y, a, C):
    """Your bounds come only from the support vectors. A point with a = 0 must keep y·h ≥ 1,
    and that bounds b too."""
    support = a > 1e-6 * C
    return reference.bias(K[np.ix_(support, support)], y[support], a[support], C)


@mistake("bias")
def bias_without_tolerance(K, y, a, C):
    """You test 0 < a < C exactly, so rounding makes points look free. Leave a little room at
    both ends."""
    free = (a > 0) & (a < C)
    return (y - K @ (a * y))[free].mean() if free.any() else reference.bias(K, y, a, C)


@mistake("bias")
def bias_negated(K, y, a, C):
    """Your b has the wrong sign. Here h = f + b, so a point on the margin has f + b = y."""
    return -reference.bias(K, y, a, C)
