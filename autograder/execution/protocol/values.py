"""Turns values into trees of JSON scalars and back.

A tree is a scalar or a list that starts with a tag, which for a library's value is the library's
name. An object that is not plain data stays where it is, and crosses as a `Handle`. So does a
collection inside itself, or one nested too deeply.
"""

import contextlib
import hashlib
import sys
from collections import deque, namedtuple
from collections.abc import Callable, MappingView, Sequence
from dataclasses import dataclass
from typing import Any

from autograder.execution.protocol import libraries
from autograder.execution.protocol.crossing import Crossing, Ties
from autograder.execution.protocol.frames import PLAIN_DTYPE, size_of, without_collisions

MAX_DEPTH = 64
BY_NAME = -1
"""The id of a handle that stands for a function of the notebook's, and holds its name."""
CALLBACK = "<callback>"
"""The kind of a handle that stands for one of the grader's functions."""
ORIGINAL = "<original>"
"""The kind of a handle that ties a tensor's copy to the tensor."""
_DEEPEST_VALUE = 8
"""The levels that one value, such as a table, takes up in a tree."""
_COLLECTIONS = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
_TAGS: dict[type, str] = {kind: tag for tag, kind in _COLLECTIONS.items()}
_AS_THEY_ARE = {type(None), bool, float, str}
_SCALARS = {*_AS_THEY_ARE, int}
_NESTING = (*_TAGS, dict, deque, MappingView)


@dataclass(frozen=True)
class Handle:
    id: int
    kind: str
    """The name of the object's type."""
    traits: str = ""
    """That type's special methods and its bases from libraries, with spaces between."""


class Opaque:
    """Stands for something at the other end, so it is never taken apart, whatever it claims."""

    __slots__ = ()


class Encoder:
    def __init__(self, export: Callable[[object], Handle | None], crossing: Crossing) -> None:
        """`export` returns None for an object that is to be sent whole, as a parcel."""
        self._export, self._crossing = export, crossing
        self.blobs: list[bytes] = []
        self.parcels: list[object] = []
        self._enclosing: set[int] = set()
        self._met_since_cycle: dict[int, object] = {}

    def encode(self, value: Any) -> Any:
        kind = type(value)
        if kind in _AS_THEY_ARE:
            return value
        if kind is int:
            return value if value.bit_length() < 64 else ["int", hex(value)]
        too_deep = len(self._enclosing) >= MAX_DEPTH and isinstance(value, _NESTING)
        stays = too_deep or kind is Handle or isinstance(value, Opaque) or self._is_repeat(value)
        if not stays and (parts := self._take_apart(value)):
            self._enclosing.add(id(value))
            tree = [part if type(part) in _AS_THEY_ARE else self.encode(part) for part in parts]
            self._enclosing.remove(id(value))
            return tree
        if handle := value if kind is Handle else self._export(value):
            return ["handle", handle.id, handle.kind, handle.traits]
        self.parcels.append(value)
        return ["parcel", len(self.parcels) - 1]

    def _is_repeat(self, value: object) -> bool:
        """In a graph with cycles, following every path would take exponential time."""
        met, in_cycle = self._met_since_cycle, id(value) in self._enclosing
        repeat = in_cycle or id(value) in met
        if in_cycle or (met and isinstance(value, list | dict)):
            met[id(value)] = value
        return repeat

    def _take_apart(self, value: Any) -> list[Any] | None:
        kind = type(value)
        if tag := _TAGS.get(kind):
            return [tag, *value]
        if kind is dict:
            return ["dict", *value, *value.values()]
        if kind is bytes:
            self.blobs.append(value)
            return ["bytes", len(value)]
        is_array = kind is getattr(sys.modules.get("numpy"), "ndarray", None)
        if is_array and PLAIN_DTYPE.fullmatch(value.dtype.str):
            self.blobs.append(value.tobytes())
            return ["array", value.dtype.str, *value.shape]
        for package in libraries.in_use():
            if package not in self._crossing.unreadable:
                with contextlib.suppress(Exception):  # It then stays behind, and nobody is blamed.
                    if parts := libraries.named(package).take_apart(value, self._crossing):
                        return [package, *parts]
        return _as_built_in(value)


def _as_built_in(value: Any) -> list[Any] | None:
    """A class of the notebook's own cannot cross, but the data that it extends can."""
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return ["record", " ".join(value._fields), *value]
    if isinstance(value, str):
        return ["plain", str.__str__(value)]
    bases = (int, float, bytes, dict, *_TAGS)
    return next((["plain", base(value)] for base in bases if isinstance(value, base)), None)


class Decoder:
    """Rebuilds a value. A malformed tree raises some `Exception`, and has no other effect."""

    def __init__(
        self,
        blob: memoryview,
        resolve: Callable[[Handle], object],
        crossing: Crossing,
        parcels: Sequence[object] = (),
    ) -> None:
        self._blob, self._resolve, self._crossing, self._parcels = blob, resolve, crossing, parcels

    def decode(self, tree: Any, depth: int = 0) -> Any:
        if type(tree) in _SCALARS:
            return tree
        if type(tree) is not list or depth > MAX_DEPTH + _DEEPEST_VALUE:
            raise ValueError("not a value")
        tag, *items = [t if type(t) in _SCALARS else self.decode(t, depth + 1) for t in tree]
        if tag in _COLLECTIONS:
            return _COLLECTIONS[tag](without_collisions(items) if "set" in tag else items)
        return self._array(*items) if tag == "array" else self._put_together(tag, items)

    def _array(self, dtype: str, *shape: Any) -> Any:
        import numpy as np

        if not PLAIN_DTYPE.fullmatch(dtype):
            raise ValueError("not a plain dtype")
        data = self._take(size_of(shape) * np.dtype(dtype).itemsize)
        return np.frombuffer(data, dtype).reshape(shape).copy()

    def _put_together(self, tag: Any, items: list[Any]) -> Any:
        match tag, *items:
            case "handle", int(id), str(kind), str(traits):
                return self._resolve(Handle(id, kind, traits))
            case ("dict", *_):
                keys, values = items[: len(items) // 2], items[len(items) // 2 :]
                return dict(zip(without_collisions(keys), values, strict=True))
            case "record", str(text), *values if len(fields := text.split(None, 256)) <= 256:
                return record(fields, values)
            case "bytes", int(size):
                return bytes(self._take(size))
            case "int", str(text):
                return int(text, 16)
            case "plain", value:
                return value
            case "parcel", int(position):
                return self._parcels[position]
        return libraries.named(tag).put_together(items, self._crossing)

    def _take(self, size: int) -> memoryview:
        # Each byte is handed out once, so a small message cannot decode to a huge value.
        if not 0 <= size <= len(self._blob):
            raise ValueError("missing bytes")
        taken, self._blob = self._blob[:size], self._blob[size:]
        return taken


def record(fields: Sequence[str], values: Sequence[Any]) -> Any:
    # namedtuple builds code from the fields, after replacing any that is not a name.
    return namedtuple("Record", fields, rename=True)._make(values)  # type: ignore[attr-defined]


def digest_of(value: object, export: Callable[[object], Handle], ties: Ties | None = None) -> bytes:
    """Sum up a value as the other end would get it."""
    encoder = Encoder(export, Crossing(is_argument=True, ties=ties or Ties()))
    digest = hashlib.sha256(repr(encoder.encode(value)).encode())
    for blob in encoder.blobs:
        digest.update(blob)
    return digest.digest()
