"""Where in the checks the reference gave an object, and where it gave plain data.

A stand-in passes `==` on to its object. So where a check expects data, an object that claims to
equal everything would pass it. The trial run shows which places those are.
"""

import functools
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType
from typing import Any

from autograder.execution.host.remote import Remote
from autograder.execution.protocol.values import Handle, digest_of

_PACKAGE = str(Path(__file__).parents[1])
_MOST_PARTS = 8
"""In a larger collection, the parts are taken to be alike."""
Place = tuple[Any, ...]
Route = tuple[Any, ...]
"""The keys that lead from a result to a part of it. An ellipsis stands for any key."""


@dataclass
class Expectations:
    _routes: dict[tuple[Place, str], set[Route]] = field(default_factory=dict)
    """To the reference's objects, by the place in the code and the name that was used there."""

    def note(self, place: Place, name: str, value: Any, *, had_objects: bool) -> None:
        routes = set(_routes_to_objects(value)) if had_objects else set()
        if had_objects and not routes:
            routes = {("passed to a callback",)}
        for key in ((place, name), (place, "")):
            self._routes.setdefault(key, set()).update(routes)

    def routes(self, place: Place, name: str) -> set[Route] | None:
        """None means that the trial never came here."""
        return self._routes.get((place, name), self._routes.get((place, "")))


def screened(value: Any, routes: set[Route], distrust: Callable[[Any], Any]) -> Any:
    """Apply `distrust` to each object in a result that none of the routes leads to."""
    if not (parts := _parts_of(value)):
        return distrust(value) if () not in routes and holds_objects(value) else value
    kept = {
        key: screened(part, {r[1:] for r in routes if r and r[0] in (key, ...)}, distrust)
        for key, part in parts.items()
    }
    if all(kept[key] is part for key, part in parts.items()):
        return value
    if isinstance(value, dict):
        return kept
    return value._make(kept.values()) if hasattr(value, "_make") else type(value)(kept.values())


def _routes_to_objects(value: Any) -> Iterator[Route]:
    parts = _parts_of(value)
    # An iterator may stand in for a list that holds only objects.
    if all(isinstance(part, Remote) for part in parts.values()) and holds_objects(value):
        yield ()
    for key, part in parts.items():
        step = key if len(parts) <= _MOST_PARTS and type(key) in (int, str) else ...
        yield from ((step, *route) for route in _routes_to_objects(part))


def _parts_of(value: Any) -> dict[Any, Any]:
    if issubclass(type(value), dict):
        return {} if holds_objects(list(value)) else dict(value)
    return dict(enumerate(value)) if issubclass(type(value), tuple | list) else {}


def holds_objects(value: object) -> bool:
    if isinstance(value, Remote) or type(value) in (int, float, str):
        return isinstance(value, Remote)
    found: list[bool] = []

    def note(part: object) -> Handle:
        found.append(isinstance(part, Remote))
        return Handle(0, "")

    digest_of(value, note)
    return any(found)


def current_place() -> Place:
    """Return the expression, outside this package, that is being evaluated."""
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
    return frame.f_code.co_filename, _positions(frame.f_code)[frame.f_lasti // 2]


@functools.lru_cache(maxsize=1000)
def _positions(code: CodeType) -> list[Any]:
    return list(code.co_positions())
