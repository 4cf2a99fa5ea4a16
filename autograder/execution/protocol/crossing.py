"""What a library may need to know about the message that its value is in."""

import weakref
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Tie:
    """A copy that remembers its original, at the other end of the channel."""

    copy: "weakref.ref[Any]"
    original: Any
    """A stand-in or a callback."""
    agreed: Any = None
    """For a copy that is kept in step, the state that both ends last had."""


class Ties:
    def __init__(self) -> None:
        self._by_copy: dict[int, Tie] = {}
        self.recent: list[object] = []
        """Copies that are kept alive, since a change to one has yet to reach its original."""

    def add(self, copy: object, original: object, agreed: object = None) -> None:
        key = id(copy)
        reference = weakref.ref(copy, lambda _: self._by_copy.pop(key, None))
        self._by_copy[key] = Tie(reference, original, agreed)

    def of(self, copy: object) -> Tie | None:
        return self._by_copy.get(id(copy))

    def in_step(self) -> list[tuple[Any, Tie]]:
        pairs = [(tie.copy(), tie) for tie in list(self._by_copy.values())]
        return [(copy, tie) for copy, tie in pairs if copy is not None and tie.agreed is not None]


@dataclass
class Crossing:
    is_argument: bool = False
    """It is passed to a call, and not returned from one."""
    is_from_student: bool = False
    ties: Ties = field(default_factory=Ties)
    unreadable: Collection[str] = ()
    """Libraries that the other end lacks, whose values therefore stay where they are."""
