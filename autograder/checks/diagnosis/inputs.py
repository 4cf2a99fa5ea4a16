"""What a wrong answer's inputs show: an argument that it ignores, or a kind that it fails on."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from autograder.checks.diagnosis.calls import Call
from autograder.checks.diagnosis.relations import as_numbers

Function = Callable[..., Any]
_FEWEST_CALLS = 2
_KINDS: dict[str, Callable[[np.ndarray], object]] = {
    "is empty": lambda a: a.size == 0,
    "has more columns than rows": lambda a: a.ndim == 2 and a.shape[1] > a.shape[0],
    "has a repeated row": lambda a: a.ndim == 2 and len(np.unique(a, axis=0)) < len(a),
    "has a repeated column": lambda a: a.ndim == 2 and len(np.unique(a.T, axis=0)) < a.shape[1],
    "is not square": lambda a: a.ndim == 2 and a.shape[0] != a.shape[1],
    "has a missing value": lambda a: np.isnan(a).any(),
    "is 0": lambda a: a.ndim == 0 and a == 0,
    "is or holds a negative number": lambda a: (a < 0).any(),
}


def _differ(first: Any, second: Any, tolerance: float) -> bool:
    a, b = as_numbers(first), as_numbers(second)
    if a is None or b is None:
        raise ValueError("not numbers")
    scale = np.abs(b).max(initial=0)
    return a.shape != b.shape or not np.allclose(a, b, 0, tolerance * scale, equal_nan=True)


def _holds_integers(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "iu"


def integer_trouble(
    calls: Sequence[Call], parameters: Sequence[str], student: Function, tolerance: float
) -> Iterator[str]:
    """It tries the same numbers as floats, so that the dtype is known to be the cause."""
    failed = [call for call in calls if not call.passed]
    if not all(any(map(_holds_integers, call.args)) for call in failed):
        return
    call = failed[0]
    as_floats = [own.astype(float) if _holds_integers(own) else own for own in call.args]
    output = student(*as_floats, **call.kwargs)
    if _differ(output, call.output, tolerance) and not _differ(output, call.expected, tolerance):
        names = [
            f"`{n}`" for n, own in zip(parameters, call.args, strict=False) if _holds_integers(own)
        ]
        yield (
            f"It is right when {' and '.join(names)} hold{'s' if len(names) == 1 else ''} floats, "
            "and wrong for the same numbers as integers. An array that takes an argument's dtype "
            "drops the fractions that are stored in it."
        )


def ignored_argument(
    call: Call, parameters: Sequence[str], student: Function, reference: Function
) -> Iterator[str]:
    """It is ignored if two changes to it move the right answer, and not the student's."""
    if not np.any(as_numbers(call.output)):
        return  # Zeros may ignore everything.
    for position, name in enumerate(parameters[: len(call.args)]):
        changes = [
            [*call.args[:position], other, *call.args[position + 1 :]]
            for other in _others(call.args[position])
        ]
        if changes and all(
            not _differ(student(*args, **call.kwargs), call.output, 0)
            and _differ(reference(*args, **call.kwargs), call.expected, 1e-3)
            for args in changes
        ):
            yield f"Changing `{name}` made no difference to your result, and it should."


def _others(value: Any) -> list[Any]:
    """Return values that are likely to be valid wherever this one is."""
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        return [value + 1, value + 2]
    if isinstance(value, float):
        return [value / 2, value / 10]
    is_vector = isinstance(value, np.ndarray) and value.ndim == 1
    return [np.roll(value, 1), value[::-1].copy()] if is_vector else []


def kind_of_input(calls: Sequence[Call], parameters: Sequence[str]) -> Iterator[str]:
    passed = sum(call.passed for call in calls)
    if min(passed, len(calls) - passed) < _FEWEST_CALLS:
        return
    for position, name in enumerate(parameters[: min(len(call.args) for call in calls)]):
        arrays = [(as_numbers(call.args[position]), call.passed) for call in calls]
        for kind, has in _KINDS.items():
            if all(array is not None and bool(has(array)) != passed for array, passed in arrays):
                yield f"It failed each time that `{name}` {kind}, and passed every other time."
