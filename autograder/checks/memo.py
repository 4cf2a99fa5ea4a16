"""The reference's answers from its trial run, kept for the whole class where that is sound."""

import copy
from dataclasses import dataclass, field
from typing import Any, NoReturn

from autograder.checks.expectations import Expectations
from autograder.execution.protocol.values import digest_of


class _NotData(Exception):
    pass


def _refuse(value: object) -> NoReturn:
    raise _NotData


def key_of(*request: Any) -> bytes | None:
    """Digest a request as the reference would get it. One with an object or a callback has none,
    since it may have effects that its result does not show."""
    try:
        return digest_of(request, _refuse)
    except _NotData:
        return None


@dataclass
class Memo:
    """It fills only in the trial run, so no student can change it or make it grow."""

    filling: bool = False
    functions: set[str] = field(default_factory=set)
    """The names that the reference binds to functions."""
    expectations: Expectations = field(default_factory=Expectations)
    earlier_readings: set[tuple[str, str]] = field(default_factory=set)
    """Each question and name whose value there is not its last."""
    _values: dict[bytes, Any] = field(default_factory=dict)
    _from_state: set[bytes] = field(default_factory=set)
    _state_changed: bool = False

    def knows(self, key: bytes, *, in_first_state: bool) -> bool:
        is_usable = in_first_state or key not in self._from_state
        return not self.filling and key in self._values and is_usable

    def recall(self, key: bytes) -> Any:
        return copy.deepcopy(self._values[key])

    def keep(self, key: bytes, value: Any, *, from_state: bool) -> None:
        """`from_state` says that the value may depend on the notebook's variables."""
        if self.filling and key_of(value):
            self._values[key] = copy.deepcopy(value)
            self._from_state.update([key] if from_state else [])

    def note_change(self) -> None:
        self._state_changed = True

    def finish(self) -> None:
        """If any call changed the reference, what is read from it depends on the calls before."""
        self.filling = False
        for key in self._from_state if self._state_changed else ():
            del self._values[key]
