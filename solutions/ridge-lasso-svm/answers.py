"""Usual mistakes, each with its hint, and other right solutions."""

import numpy as np

from autograder import alternative, mistake, reference


@alternative("ridge_closed_form")
def ridge_by_svd(X, y, lam):
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T @ (s * (U.T @ y) / (s**2 + len(y) * lam))


@alternative("ridge_closed_form")
def ridge_by_stacking(X, y, lam):
    n, d = X.shape
    stacked = np.vstack([X, np.sqrt(n * lam) * np.eye(d)])
    return np.linalg.lstsq(stacked, np.append(y, np.zeros(d)), rcond=None)[0].tolist()


@mistake("ridge_closed_form")
def ridge_without_n(X, y, lam):
    """You add λI where nλI belongs. The loss is a mean, so its 1/n moves onto the penalty."""
    return reference.ridge_closed_form(X, y, lam / len(y))


@mistake("ridge_closed_form")
def ridge_doubled(X, y, lam):
    """Your penalty is twice too strong. Both terms of the gradient have a 2, and they cancel."""
    return reference.ridge_closed_form(X, y, 2 * lam)


@mistake("ridge_closed_form")
def ridge_unpenalised(X, y, lam):
    """This is ordinary least squares: λ has no effect on your weights."""
    return np.linalg.pinv(X) @ y


@mistake("ridge_closed_form")
def ridge_on_every_entry(X, y, lam):
    """The penalty is added to every entry of XᵀX. It belongs on the diagonal only."""
    return np.linalg.solve(X.T @ X + len(y) * lam, X.T @ y)


@mistake("ridge_closed_form")
def ridge_centred(X, y, lam):
    """Centring X and y fits an intercept, and this objective has none."""
    return reference.ridge_closed_form(X - X.mean(axis=0), y - y.mean(), lam)


@mistake("ridge_closed_form")
def ridge_with_ones(X, y, lam):
    """You added a column of ones. This objective has no intercept, so w has d entries."""
    return reference.ridge_closed_form(np.column_stack([np.ones(len(y)), X]), y, lam)


@mistake("ridge_closed_form")
def ridge_with_free_intercept(X, y, lam):
    """You fit an intercept as well. This objective has none, so w has d entries."""
    w = ridge_centred(X, y, lam)
    return np.append(y.mean() - X.mean(axis=0) @ w, w)


@mistake("ridge_closed_form")
def ridge_standardised(X, y, lam):
    """Rescaling the columns changes what the penalty means. Use X as it is given."""
    scale = np.where(X.std(axis=0) > 0, X.std(axis=0), 1)
    return reference.ridge_closed_form(X / scale, y, lam) / scale


@mistake("ridge_closed_form")
def ridge_in_integers(X, y, lam):
    """When X holds integers so does XᵀX, and writing nλ into it drops the fraction."""
    A = X.T @ X
    np.fill_diagonal(A, A.diagonal() + len(y) * lam)
    return np.linalg.solve(A, X.T @ y)


@alternative("lasso")
def lasso_by_proximal_gradient(X, y, lam):
    step = len(y) / (2 * np.linalg.norm(X, 2) ** 2)
    w = np.zeros(X.shape[1])
    while True:
        z = w - step * 2 * X.T @ (X @ w - y) / len(y)
        w, before = z - np.clip(z, -step * lam, step * lam), w
        if np.abs(w - before).max() < 1e-6:
            return w


@alternative("lasso")
def lasso_by_splitting_signs(X, y, lam):
    from scipy.optimize import minimize

    both = np.hstack([X, -X])

    def loss_and_gradient(v):
        residual = both @ v - y
        return np.mean(residual**2) + lam * v.sum(), 2 * both.T @ residual / len(y) + lam

    start = np.zeros(both.shape[1])
    v = minimize(loss_and_gradient, start, jac=True, bounds=[(0, None)] * len(start), tol=1e-12).x
    return np.subtract(*np.split(v, 2))


@mistake("lasso")
def lasso_threshold_doubled(X, y, lam):
    """Your threshold is twice too large. The squared loss has a 2 in its gradient; λ‖w‖₁ has not.
    Libraries that put 1/(2n) on the loss hide that factor."""
    return reference.lasso(X, y, 2 * lam)


@mistake("lasso")
def lasso_threshold_halved(X, y, lam):
    """Your threshold is half what it should be. The 2 from the loss was divided out twice."""
    return reference.lasso(X, y, lam / 2)


