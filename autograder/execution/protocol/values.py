"""Turns values into trees of JSON scalars and back.

A tree is a scalar or a list that starts with a tag. An object that is not plain data stays where
it is, and crosses as a `Handle`. So does a collection inside itself, or one nested too deeply.
"""

import array
import math
import re
import sys
from collections import Counter, deque, namedtuple
from collections.abc import Callable, KeysView, Sequence, ValuesView
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any

from autograder.execution.protocol import tables

MAX_DEPTH = 64
BY_NAME = -1
"""The id of a handle that stands for a function of the notebook's, and holds its name."""
_DEEPEST_VALUE = 8
"""The levels that one value, such as a table, takes up in a tree."""
_MAX_COLLISIONS = 300
_MAX_ELEMENTS = 1 << 29
_PLAIN_DTYPE = re.compile(r"[<>|][biufcSUMm][1-9]\d{0,6}(\[\w{1,6}\])?")
_COLLECTIONS = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
_TAGS: dict[type, str] = {kind: tag for tag, kind in _COLLECTIONS.items()}
_AS_THEY_ARE = {type(None), bool, float, str}
_SCALARS = {*_AS_THEY_ARE, int}
_LIST_LIKE = (deque, array.array, KeysView, ValuesView)
_NESTING = (*_TAGS, dict, *_LIST_LIKE)
_FROM_TEXT: dict[str, Callable[[str], Any]] = {
    "int": lambda text: int(text, 16),
    "complex": complex,
    "decimal": Decimal,
    "datetime": datetime.fromisoformat,
    "date": date.fromisoformat,
}


@dataclass(frozen=True)
class Handle:
    id: int
    kind: str
    """The name of the object's type."""


class Encoder:
    def __init__(self, export: Callable[[object], Handle]) -> None:
        self._export = export
        self.blobs: list[bytes] = []
        self._enclosing: set[int] = set()
        self._met_since_cycle: dict[int, object] = {}

    def encode(self, value: Any) -> Any:
        kind = type(value)
        if kind in _AS_THEY_ARE:
            return value
        if kind is int:
            return value if value.bit_length() < 64 else ["int", hex(value)]
        too_deep = len(self._enclosing) >= MAX_DEPTH and isinstance(value, _NESTING)
        if not (too_deep or self._is_repeat(value)) and (parts := self._take_apart(value)):
            self._enclosing.add(id(value))
            tree = [part if type(part) in _AS_THEY_ARE else self.encode(part) for part in parts]
            self._enclosing.remove(id(value))
            return tree
        handle = value if kind is Handle else self._export(value)
        return ["handle", handle.id, handle.kind]

    def _is_repeat(self, value: object) -> bool:
        """In a graph with cycles, following every path would take exponential time."""
        met, in_cycle = self._met_since_cycle, id(value) in self._enclosing
        repeat = in_cycle or id(value) in met
        if in_cycle or (met and isinstance(value, list | dict)):
            met[id(value)] = value
        return repeat

    def _take_apart(self, value: Any) -> list[Any] | None:
        if tag := _TAGS.get(type(value)):
            return [tag, *value]
        np = sys.modules.get("numpy")
        if np and isinstance(value, np.ndarray):
            return None if _has_mask(value) else self._array(np.asarray(value))
        if np and isinstance(value, np.generic) and not isinstance(value, str):
            return ["scalar", np.asarray(value)]
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return ["record", " ".join(value._fields), *value]
        if isinstance(value, list | tuple | set | frozenset):
            tag = next(tag for tag, kind in _COLLECTIONS.items() if isinstance(value, kind))
            return [tag, *value]
        if isinstance(value, dict):
            return ["dict", *value, *value.values()]
        if isinstance(value, bytes | bytearray):
            self.blobs.append(bytes(value))
            return ["bytes", len(value)]
        if isinstance(value, range) and not value[10**6 :]:
            return ["tuple", *value]
        if isinstance(value, _LIST_LIKE):
            return ["list", *value]
        if parts := tables.take_apart(value) or _take_apart_scalar(value):
            return parts
        if (random := sys.modules.get("numpy.random")) and isinstance(value, random.Generator):
            state = value.bit_generator.state
            return ["generator", state] if state["bit_generator"] == "PCG64" else None
        if np and hasattr(type(value), "__array__") and not callable(value):
            return self._array(np.asarray(value))
        return None

    def _array(self, value: Any) -> list[Any] | None:
        if value.dtype.kind in "OT":
            return ["objects", list(value.shape), value.ravel().tolist()]
        if value.dtype.names:
            return None
        self.blobs.append(value.tobytes())
        return ["array", value.dtype.str, *value.shape]


def _has_mask(array: Any) -> bool:
    return hasattr(array, "mask") and bool(array.mask.any())


