"""Compares what two answers gave back, to tell whether they make the same mistake."""

import math
from collections.abc import Iterator
from dataclasses import astuple, is_dataclass
from typing import Any

import numpy as np

from autograder.checks.transcript import Transcript
from autograder.execution.host.remote import Remote

_MUCH_CLOSER = 0.03


def distance(first: Transcript, second: Transcript) -> float:
    """Return the largest relative difference. It is infinite where type or shape differ."""
    summarised = first.evidence and len(first.evidence) == len(second.evidence)
    try:
        a, b = (list(_leaves(t.evidence if summarised else t.outputs)) for t in (first, second))
        return max(map(_gap, a, b), default=0) if len(a) == len(b) else math.inf
    except (ValueError, TypeError, ArithmeticError):  # Such as a number too long to write out.
        return math.inf


def leeway(mistake: Transcript, reference: Transcript) -> float:
    """How near to a mistake an answer must come: far nearer than the reference does."""
    # A failed case stops early, so only as much of the reference counts as the mistake got to.
    reached = Transcript(
        reference.outputs[: len(mistake.outputs)], reference.evidence[: len(mistake.evidence)]
    )
    return _MUCH_CLOSER * min(distance(mistake, reached), 1)


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, Remote):
        yield "object"
    elif isinstance(value, str):
        yield value.strip().lower()
    elif isinstance(value, np.ndarray) and value.dtype.kind in "OU":
        yield from _leaves(value.tolist())
    elif isinstance(value, dict):
        yield from _leaves(sorted(value.items(), key=lambda item: repr(item[0])))
    elif isinstance(value, set | frozenset):
        yield from _leaves(sorted(value, key=repr))
    elif is_dataclass(value) and not isinstance(value, type):
        yield repr(astuple(value))
    elif isinstance(value, list | tuple):
        if value and all(isinstance(item, int | float | np.number) for item in value):
            yield np.array(value)
        else:
            for item in value:
                yield from _leaves(item)
    elif isinstance(value, int | float | np.generic) or hasattr(value, "__array__"):
        yield np.asarray(value)
    else:
        yield repr(value)


def _gap(a: Any, b: Any) -> float:
    if isinstance(a, str) or isinstance(b, str):
        return 0 if type(a) is type(b) and a == b else math.inf
    if a.shape != b.shape:
        return math.inf
    if not {a.dtype.kind, b.dtype.kind} <= set("biuf"):
        return 0 if repr(a.tolist()) == repr(b.tolist()) else math.inf
    a, b = a.astype(float), b.astype(float)
    if not (np.isfinite(a).all() and np.isfinite(b).all()):
        return 0 if np.array_equal(np.isfinite(a), np.isfinite(b)) else math.inf
    scale = max(np.abs(a).max(initial=0), np.abs(b).max(initial=0), 1e-3)
    return float(np.abs(a / scale - b / scale).max(initial=0))
