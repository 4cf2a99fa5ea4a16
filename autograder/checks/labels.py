"""Matches up the rows of tables. It needs pandas only where it is given pandas's values."""

import datetime
import sys
from collections import defaultdict, deque
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from autograder.checks.assertions import is_a
from autograder.execution.host.remote import Remote
from autograder.text import clip

_MISSING = "<missing>"


def is_labelled(value: object) -> bool:
    return is_a(value, "pandas", "Series") or is_a(value, "pandas", "DataFrame")


def is_column(value: object) -> bool:
    kinds = (("pandas", "Series"), ("pandas", "Index"), ("pandas.api.extensions", "ExtensionArray"))
    return any(is_a(value, *kind) for kind in kinds)


def is_period(value: object) -> bool:
    return is_a(value, "pandas", "Period")


def is_missing(value: Any) -> bool:
    if isinstance(value, float | np.floating | np.datetime64 | np.timedelta64):
        return bool(value != value)
    pd = sys.modules.get("pandas")
    return value is None or bool(pd and (value is pd.NA or value is pd.NaT))


def values(value: Any) -> Any:
    """Return an array, of numbers wherever they are numbers. What is ragged becomes one object."""
    if is_column(value) and value.dtype.kind in "biuf" and not isinstance(value.dtype, np.dtype):
        return value.to_numpy(float, na_value=np.nan)
    try:
        array = np.asarray(value)
        # NumPy would turn every number in a list with some text into text too.
        return np.asarray(value, object) if array.dtype.kind == "U" else array
    except ValueError:
        whole = np.empty((), object)
        whole[()] = value
        return whole


def key(label: Any, digits: int = 12) -> Hashable:
    """Make equal the spellings of one label, such as a date and its midnight."""
    if type(label) in (str, int):
        return label  # type: ignore[no-any-return]
    if isinstance(label, Remote):
        return "an object"
    if is_missing(label):
        return _MISSING
    match label:
        case tuple() | list():
            return tuple(key(part, digits) for part in label)
        case float() | np.floating():
            return float(f"{label:.{digits}g}") if label % 1 else float(label)
        case np.datetime64() | np.timedelta64():
            return key(label.astype(f"{label.dtype.kind}8[us]").item())
        case datetime.datetime() if not label.tzinfo and label.time() == datetime.time():
            return label.date()
        case np.generic():
            return key(label.item())
    return label if isinstance(label, Hashable) else repr(label)


def keys(index: Any) -> list[Hashable]:
    return [key(label) for label in index.tolist()]


def shown(label: Any) -> str:
    return f"`{clip(str(key(label)), 40)}`"


def positions(have: Sequence[Hashable], wanted: Sequence[Hashable]) -> list[int]:
    """Say where each wanted label is. Both sides hold the same labels."""
    if have == wanted:
        return list(range(len(have)))
    places: dict[Hashable, deque[int]] = defaultdict(deque)
    for position, label in enumerate(have):
        places[label].append(position)
    return [places[label].popleft() for label in wanted]


def row_keys(index: Sequence[Hashable], columns: list[Any]) -> list[tuple[Any, ...]]:
    """Return what sorts rows by label and then by content, whatever the last digits."""

    def sortable(value: Any) -> tuple[bool, Any]:
        plain = key(value, digits=6)
        return (True, plain) if isinstance(plain, int | float) else (False, str(plain))

    return list(zip(*([*map(sortable, column)] for column in (index, *columns)), strict=True))


def pair_off(have: list[Any], wanted: list[Any]) -> list[int]:
    """Say which row goes with each wanted one: an equal row, or else the next in order."""
    places: dict[Any, deque[int]] = defaultdict(deque)
    for position, row in enumerate(have):
        places[row].append(position)
    order = [places[row].popleft() if places[row] else -1 for row in wanted]
    spare = sorted((place for left in places.values() for place in left), key=have.__getitem__)
    lacking = sorted((n for n, place in enumerate(order) if place < 0), key=wanted.__getitem__)
    for position, place in zip(lacking, spare, strict=True):
        order[position] = place
    return order
