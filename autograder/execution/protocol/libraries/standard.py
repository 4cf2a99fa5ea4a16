"""The standard library's values, apart from the built-in ones that every message is made of."""

import array
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any

from autograder.execution.protocol.crossing import Crossing
from autograder.execution.protocol.frames import without_collisions

_FROM_TEXT: dict[str, Callable[[str], Any]] = {
    "complex": complex,
    "decimal": Decimal,
    "datetime": datetime.fromisoformat,
    "date": date.fromisoformat,
    "time": time.fromisoformat,
}
_FACTORIES = {kind.__name__: kind for kind in (dict, float, int, list, set, str)}
_KEYS: Any = type({}.keys())
_VALUES: Any = type({}.values())
_ITEMS: Any = type({}.items())
_LONGEST_RANGE = 10**6


def take_apart(value: Any, crossing: Crossing) -> list[Any] | None:
    match value:
        case complex() if type(value) is complex:
            return ["complex", str(value)]
        case Decimal():
            return ["decimal", str(value)]
        case Fraction():
            return ["fraction", value.numerator, value.denominator]
        case datetime() | date() | time() if type(value).__module__ == "datetime":
            return [type(value).__name__, value.isoformat()]
        case timedelta() if type(value) is timedelta:
            return ["timedelta", value.days, value.seconds, value.microseconds]
        case slice():
            return ["slice", value.start, value.stop, value.step]
        case range() if not value[_LONGEST_RANGE:]:
            # A byte for each item, so that a small message cannot unfold into a huge value.
            return ["range", value.start, value.step, bytes(len(value))]
        case bytearray():
            return ["bytearray", bytes(value)]
        case array.array():
            return ["array", value.typecode, value.tobytes()]
        case deque():
            return ["deque", list(value), value.maxlen]
        case Counter():
            return ["counter", dict(value)]
        case OrderedDict():
            return ["ordered", dict(value)]
        case defaultdict(default_factory=factory):
            name = next((name for name, kind in _FACTORIES.items() if kind is factory), "")
            return ["default", dict(value), name or factory]
        case _KEYS():
            return ["keys", list(value)]
        case _VALUES():
            return ["values", list(value)]
        case _ITEMS():
            return ["items", dict(value)]
    return ["ellipsis"] if value is ... else None


def put_together(parts: list[Any], crossing: Crossing) -> Any:
    match parts:
        case str(kind), str(text) if kind in _FROM_TEXT:
            return _FROM_TEXT[kind](text)
        case "fraction", int(top), int(bottom) if (abs(top) | abs(bottom)).bit_length() < 10**5:
            return Fraction(top, bottom)
        case "timedelta", int(days), int(seconds), int(microseconds):
            return timedelta(days, seconds, microseconds)
        case "slice", start, stop, step:
            return slice(start, stop, step)
        case "range", int(start), int(step), bytes(ballast) if abs(start) + abs(step) < 2**128:
            return range(start, start + step * len(ballast), step)
        case "bytearray", bytes(data):
            return bytearray(data)
        case "array", str(code), bytes(data):
            return array.array(code, data)
        case "deque", list(items), int() | None as most:
            return deque(items, most)
        case "counter", dict(items):
            return Counter(items)
        case "ordered", dict(items):
            return OrderedDict(items)
        case "default", dict(items), factory:
            return defaultdict(_FACTORIES[factory] if type(factory) is str else factory, items)
        case "keys", list(keys):
            return dict.fromkeys(without_collisions(keys)).keys()
        case "values", list(values):
            return dict(enumerate(values)).values()
        case "items", dict(items):
            return items.items()
        case ("ellipsis",):
            return ...
    raise ValueError("unknown value")
