"""Assertions whose messages are safe to show to a student: they never quote an expected value."""

import re
import sys
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autograder.errors import AutograderError
from autograder.execution.host.failures import Stage, StudentFailure
from autograder.execution.host.remote import Remote, link_of
from autograder.model.results import Outcome
from autograder.text import amount

Array = NDArray[np.float64]
_FAR = 100
__tracebackhide__ = True


class Mismatch(AssertionError):
    def __init__(self, stage: Stage, message: str) -> None:
        super().__init__(message)
        self.stage = stage


class PartialCredit(AssertionError):
    def __init__(self, share: float, reason: str) -> None:
        super().__init__(reason)
        self.share = share


def partial_credit(share: float, reason: str) -> NoReturn:
    """End this case with a share of the check's points. The student is told the reason."""
    if not 0 < share < 1 or not reason:
        raise AutograderError(
            f"partial_credit needs a share between 0 and 1, and a reason: {share}"
        )
    raise PartialCredit(float(share), reason)


def is_a(value: object, package: str, name: str) -> bool:
    """Test for a library's class, without importing the library or asking a stand-in."""
    return issubclass(type(value), getattr(sys.modules.get(package), name, ()))


def as_plain(value: Any) -> Any:
    """Return a tensor's or a sparse array's numbers as an array, and any other value as it is."""
    if is_a(value, "torch", "Tensor"):
        is_numpys = str(value.dtype) != "torch.bfloat16"
        return (value if is_numpys else value.float()).numpy(force=True)
    if type(value) in (list, tuple) and "torch" in sys.modules:
        return type(value)(map(as_plain, value))
    return value.toarray() if _is_small_sparse(value) else value


def kind_of(value: Any) -> str:
    """Describe a value's type for a student."""
    if value is None:
        return "None (is a `return` missing?)"
    if isinstance(value, Remote):
        return f"a {link_of(value).kind}"
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    if is_a(value, "torch", "Tensor"):
        return f"a tensor of shape {tuple(value.shape)}"
    if isinstance(value, tuple | list):
        return f"a {type(value).__name__} of length {len(value)}"
    return "a number" if isinstance(value, int | float | np.number) else f"a {type(value).__name__}"


def as_array(
    value: Any, shape: int | tuple[int, ...] | None = None, *, name: str = "The result"
) -> Array:
    """Return any array-like of real, finite numbers as floats, checking type, shape and values."""
    try:
        array = np.asarray(as_plain(value))
        if array.dtype.kind == "O" and not any(v is None or isinstance(v, str) for v in array.flat):
            array = array.astype(complex)
        array = np.real_if_close(array) if array.dtype.kind == "c" else array
    except ValueError, TypeError, ArithmeticError:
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
    is_array = isinstance(value, np.ndarray) or is_a(value, "torch", "Tensor")
    is_sequence = isinstance(value, tuple | list) or (is_array and value.ndim)
    if not is_sequence or len(value) != count:
        raise Mismatch(Stage.TYPE, f"{name} should be {count} values, but it is {kind_of(value)}.")
    return tuple(value)


def assert_feasible(violation: float, tolerance: float, constraint: str) -> None:
    """`violation` says how far the answer lies outside a constraint, which is named in words."""
    if not violation <= tolerance:
        raise Mismatch(
            Stage.INFEASIBLE,
            f"The result breaks {constraint} by {amount(violation)}, and "
            f"{amount(tolerance)} is allowed.",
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
    optimum = np.asarray(as_plain(best), float)
    with np.errstate(all="ignore"):
        target = objective(optimum)
        gap = sign * (objective(as_array(actual, optimum.shape)) - target) / (abs(target) or 1)
    if not (np.isfinite(gap) and gap <= allowed):
        how_far = f"{amount(100 * gap)}%" if gap < _FAR else "far"
        said = (
            f"Your result's objective is {how_far} {side}, and {amount(100 * allowed)}% is allowed."
        )
        raise Mismatch(Stage.WRONG, said)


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
