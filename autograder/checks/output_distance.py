"""Compares what two answers gave back, to tell whether they make the same mistake."""

import math
from collections.abc import Iterator
from dataclasses import astuple, is_dataclass
from typing import Any

import numpy as np

from autograder.checks import labels
from autograder.checks.assertions import as_plain
from autograder.checks.transcript import Transcript
from autograder.execution.host.remote import Remote

_MUCH_CLOSER = 0.03
_ANOTHER_ORDER = 1e-7
"""Enough to tell a mistake by, but too little to count as a mutant's changed output."""


class _Order(list[int]):
    """The order in which a table's rows came."""


def distance(first: Transcript, second: Transcript) -> float:
    """Return the largest relative difference. It is infinite where type or shape differ."""
    summarised = first.evidence and len(first.evidence) == len(second.evidence)
    try:
        a, b = (list(_leaves(t.evidence if summarised else t.outputs)) for t in (first, second))
        return max(map(_gap, a, b, strict=True), default=0) if len(a) == len(b) else math.inf
    except ValueError, TypeError, ArithmeticError:  # Such as a number too long to write out.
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
    elif labels.is_labelled(value):
        yield from _table_leaves(value.to_frame("") if value.ndim == 1 else value)
    elif labels.is_missing(value) and value is not None:
        yield np.array(np.nan)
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
        yield np.asarray(as_plain(value))
    else:
        yield repr(value)


def _table_leaves(table: Any) -> Iterator[Any]:
    rows, columns = ([*map(str, labels.keys(axis))] for axis in table.axes)
    order = sorted(range(len(rows)), key=rows.__getitem__)
    yield from (_Order(order), repr(sorted(rows)), repr(sorted(columns)))
    for position in sorted(range(len(columns)), key=columns.__getitem__):
        column = labels.values(table.iloc[order, position])
        yield column if column.dtype.kind in "biuf" else repr([*map(labels.key, column)])


def _gap(a: Any, b: Any) -> float:
    if isinstance(a, _Order) or isinstance(b, _Order):
        return math.inf if type(a) is not type(b) else 0 if a == b else _ANOTHER_ORDER
    if isinstance(a, str) or isinstance(b, str):
        return 0 if type(a) is type(b) and a == b else math.inf
    if a.shape != b.shape:
        return math.inf
    if not {a.dtype.kind, b.dtype.kind} <= set("biuf"):
        return 0 if repr(a.tolist()) == repr(b.tolist()) else math.inf
    a, b = a.astype(float), b.astype(float)
    if not np.array_equal(is_finite := np.isfinite(a), np.isfinite(b)):
        return math.inf
    a, b = a[is_finite], b[is_finite]
    scale = max(np.abs(a).max(initial=0), np.abs(b).max(initial=0), 1e-3)
    return float(np.abs(a / scale - b / scale).max(initial=0))