@mistake("lasso")
def lasso_without_n(X, y, lam):
    """You threshold with λ where nλ belongs. The loss is a mean, not a sum."""
    return reference.lasso(X, y, lam / len(y))


@mistake("lasso")
def lasso_centred(X, y, lam):
    """Centring X and y fits an intercept, and this objective has none."""
    return reference.lasso(X - X.mean(axis=0), y - y.mean(), lam)


@mistake("lasso")
def lasso_is_ridge(X, y, lam):
    """These are the ridge weights. The lasso penalises |w|, and has no closed form."""
    return reference.ridge_closed_form(X, y, lam)


@alternative("slack")
def slack_point_by_point(X, y, w, b):
    return [max(0, 1 - label * (x @ w + b)) for x, label in zip(X, y, strict=True)]


@alternative("slack")
def slack_by_capping_margins(X, y, w, b):
    return 1 - np.minimum(y * (X @ w + b), 1)


@mistake("slack")
def slack_unclipped(X, y, w, b):
    """A point past the margin needs no slack, not a negative amount: take max(0, ·)."""
    return 1 - y * (X @ w + b)


@mistake("slack")
def slack_without_bias(X, y, w, b):
    """The bias is missing: h(x) = w·x + b."""
    return reference.slack(X, y, w, 0)


@mistake("slack")
def slack_as_distance(X, y, w, b):
    """You divide by ‖w‖. Slack is measured in units of h, and is not a distance."""
    return reference.slack(X, y, w, b) / np.linalg.norm(w)


@mistake("slack")
def slack_only_when_wrong(X, y, w, b):
    """A point inside the margin needs slack too, even on the right side of the boundary."""
    xi = reference.slack(X, y, w, b)
    return np.where(xi > 1, xi, 0)


@mistake("slack")
def slack_with_01_labels(X, y, w, b):
    """The labels are −1 and +1, and the formula relies on that. Do not map them to 0 and 1."""
    return reference.slack(X, (y + 1) / 2, w, b)


def _by_slsqp(Q, y, upper, *, balanced=True):
    from scipy.optimize import minimize

    balance = {"type": "eq", "fun": lambda a: a @ y, "jac": lambda a: y.astype(float)}
    return minimize(
        lambda a: (a @ Q @ a / 2 - a.sum(), Q @ a - 1),
        np.zeros(len(y)),
        jac=True,
        method="SLSQP",
        bounds=[(0, upper)] * len(y),
        constraints=[balance] if balanced else [],
        options={"ftol": 1e-10, "maxiter": 300},
    ).x


@alternative("svm_dual")
def dual_by_slsqp(K, y, C):
    return _by_slsqp(K * np.outer(y, y), y, C)


@alternative("svm_dual")
def dual_by_most_violating_pair(K, y, C):
    a = np.zeros(len(y))
    while True:
        bias = y - K @ (a * y)
        up, down = np.where(y > 0, C - a, a), np.where(y > 0, a, C - a)
        i = np.where(up > 1e-12, bias, -np.inf).argmax()
        j = np.where(down > 1e-12, bias, np.inf).argmin()
        if bias[i] - bias[j] < 1e-4:
            return a
        step = min(
            (bias[i] - bias[j]) / max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12), up[i], down[j]
        )
        a[[i, j]] += step * y[[i, j]] * [1, -1]


@mistake("svm_dual")
def dual_unbalanced(K, y, C):
    """The constraint Σ a·y = 0 is missing. It comes from the bias b, and clipping to [0, C]
    does not enforce it."""
    return _by_slsqp(K * np.outer(y, y), y, C, balanced=False)


@mistake("svm_dual")
def dual_hard_margin(K, y, C):
    """The upper bound C is missing, which makes this the hard-margin dual."""
    return _by_slsqp(K * np.outer(y, y), y, None)


@mistake("svm_dual")
def dual_c_over_n(K, y, C):
    """You bound a by C/n. Here C multiplies the sum of the slacks, so the bound is C."""
    return reference.svm_dual(K, y, C / len(y))


@mistake("svm_dual")
def dual_signed(K, y, C):
    """You return a·y, as scikit-learn's `dual_coef_` does. Return a, which is never negative."""
    return reference.svm_dual(K, y, C) * y


@mistake("svm_dual")
def dual_without_labels(K, y, C):
    """The quadratic term is missing its labels: it uses yₙ yₘ Kₙₘ, not Kₙₘ."""
    return _by_slsqp(K, y, C)


@mistake("svm_dual")
def dual_without_half(K, y, C):
    """The quadratic term is missing its factor of ½."""
    return reference.svm_dual(2 * K, y, C)
