"""Hints for ridge and the lasso."""

from collections.abc import Callable, Sequence

import numpy as np

from autograder import Call
from course.diagnoses.results import BLOWS_UP, STOPS_EARLY, Results, Test, is_multiple, is_small

_MULTIPLES: dict[str, Callable[[int, float], float]] = {
    "−λ": lambda n, lam: -1,
    "2λ": lambda n, lam: 2,
    "λ/2": lambda n, lam: 0.5,
    "4λ": lambda n, lam: 4,
    "λ/4": lambda n, lam: 0.25,
    "nλ": lambda n, lam: n,
    "λ/n": lambda n, lam: 1 / n,
    "2nλ": lambda n, lam: 2 * n,
    "nλ/2": lambda n, lam: n / 2,
    "2λ/n": lambda n, lam: 2 / n,
    "λ/(2n)": lambda n, lam: 0.5 / n,
    "λ/n²": lambda n, lam: n**-2,
    "λ²": lambda n, lam: lam,
    "nλ²": lambda n, lam: n * lam,
    "λ²/n": lambda n, lam: lam / n,
    "√λ": lambda n, lam: lam**-0.5,
    "λ(n − 1)/n": lambda n, lam: 1 - 1 / n,
}


def _other_lambda(results: Results, solves: Test, what: str) -> str | None:
    for name, multiple in _MULTIPLES.items():
        if results.always(lambda X, y, lam, w, m=multiple: solves(X, y, m(len(y), lam) * lam, w)):
            return (
                f"These are the {what} weights for {name}, and not for λ. Check "
                "each constant beside λ."
            )
    return None


# Ridge: at the optimum, each column's pull on the residual is λ times its weight.


def _pull(X: np.ndarray, y: np.ndarray, w: np.ndarray) -> np.ndarray:
    return X.T @ (y - X @ w) / len(y)


def _solves_ridge(X, y, lam, w, among=slice(None)) -> bool:
    return is_small((_pull(X, y, w) - lam * w)[among], X.T @ y / len(y), 1e-7)


def _scales_columns(X, y, lam, w) -> bool:
    spreads = (X.var(axis=0), X.var(axis=0, ddof=1), (X**2).mean(axis=0), (X**2).sum(axis=0))
    return any(_solves_ridge(X, y, lam * np.where(s > 1e-20, s, 1), w) for s in spreads)


def _fits_intercept(X, y, lam, w) -> bool:
    return _solves_ridge(X - X.mean(axis=0), y - y.mean(), lam, w)


def _is_nearly_ridge(X, y, lam, w) -> bool:
    return is_small(_pull(X, y, w) - lam * w, X.T @ y / len(y), 1e-3)


def ridge(calls: Sequence[Call]) -> str | None:
    results = Results(calls)
    if not results.have_their_shape or results.ever(lambda *own: not np.isfinite(own[-1]).all()):
        return None
    if results.always(lambda X, y, lam, w: _solves_ridge(X, y, 0, w)):
        return "Your weights fit by least squares alone: the penalty has no effect on them."
    hint = _other_lambda(results, _solves_ridge, "ridge") or results.first_that_holds(
        {
            "These are ridge weights, but for another λ than the one that you were given.": (
                lambda X, y, lam, w: is_multiple(_pull(X, y, w), w, 1e-6)
            ),
            "The first weight is not penalised as the others are. There is no intercept here.": (
                lambda *own: _solves_ridge(*own, among=slice(1, None))
            ),
            "The last weight is not penalised as the others are. There is no intercept here.": (
                lambda *own: _solves_ridge(*own, among=slice(-1))
            ),
            "Each weight's penalty depends on its column's scale. "
            "Use X as it is given.": _scales_columns,
            "These are the weights of a model with an intercept, "
            "and this has none.": _fits_intercept,
            "These are the weights for y less its mean. Use y as it is given.": (
                lambda X, y, lam, w: _solves_ridge(X, y - y.mean(), lam, w)
            ),
            "These weights treat the columns one at a time, as if XᵀX were diagonal. Look for `*` "
            "or `/` where a matrix product or a solve belongs.": (
                lambda X, y, lam, w: is_multiple(w * ((X**2).mean(axis=0) + lam), X.T @ y, 1e-6)
            ),
            "These are the weights for the first rows alone: the last row is left out.": (
                lambda X, y, lam, w: is_multiple(_pull(X[:-1], y[:-1], w), w, 1e-6)
            ),
            "These are the least-squares weights, all shrunk by one factor. Ridge shrinks each "
            "direction by its own amount.": (
                lambda X, y, lam, w: is_multiple(w, np.linalg.lstsq(X, y)[0], 1e-6)
            ),
            "Your weights are close, but the gradient is not quite 0 at them. Solve the linear "
            "system exactly, in double precision, with nothing added, "
            "dropped or rounded.": _is_nearly_ridge,
        }
    )
    if hint:
        return hint
    if results.passed:
        return (
            "Your weights are exact on some problems, and not on others. Look for a special case, "
            "or for a loop that ends before the gradient is 0."
        )
    return (
        "The objective's gradient is not 0 at your weights, for this λ or any one other. So the "
        "fault is in the form of your equations: set them beside the gradient, term by term."
    )


# The lasso: a weight's pull is λ times its sign if it is not 0, and at most λ in size if it is.