def _take_apart_scalar(value: Any) -> list[Any] | None:
    for base in (int, float):
        if isinstance(value, base):
            return ["plain", base(value)]
    match value:
        case str():
            return ["plain", str.__str__(value)]
        case complex():
            return ["complex", str(complex(value))]
        case Decimal():
            return ["decimal", str(value)]
        case Fraction():
            return ["fraction", value.numerator, value.denominator]
        case datetime():
            return ["datetime", value.isoformat()]
        case date():
            return ["date", value.isoformat()]
        case timedelta():
            return ["timedelta", value.days, value.seconds, value.microseconds]
        case slice():
            return ["slice", value.start, value.stop, value.step]
    return ["ellipsis"] if value is ... else None


class Decoder:
    """Rebuilds a value. A malformed tree raises some `Exception`, and has no other effect."""

    def __init__(self, blob: memoryview, resolve: Callable[[Handle], object]) -> None:
        self._blob = blob
        self._resolve = resolve

    def decode(self, tree: Any, depth: int = 0) -> Any:
        if type(tree) in _SCALARS:
            return tree
        if type(tree) is not list or depth > MAX_DEPTH + _DEEPEST_VALUE:
            raise ValueError("not a value")
        tag, *items = [t if type(t) in _SCALARS else self.decode(t, depth + 1) for t in tree]
        if tag in _COLLECTIONS:
            return _COLLECTIONS[tag](_hashable(items) if "set" in tag else items)
        return self._array(*items) if tag == "array" else self._put_together(tag, items)

    def _array(self, dtype: str, *shape: Any) -> Any:
        import numpy as np

        if not _PLAIN_DTYPE.fullmatch(dtype):
            raise ValueError("not a plain dtype")
        data = self._take(_size(shape) * np.dtype(dtype).itemsize)
        return np.frombuffer(data, dtype).reshape(shape).copy()

    def _put_together(self, tag: Any, items: list[Any]) -> Any:
        match tag, *items:
            case "handle", int(id), str(kind):
                return self._resolve(Handle(id, kind))
            case ("dict", *_):
                keys, values = items[: len(items) // 2], items[len(items) // 2 :]
                return dict(zip(_hashable(keys), values, strict=True))
            case "objects", list(shape), list(elements):
                import numpy as np

                _size(shape)
                return np.fromiter(elements, object).reshape(shape)
            case "scalar", value if getattr(type(value), "ndim", None) and value.ndim == 0:
                return value[()]
            case "record", str(text), *values if len(fields := text.split(None, 256)) <= 256:
                return record(fields, values)
            case "bytes", int(size):
                return bytes(self._take(size))
            case "plain", int() | float() | str() as value:
                return value
            case "fraction", int(top), int(bottom) if (abs(top) | abs(bottom)).bit_length() < 10**5:
                return Fraction(top, bottom)
            case "timedelta", int(days), int(seconds), int(microseconds):
                return timedelta(days, seconds, microseconds)
            case "slice", start, stop, step:
                return slice(start, stop, step)
            case ("ellipsis",):
                return ...
            case "generator", dict(state):
                return _generator(state)
            case _, str(text) if tag in _FROM_TEXT:
                return _FROM_TEXT[tag](text)
        return tables.put_together(tag, items)

    def _take(self, size: int) -> memoryview:
        # Each byte is handed out once, so a small message cannot decode to a huge value.
        if not 0 <= size <= len(self._blob):
            raise ValueError("missing bytes")
        taken, self._blob = self._blob[:size], self._blob[size:]
        return taken


def record(fields: Sequence[str], values: Sequence[Any]) -> Any:
    # namedtuple builds code from the fields, after replacing any that is not a name.
    return namedtuple("Record", fields, rename=True)._make(values)  # type: ignore[attr-defined]


def _hashable(keys: list[Any]) -> list[Any]:
    """Refuse keys chosen to collide, which would take quadratic time to store."""
    if len(keys) > _MAX_COLLISIONS and max(Counter(map(hash, keys)).values()) > _MAX_COLLISIONS:
        raise ValueError("colliding keys")
    return keys


def _size(shape: Sequence[Any]) -> int:
    if len(shape) > 32 or not all(type(n) is int and n >= 0 for n in shape):
        raise ValueError("bad shape")
    if math.prod(n or 1 for n in shape) > _MAX_ELEMENTS:
        raise ValueError("shape too large")
    return int(math.prod(shape))


def _generator(state: dict[str, Any]) -> Any:
    import numpy as np

    # Only PCG64: other generators keep an array position in their state, and do not check it.
    bits = np.random.PCG64(0)
    bits.state = state  # type: ignore[assignment]
    return np.random.Generator(bits)
