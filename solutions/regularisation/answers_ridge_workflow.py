"""Other right answers and usual mistakes: standardising, ridge and choosing λ."""

import numpy as np

from autograder import alternative, mistake, reference


@alternative("standardise")
def standardise_with_threshold(X_train, X_new):
    scale = X_train.std(axis=0)
    scale[scale < 1e-8] = 1
    return [(X - X_train.mean(axis=0)) / scale for X in (X_train, X_new)]


@alternative("standardise")
def standardise_by_columns(X_train, X_new):
    Z = np.vstack([X_train, X_new]).astype(float)
    for j, column in enumerate(X_train.T):
        Z[:, j] -= column.mean()
        if len(set(column)) > 1:
            Z[:, j] /= column.std()
    return Z[: len(X_train)].tolist(), Z[len(X_train) :].tolist()


@mistake("standardise")
def standardise_separately(X_train, X_new):
    """You scale the new rows by their own statistics. Use those of the training rows for both."""
    return tuple(reference.standardise(X, X)[0] for X in (X_train, X_new))


@mistake("standardise")
def standardise_pooled(X_train, X_new):
    """Your statistics include the new rows, which leaks them into training."""
    both = np.vstack([X_train, X_new])
    return tuple(reference.standardise(both, X)[1] for X in (X_train, X_new))


@mistake("standardise")
def standardise_as_sample(X_train, X_new):
    """Your standard deviation divides by n − 1. Use the one that divides by n."""
    scale = np.where(np.ptp(X_train, axis=0) == 0, 1, X_train.std(axis=0, ddof=1))
    return [(X - X_train.mean(axis=0)) / scale for X in (X_train, X_new)]


@mistake("standardise")
def standardise_unguarded(X_train, X_new):
    """You divide a constant column by its standard deviation, which is 0. Leave it unscaled."""
    return [(X - X_train.mean(axis=0)) / X_train.std(axis=0) for X in (X_train, X_new)]


@mistake("standardise")
def standardise_with_exact_zero(X_train, X_new):
    """A constant column's standard deviation can round to 1e-17, so `== 0` misses it."""
    scale = np.where(X_train.std(axis=0) == 0, 1, X_train.std(axis=0))
    return [(X - X_train.mean(axis=0)) / scale for X in (X_train, X_new)]


@alternative("ridge")
def ridge_with_free_column(X, y, lam):
    A = np.column_stack([X, np.ones(len(y))])
    penalty = np.diag([lam] * X.shape[1] + [0])
    *w, b = np.linalg.inv(A.T @ A / len(y) + penalty) @ A.T @ y / len(y)
    return w, b


@alternative("ridge")
def ridge_by_svd(X, y, lam):
    U, s, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    w = Vt.T @ (s * (U.T @ (y - y.mean())) / (s**2 + len(y) * lam))
    return w, np.mean(y - X @ w)


@mistake("ridge")
def ridge_without_n(X, y, lam):
    """You add λI where nλI belongs. The loss is a mean, so its 1/n moves onto the penalty."""
    return reference.ridge(X, y, lam / len(y))


@mistake("ridge")
def ridge_penalising_intercept(X, y, lam):
    """Your penalty shrinks b along with the weights. The intercept should go free."""
    A = np.column_stack([X, np.ones(len(y))])
    v = np.linalg.solve(A.T @ A + len(y) * lam * np.eye(A.shape[1]), A.T @ y)
    return v[:-1], v[-1]


@mistake("ridge")
def ridge_with_mean_intercept(X, y, lam):
    """Your w is right, but b is the mean of y only for centred features. Undo the centring."""
    return reference.ridge(X, y, lam)[0], y.mean()


@mistake("ridge")
def ridge_uncentred(X, y, lam):
    """You centre y but not X. Substituting the best b centres both."""
    w = np.linalg.solve(X.T @ X + len(y) * lam * np.eye(X.shape[1]), X.T @ (y - y.mean()))
    return w, np.mean(y - X @ w)


@alternative("choose_lambda")
def choose_by_sorting(fit, X_train, y_train, X_val, y_val, lams):
    def error(lam):
        w, b = fit(X_train, y_train, lam=lam)
        return np.linalg.norm(y_val - b - X_val @ w) ** 2 / len(y_val)

    return min(sorted(lams, reverse=True), key=error), [error(lam) for lam in lams]


@alternative("choose_lambda")
def choose_all_at_once(fit, X_train, y_train, X_val, y_val, lams):
    W, b = map(np.array, zip(*(fit(X_train, y_train, lam) for lam in lams), strict=True))
    errors = np.square(X_val @ W.T + b - y_val[:, None]).mean(axis=0)
    return lams[np.lexsort([-lams, errors])[0]], errors


@mistake("choose_lambda")
def choose_on_training_rows(fit, X_train, y_train, X_val, y_val, lams):
    """You measure the error on the training rows, which always favours the smallest λ."""
    return reference.choose_lambda(fit, X_train, y_train, X_train, y_train, lams)


@mistake("choose_lambda")
def choose_without_intercept(fit, X_train, y_train, X_val, y_val, lams):
    """Your predictions leave out the intercept b."""
    return reference.choose_lambda(
        lambda *problem: (fit(*problem)[0], 0), X_train, y_train, X_val, y_val, lams
    )


@mistake("choose_lambda")
def choose_first_of_tie(fit, X_train, y_train, X_val, y_val, lams):
    """In a tie you take the first candidate, as `argmin` does. Take the largest λ."""
    _, errors = reference.choose_lambda(fit, X_train, y_train, X_val, y_val, lams)
    return lams[errors.argmin()], errors
