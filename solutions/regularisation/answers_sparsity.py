"""Other right answers and usual mistakes: soft-thresholding, λmax, the path, the elastic net."""

import numpy as np

from autograder import alternative, mistake, reference


@alternative("soft_threshold")
def threshold_by_clipping(z, t):
    return z - np.clip(z, -t, t)


@alternative("soft_threshold")
def threshold_by_cases(z, t):
    return np.select([z > t, z < -t], [z - t, z + t]).tolist()


@mistake("soft_threshold")
def threshold_hard(z, t):
    """This is hard thresholding. The values that survive must also move towards 0."""
    return np.where(np.abs(z) > t, z, 0)


@mistake("soft_threshold")
def threshold_overshooting(z, t):
    """Small values cross zero and come out on the other side. They should stop at 0."""
    return z - t * np.sign(z)


@mistake("soft_threshold")
def threshold_positive_only(z, t):
    """Every negative value becomes 0. Treat the two signs alike."""
    return np.maximum(z - t, 0)


@alternative("lambda_max")
def lambda_max_by_norm(X, y):
    return np.linalg.norm(-2 / len(X) * y @ X, np.inf)


@alternative("lambda_max")
def lambda_max_by_columns(X, y):
    return max(2 * abs(float(np.mean(column * y))) for column in X.T)


@mistake("lambda_max")
def lambda_max_halved(X, y):
    """You have half the answer. The gradient of a square has a 2, which libraries that put 1/(2n)
    on the loss do not show."""
    return reference.lambda_max(X, y) / 2


@mistake("lambda_max")
def lambda_max_without_n(X, y):
    """Your answer is n times too large. The loss is a mean, not a sum."""
    return reference.lambda_max(X, y) * len(y)


@mistake("lambda_max")
def lambda_max_signed(X, y):
    """You try moving each weight in one direction only. It can lower the error by going either
    way, so compare the slopes by their size."""
    return 2 * (X.T @ y).max() / len(y)


@alternative("entry_order")
def order_by_entry_value(lams, path):
    entry = np.where(np.abs(path) > 1e-8, lams[:, None], -np.inf).max(axis=0)
    return np.argsort(-entry, kind="stable")[: np.isfinite(entry).sum()]


@alternative("entry_order")
def order_by_sorting_events(lams, path):
    events = sorted((-lams[i], int(j)) for i, j in np.argwhere(np.abs(path) > 1e-8))
    return tuple(dict.fromkeys(j for _, j in events))


@mistake("entry_order")
def order_of_rows(lams, path):
    """You read the rows as they come, but `lams` is not sorted. Start from the largest λ."""
    return reference.entry_order(-np.arange(len(lams)), path)


@mistake("entry_order")
def order_of_positive_weights(lams, path):
    """You overlook negative weights. A feature is active when its weight is large in size."""
    return reference.entry_order(lams, path.clip(0))


@mistake("entry_order")
def order_with_rounding_error(lams, path):
    """You count a weight such as 1e-12 as active. Compare its size with 1e-8, not with 0."""
    return reference.entry_order(lams, np.sign(path))


@alternative("elastic_net")
def elastic_net_by_rescaling_rows(lasso, X, y, lam1, lam2):
    n, d = X.shape
    rows = np.vstack([X / np.sqrt(n), np.sqrt(lam2) * np.eye(d)])
    targets = np.pad(y / np.sqrt(n), (0, d))
    return lasso(np.sqrt(n + d) * rows, np.sqrt(n + d) * targets, lam1)


@alternative("elastic_net")
def elastic_net_by_proximal_gradient(lasso, X, y, lam1, lam2):
    rate = 1 / (2 * np.linalg.norm(X, 2) ** 2 / len(y) + 2 * lam2)
    w = np.zeros(X.shape[1])
    while True:
        z = w - 2 * rate * (X.T @ (X @ w - y) / len(y) + lam2 * w)
        w, before = z - np.clip(z, -rate * lam1, rate * lam1), w
        if np.abs(w - before).max() < 1e-6:
            return w


@mistake("elastic_net")
def elastic_net_with_same_lambda(lasso, X, y, lam1, lam2):
    """Your extra rows are right, but `lasso` now averages over n + d rows. Rescale λ₁ to match."""
    return reference.elastic_net(lasso, X, y, lam1 * sum(X.shape) / len(y), lam2)


@mistake("elastic_net")
def elastic_net_without_n(lasso, X, y, lam1, lam2):
    """Your ridge penalty is n times too weak. The extra rows are divided by n with the rest."""
    return reference.elastic_net(lasso, X, y, lam1, lam2 / len(y))


@mistake("elastic_net")
def elastic_net_without_root(lasso, X, y, lam1, lam2):
    """The errors of the extra rows get squared, so their entries need a square root."""
    return reference.elastic_net(lasso, X, y, lam1, len(y) * lam2**2)
