"""Assertions whose messages are safe to show to a student: they never quote an expected value."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autograder.execution.host.failures import Stage, StudentFailure
from autograder.execution.host.remote import Remote, kind_of_remote
from autograder.model.results import Outcome

Array = NDArray[np.float64]
__tracebackhide__ = True


class Mismatch(AssertionError):
    def __init__(self, stage: Stage, message: str) -> None:
        super().__init__(message)
        self.stage = stage


def kind_of(value: object) -> str:
    """Describe a value's type for a student."""
    if value is None:
        return "None (is a `return` missing?)"
    if isinstance(value, Remote):
        return f"a {kind_of_remote(value)}"
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    if isinstance(value, tuple | list):
        return f"a {type(value).__name__} of length {len(value)}"
    return "a number" if isinstance(value, int | float | np.number) else f"a {type(value).__name__}"


def as_array(
    value: Any, shape: int | tuple[int, ...] | None = None, *, name: str = "The result"
) -> Array:
    """Return any array-like of real, finite numbers as floats, checking type, shape and values."""
    try:
        array = np.asarray(value.toarray() if _is_small_sparse(value) else value)
        if array.dtype.kind == "O" and not any(v is None or isinstance(v, str) for v in array.flat):
            array = array.astype(complex)
        array = np.real_if_close(array) if array.dtype.kind == "c" else array
    except (ValueError, TypeError, ArithmeticError):
        array = np.array(None)
    if array.dtype.kind not in "biuf":
        wanted = "a number" if shape == () else "an array of real numbers"
        raise Mismatch(Stage.TYPE, f"{name} should be {wanted}, but it is {kind_of(value)}.")
    shape = (shape,) if isinstance(shape, int | np.integer) else shape
    if shape is not None and array.shape != tuple(shape):
        wanted = "be a single number" if shape == () else f"have shape {tuple(shape)}"
        raise Mismatch(Stage.SHAPE, f"{name} should {wanted}, but it has shape {array.shape}.")
    if not np.isfinite(array).all():
        raise Mismatch(Stage.NOT_FINITE, f"{name} contains NaN or infinity.")
    return array.astype(float)


def _is_small_sparse(value: Any) -> bool:
    return type(value).__module__.startswith("scipy.sparse") and np.prod(value.shape) < 1e8


def unpack(value: Any, count: int, *, name: str = "The result") -> tuple[Any, ...]:
    """Return the parts of an answer that should be `count` values."""
    is_sequence = isinstance(value, tuple | list) or (isinstance(value, np.ndarray) and value.ndim)
    if not is_sequence or len(value) != count:
        raise Mismatch(Stage.TYPE, f"{name} should be {count} values, but it is {kind_of(value)}.")
    return tuple(value)


def assert_close(
    actual: Any, expected: ArrayLike, *, tolerance: float = 1e-8, name: str = "The result"
) -> None:
    """Each entry must be within tolerance · max(1, |expected|)."""
    target = np.asarray(expected, float)
    errors = np.abs(as_array(actual, target.shape, name=name) - target)
    wrong = ~(errors <= tolerance * np.maximum(1, np.abs(target)))
    if wrong.any():
        extent = f"in {wrong.sum()} of its {wrong.size} entries" if wrong.size > 1 else "in value"
        raise Mismatch(Stage.WRONG, f"{name} is wrong {extent}.")


def assert_feasible(violation: float, tolerance: float, constraint: str) -> None:
    """`violation` says how far the answer lies outside a constraint, which is named in words."""
    if not violation <= tolerance:
        raise Mismatch(
            Stage.INFEASIBLE,
            f"The result breaks {constraint} by {violation:.1e}; {tolerance:.0e} is allowed.",
        )


def assert_minimises(
    objective: Callable[[Array], float], actual: Any, best: ArrayLike, *, rel_gap: float
) -> None:
    """Judge by the objective's value, since an optimum need not be unique."""
    _assert_optimal(objective, actual, best, rel_gap, 1, "above the minimum")


def assert_maximises(
    objective: Callable[[Array], float], actual: Any, best: ArrayLike, *, rel_gap: float
) -> None:
    _assert_optimal(objective, actual, best, rel_gap, -1, "below the maximum")


def _assert_optimal(
    objective: Callable[[Array], float],
    actual: Any,
    best: ArrayLike,
    allowed: float,
    sign: int,
    side: str,
) -> None:
    optimum = np.asarray(best, float)
    with np.errstate(all="ignore"):
        target = objective(optimum)
        gap = sign * (objective(as_array(actual, optimum.shape)) - target) / (abs(target) or 1)
    if not (np.isfinite(gap) and gap <= allowed):
        raise Mismatch(
            Stage.WRONG,
            f"The objective is {side} by a relative gap of {gap:.1e}; {allowed:.0e} is allowed.",
        )


def assert_choice(actual: Any, expected: Any) -> None:
    """Compare multiple-choice letters. Case, order and punctuation do not matter."""
    if not (chosen := _letters(actual)):
        if actual is None or (isinstance(actual, str | list | tuple | set) and not actual):
            raise StudentFailure(Outcome.NOT_ANSWERED, "No option is chosen.", Stage.STUB)
        raise Mismatch(
            Stage.TYPE, f'The answer should be a letter like "a", not {kind_of(actual)}.'
        )
    if chosen != _letters(expected):
        raise Mismatch(Stage.WRONG, "That is not the right choice.")


def _letters(choice: Any) -> set[str]:
    parts = choice if isinstance(choice, list | tuple | set | frozenset) else [choice]
    if not all(isinstance(part, str) for part in parts):
        return set()
    return set(re.findall(r"[^\W_]", re.sub(r"\band\b", "", " ".join(parts).lower())))
