"""Which refusals each of a notebook's names depends on, as its process has worked out."""

from collections.abc import Iterable

import msgspec

from autograder.execution.protocol.script import ANY_UNBOUND_NAME
from autograder.model.causes import Cause, from_data


class RefusalsByName:
    """A forged answer can only send its own submission for review, or keep it from there."""

    def __init__(self, reply: object) -> None:
        try:
            self._table = msgspec.convert(reply, dict[str, list[tuple[str, str, str]]])
        except msgspec.ValidationError:
            self._table = {}

    def of(self, names: Iterable[str]) -> set[Cause]:
        unbound = self._table.get(ANY_UNBOUND_NAME, [])
        return from_data(sorted({row for name in names for row in self._table.get(name, unbound)}))