def _lasso_errors(X, y, lam, w) -> np.ndarray:
    """Return how far each weight is from its condition, in units of λ."""
    pull = 2 * _pull(X, y, w)
    errors = np.where(w != 0, pull - lam * np.sign(w), np.maximum(np.abs(pull) - lam, 0))
    return np.abs(errors / lam)


def _solves_lasso(X, y, lam, w, among=slice(None), tolerance=0.02) -> bool:
    return bool(np.all(lam > 0) and _lasso_errors(X, y, lam, w)[among].max(initial=0) <= tolerance)


def _loss(X, y, lam, w) -> float:
    return float(np.mean((X @ w - y) ** 2) + lam * np.abs(w).sum())


def _has_a_scaled_threshold(X, y, lam, w) -> bool:
    squares = (X**2).mean(axis=0)
    scales = (squares, squares**0.5, X.std(axis=0), (len(y) * squares) ** 0.5, 1 / squares)
    return any(_solves_lasso(X, y, lam * c * s, w) for s in scales for c in (1, 2, 0.5, len(y)))


def _own_lambda(X, y, lam, w) -> float:
    return float(np.abs(2 * _pull(X, y, w)).max())


def _lasso_hints() -> dict[str, Test]:
    return {
        "Every weight is 0, though λ is small enough for some to enter. Either your "
        "threshold is far "
        "too large, or the updates are never stored.": lambda X, y, lam, w: not w.any(),
        "These are the lasso weights for a larger λ, so your threshold is too large. In a gradient "
        "method, it has to be scaled by the step too.": (
            lambda X, y, lam, w: (
                (own := _own_lambda(X, y, lam, w)) > 1.1 * lam and _solves_lasso(X, y, own, w)
            )
        ),
        "These are the lasso weights for a smaller λ, so your threshold is too small.": (
            lambda X, y, lam, w: (
                1e-3 * lam < (own := _own_lambda(X, y, lam, w)) < 0.9 * lam
                and _solves_lasso(X, y, own, w)
            )
        ),
        "The weights that you keep are those of least squares. Soft thresholding also "
        "moves each of "
        "them towards 0.": lambda X, y, lam, w: is_small(2 * _pull(X, y, w)[w != 0], lam, 0.02),
        "Each weight's threshold depends on its column's scale, in a way that the objective's does "
        "not. If you rescale a column, the penalty on it changes.": _has_a_scaled_threshold,
        "Every weight but the first meets its condition for the optimum. Look at where your loop "
        "starts, or for an intercept.": lambda *own: _solves_lasso(*own, among=slice(1, None)),
        "Every weight but the last meets its condition for the optimum. Look at where your loop "
        "stops, or for an intercept.": lambda *own: _solves_lasso(*own, among=slice(-1)),
        "No weight of yours is ever negative, and the rest are right for that. Look at "
        "the negative "
        "side of your threshold.": (
            lambda X, y, lam, w: (
                w.min() >= 0 and _solves_lasso(X, y, lam, w, among=_pull(X, y, w) > 0)
            )
        ),
        "Your positive weights meet their condition for the optimum, and your negative "
        "ones do not. "
        "Look at the negative side of your threshold.": (
            lambda *own: (
                _solves_lasso(*own, among=own[-1] > 0)
                and not _solves_lasso(*own, among=own[-1] < 0, tolerance=0.5)
            )
        ),
        "The weights that you keep are right for each other, but one that is left at 0 would lower "
        "the objective. Every weight needs the chance to come back.": (
            lambda *own: (
                _solves_lasso(*own, among=own[-1] != 0, tolerance=1e-3) and not _solves_lasso(*own)
            )
        ),
        "These are the weights of a model with an intercept, and this has none.": (
            lambda X, y, lam, w: _solves_lasso(X - X.mean(axis=0), y - y.mean(), lam, w)
        ),
    }


def lasso(calls: Sequence[Call]) -> str | None:
    results = Results(calls)
    if not results.have_their_shape:
        return None
    if results.ever(lambda X, y, lam, w: not _loss(X, y, lam, w) < 1e3 * np.mean(y**2)):
        return BLOWS_UP
    has_weights = results.ever(lambda *own: own[-1].any())
    if has_weights and (hint := _other_lambda(results, _solves_lasso, "lasso")):
        return hint
    # On one or two problems, an unfinished solver can fit any of these patterns by chance.
    if len(results.failed) > 2 and (hint := results.first_that_holds(_lasso_hints())):
        return hint
    if results.always(lambda X, y, lam, w: w.all()):
        return (
            "None of your weights is exactly 0, and some should be. Steps along a gradient or a "
            "subgradient never land there: only a threshold does."
        )
    if sum(own[-1].any() and _solves_lasso(*own, tolerance=0.01) for own in results.passed) > 1:
        return STOPS_EARLY
    if results.ever(lambda X, y, lam, w: _loss(X, y, lam, w) > 1.001 * np.mean(y**2)):
        return (
            "On some inputs your weights do worse than all zeros. No step should raise the "
            "objective, so print it after each one, and see which does."
        )
    return (
        "Moving some weight alone would still lower the objective. Run your update once more on "
        "your result: if the weights move, your loop ends too soon, and if not, the "
        "update is wrong."
    )
