"""Hints for slack and the SVM dual."""

from collections.abc import Sequence

import numpy as np

from autograder import Call
from course.diagnoses.results import BLOWS_UP, STOPS_EARLY, Results, Test

# Slack: where it is above 0, it tells which score the answer took the point to have.


def slack(calls: Sequence[Call]) -> str | None:
    results = Results(calls)
    if not results.have_their_shape:
        return None

    def made_with(margin: Test) -> Test:
        return lambda X, y, w, b, got: np.allclose(got, np.maximum(0, 1 - margin(X @ w, y, b, w)))

    def only_bias_differs(X, y, w, b, got) -> bool:
        biases = (y * (1 - got) - X @ w)[got > 0]
        return len(biases) > 2 and np.allclose(got, np.maximum(0, 1 - y * (X @ w + biases[0])))

    return results.first_that_holds(
        {
            "You subtract the bias. Here h(x) = w·x + b.": made_with(
                lambda s, y, b, w: y * (s - b)
            ),
            "The bias is counted once for each feature. Add it after the sum.": (
                made_with(lambda s, y, b, w: y * (s + len(w) * b))
            ),
            "The label multiplies w·x, but not b. Look at your brackets.": (
                made_with(lambda s, y, b, w: y * s + b)
            ),
            "The labels play no part. The margin is y·h(x), not h(x).": (
                made_with(lambda s, y, b, w: s + b)
            ),
            "You use |h(x)|, so a misclassified point looks as good as a right one. Use y·h(x).": (
                made_with(lambda s, y, b, w: np.abs(s + b))
            ),
            "The margin y·h(x) has the wrong sign.": made_with(lambda s, y, b, w: -y * (s + b)),
            "You use the sign of h(x). Slack needs the score itself.": (
                made_with(lambda s, y, b, w: y * np.sign(s + b))
            ),
            "Your slacks are those of another bias than b.": only_bias_differs,
            "Your slacks are right for a margin at 0. It lies at y·h(x) = 1.": (
                made_with(lambda s, y, b, w: y * (s + b) + 1)
            ),
        }
    ) or _where_slack_is_wrong(results)


def _where_slack_is_wrong(results: Results) -> str | None:
    margins = np.concatenate([y * (X @ w + b) for X, y, w, b, _ in results.failed])
    labels = np.concatenate([y for _, y, *_ in results.failed])
    is_wrong = ~np.isclose(
        np.concatenate([own[-1] for own in results.failed]), np.maximum(0, 1 - margins)
    )
    places = {
        "exactly on the boundary, with h(x) = 0": margins == 0,
        "exactly on the margin, with y·h(x) = 1": margins == 1,
        "misclassified, with y·h(x) < 0": margins < 0,
        "misclassified or on the boundary, with y·h(x) ≤ 0": margins <= 0,
        "inside the margin, with 0 ≤ y·h(x) ≤ 1": (margins >= 0) & (margins <= 1),
        "beyond the margin, with y·h(x) ≥ 1": margins >= 1,
        "labelled −1": labels < 0,
        "labelled +1": labels > 0,
    }
    for place, is_there in places.items():
        if is_wrong.any() and not is_wrong[~is_there].any() and (~is_there).sum() > 4:
            return f"Your slacks are wrong only for points that are {place}."
    return None


# The dual: the optimum lies in the box, is balanced, and has no pair whose move would raise it.


def _in_box(K, y, C, a) -> bool:
    return bool(a.min() >= -1e-4 * C and a.max() <= C * (1 + 1e-4))


def _is_balanced(K, y, C, a) -> bool:
    return bool(abs(a @ y) <= 1e-4 * C)


def _solves_dual(K, y, C, a, tolerance=0.02) -> bool:
    gain = y - K @ (a * y)
    may_rise = np.where(y > 0, a < C * (1 - 1e-4), a > 1e-4 * C)
    may_fall = np.where(y > 0, a > 1e-4 * C, a < C * (1 - 1e-4))
    gap = gain[may_rise].max(initial=-np.inf) - gain[may_fall].min(initial=np.inf)
    return _in_box(K, y, C, a) and _is_balanced(K, y, C, a) and bool(gap <= tolerance)


def _constraint_hint(results: Results) -> str | None:
    leaves_box = results.ever(lambda *own: not _in_box(*own))
    if results.ever(lambda *own: not _is_balanced(*own)):
        if leaves_box:
            return (
                "Your a leaves the box 0 ≤ a ≤ C, and breaks Σ a·y = 0. Each step must keep both."
            )
        return (
            "Your a stays within 0 ≤ a ≤ C, but breaks Σ a·y = 0. Each step must keep that sum: "
            "clipping after a step changes it, and so does moving a pair without regard to labels."
        )
    if not leaves_box:
        return None
    is_below = results.ever(lambda K, y, C, a: a.min() < -1e-4 * C)
    is_above = results.ever(lambda K, y, C, a: a.max() > C * (1 + 1e-4))
    where = " and ".join(filter(None, [is_below and "below 0", is_above and "above C"]))
    return (
        f"Your a keeps Σ a·y = 0, but goes {where}. Every multiplier needs both bounds, so a step "
        "on a pair is limited by the room that each of the two has."
    )


def svm_dual(calls: Sequence[Call]) -> str | None:
    results = Results(calls)
    if not results.have_their_shape:
        return None
    if results.ever(lambda K, y, C, a: not np.abs(a).max() < 1e9 * C):
        return BLOWS_UP
    hints = {
        "Every multiplier is still 0. Either no step is ever taken, or the dual is "
        "being minimised, "
        "where it should be maximised.": lambda K, y, C, a: np.abs(a).max() < 1e-6 * C,
        "This is the optimum for another upper bound than C.": (
            lambda K, y, C, a: abs(a.max() / C - 1) > 0.01 and _solves_dual(K, y, a.max(), a)
        ),
        "This is the optimum with the quadratic term doubled. Check its factor of ½.": (
            lambda K, y, C, a: _solves_dual(2 * K, y, C, a)
        ),
        "This is the optimum with the quadratic term halved. Check its factor of ½.": (
            lambda K, y, C, a: _solves_dual(K / 2, y, C, a)
        ),
        "This is the optimum for the kernel K·Kᵀ. K is the kernel matrix already.": (
            lambda K, y, C, a: _solves_dual(K @ K.T, y, C, a)
        ),
        "This is the optimum for K with its entries squared. K is the kernel matrix already.": (
            lambda K, y, C, a: _solves_dual(K * K, y, C, a)
        ),
        "This is the optimum with the labels left out of the quadratic term.": (
            lambda K, y, C, a: _solves_dual(K * np.outer(y, y), y, C, a)
        ),
    }
    if hint := results.first_that_holds(hints) or _constraint_hint(results):
        return hint
    if results.always(lambda K, y, C, a: a.sum() - (a * y) @ K @ (a * y) / 2 < -1e-6):
        return (
            "Your a meets the constraints, but its objective is below that of a = 0. Check the "
            "signs: the dual is to be maximised."
        )
    has_free = [own for own in results.passed if ((own[-1] > 0) & (own[-1] < 0.99 * own[2])).any()]
    if sum(_solves_dual(*own, tolerance=0.01) for own in has_free) > 1:
        return STOPS_EARLY
    return (
        "Your a meets the constraints, but is not the optimum: moving some pair of multipliers, "
        "within the box and keeping Σ a·y = 0, would still raise the objective."
    )
