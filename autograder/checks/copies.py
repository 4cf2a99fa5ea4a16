"""Keeps a check's copies in step with what they were read from.

`model.weights[0] = 1` changes a copy, so the change is written back before the next request. A
parameter of PyTorch's is also read again after each one.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from autograder.execution.host.remote import Remote, link_of
from autograder.execution.host.session import Session
from autograder.execution.protocol import libraries
from autograder.execution.protocol.values import Handle, digest_of

_MOST_WATCHED = 100
_CANNOT_CHANGE = (type(None), int, float, complex, str, bytes, Remote)
Ask = Callable[..., Any]
"""Performs an action on some operands, and leaves no trace in the transcript."""


@dataclass
class _Attribute:
    holder: Remote
    name: str
    copy: Any
    digest: bytes


class Copies:
    def __init__(self, session: Session, read: Ask, change: Ask) -> None:
        self._session, self._read, self._change = session, read, change
        self._attributes: dict[tuple[int, str], _Attribute] = {}

    def begin(self) -> None:
        self._attributes.clear()
        self._session.ties.recent.clear()

    def watch(self, holder: Remote, name: str, value: Any) -> Any:
        """Return the copy to hand out, which is the last one if nothing has changed since."""
        if issubclass(type(value), _CANNOT_CHANGE) or self._session.ties.of(value):
            return value
        key, digest = (id(holder), name), self._digest(value)
        known = self._attributes.pop(key, None)
        if not known or known.digest != digest:
            known = _Attribute(holder, name, value, digest)
        self._attributes[key] = known
        if len(self._attributes) > _MOST_WATCHED:
            del self._attributes[next(iter(self._attributes))]
        return known.copy

    def write_back(self) -> None:
        for key, attribute in list(self._attributes.items()):
            if (digest := self._digest(attribute.copy)) == attribute.digest:
                continue
            now = self._read("getattr", attribute.holder, attribute.name)
            if self._digest(now) == attribute.digest:
                self._change("overwrite", attribute.holder, attribute.name, attribute.copy)
                attribute.digest = digest
            else:  # The student's code has moved on, so this is only a record of the past.
                del self._attributes[key]
        if in_step := self._session.ties.in_step():
            tensors: Any = libraries.named("torch")
            moved = [(x, tie) for x, tie in in_step if not tensors.has_state(x, tie.agreed)]
            for leaf, tie in moved:
                tie.agreed = tensors.state_of(leaf)
            if moved:
                originals = [tie.original for _, tie in moved]
                self._change("set_states", originals, [tuple(tie.agreed) for _, tie in moved])

    def refresh(self) -> None:
        if in_step := self._session.ties.in_step():
            tensors: Any = libraries.named("torch")
            states = self._read("states", [tie.original for _, tie in in_step])
            for (leaf, tie), state in zip(in_step, states, strict=True):
                tensors.set_state(leaf, state)
                tie.agreed = tensors.state_of(leaf)

    def _digest(self, value: object) -> bytes:
        def identify(part: object) -> Handle:
            return link_of(part).handle if isinstance(part, Remote) else Handle(0, "")

        return digest_of(value, identify, self._session.ties)
