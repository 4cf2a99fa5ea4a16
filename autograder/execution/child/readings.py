"""Keeps variables as they stood at a question, where later cells go on to change them."""

import ast
import io
import pickle
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any

_MOST_BYTES = 256 << 20
"""For all copies together, which count towards the student's memory."""
_definitions: dict[int, object] = {}


def _definition(key: int) -> object:
    return _definitions[key]


class _Copier(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Code is kept as it is, since a lambda has no name and a class may be defined again."""
        if value is _definition or not isinstance(value, FunctionType | ModuleType | type):
            return NotImplemented
        if isinstance(value, type) and value.__module__ != "__main__":
            return NotImplemented
        _definitions[id(value)] = value
        return _definition, (id(value),)


class _Limited(io.BytesIO):
    def __init__(self, room: int) -> None:
        self._room = room

    def write(self, data: Any) -> int:
        if self.tell() + memoryview(data).nbytes > self._room:
            raise OverflowError
        return super().write(data)


@dataclass
class _Kept:
    pickled: bytes | None
    value: Any = None
    """The object itself if it could not be copied, which still outlasts its name's next use."""


class Readings:
    def __init__(self, names: dict[str, Any]) -> None:
        self._names = names
        self._kept: dict[tuple[str, str], _Kept] = {}
        self._copies: dict[bytes, bytes] = {}
        """One of each, however many questions find a value unchanged."""

    def take(self, question: str, names: list[str]) -> None:
        for name in names:
            value = self._names.get(name, _definition)
            if isinstance(value, FunctionType | ModuleType | type):  # Its last definition counts.
                self._kept.pop((question, name), None)
            elif (pickled := self._pickled(value)) and self._has_room_for(pickled):
                self._kept[question, name] = _Kept(self._copies.setdefault(pickled, pickled))
            else:
                self._kept[question, name] = _Kept(None, value)

    def _has_room_for(self, pickled: bytes) -> bool:
        return pickled in self._copies or sum(map(len, [pickled, *self._copies])) <= _MOST_BYTES

    def drop_unchanged(self) -> None:
        self._copies.clear()
        for name in {name for _, name in self._kept} & self._names.keys():
            last = self._names[name]
            pickled = self._pickled(last)
            for key, kept in list(self._kept.items()):
                is_same = kept.pickled == pickled if kept.pickled else kept.value is last
                if key[1] == name and is_same:
                    del self._kept[key]

    def _pickled(self, value: object) -> bytes | None:
        buffer = _Limited(_MOST_BYTES)
        try:
            _Copier(buffer, pickle.HIGHEST_PROTOCOL).dump(value)
        except Exception:
            return None
        return buffer.getvalue()

    def differing(self) -> list[tuple[str, str]]:
        return list(self._kept)

    def value(self, question: str, name: str) -> Any:
        kept = self._kept[question, name]
        if kept.pickled:
            kept.value, kept.pickled = pickle.loads(kept.pickled), None
        return kept.value


def calls_check(statement: ast.stmt, question: str) -> bool:
    for node in ast.walk(statement):
        match node:
            case ast.Call(ast.Attribute(attr="check"), [ast.Constant(name), *_]) if (
                name == question
            ):
                return True
    return False
