"""The reference, as a check sees it. Each submission meets it in its first state.

Its process starts only when a request cannot be answered from the memo.
"""

from typing import Any

from autograder.checks.memo import Memo, key_of
from autograder.checks.notebook_proxy import NotebookProxy, wants_gradients
from autograder.errors import AutograderError
from autograder.execution.host.remote import Link, Remote, link_of
from autograder.execution.host.session import Session
from autograder.execution.protocol.messages import Returned
from autograder.execution.protocol.values import BY_NAME, Handle

__tracebackhide__ = True


class Reference(NotebookProxy):
    def __init__(self, session: Session, memo: Memo) -> None:
        super().__init__(session)
        self._memo = memo
        self._in_first_state = True
        """Until a call really runs. On a student's values, it may do more than in the trial."""

    def get(self, name: str) -> Any:
        self._copies.write_back()
        key = key_of("get", name, self._question)
        assert key
        if name not in self._memo.functions:
            if self._memo.knows(key, in_first_state=self._in_first_state):
                return self._memo.recall(key)
            value = super().get(name)
            is_function = isinstance(value, Remote) and link_of(value).kind == "function"
            if not (self._memo.filling and is_function and not self._may_rebind(name)):
                self._memo.keep(key, value, from_state=True)
                return value
            self._memo.functions.add(name)
        return self._stand_ins.make(Handle(BY_NAME, name))

    def bind(self, name: str, *value: Any) -> None:
        self._stop_remembering()
        super().bind(name, *value)

    def change(self, action: str, *operands: Any) -> None:
        self._stop_remembering()
        super().change(action, *operands)

    def _stop_remembering(self) -> None:
        """What a check changes by hand could alter any answer."""
        self._memo.note_change()
        self._memo = Memo()

    def _act(self, link: Link, action: str, operands: list[Any], kwargs: dict[str, Any]) -> Any:
        key = None
        if (
            link.handle.id == BY_NAME
            and action in ("call", "observe")
            and not self.loans.is_lending
        ):
            call = action, operands[1:], kwargs, self._seed, wants_gradients()
            key = key_of(link.handle.kind, *call)
        if key and self._memo.knows(key, in_first_state=self._in_first_state):
            return self._memo.recall(key)
        if not self._memo.filling:
            self._in_first_state = False
            return super()._act(link, action, operands, kwargs)
        self._prepare()
        objects = [value for value in (*operands, *kwargs.values()) if isinstance(value, Remote)]
        before, reads_state = self._summarise(objects)
        try:
            value = super()._act(link, action, operands, kwargs)
        finally:
            is_unchanged = before is not None and self._summarise(objects)[0] == before
            if not is_unchanged:
                self._memo.note_change()
        if key and is_unchanged and value is not None:  # With no result, it was run for an effect.
            self._memo.keep(key, value, from_state=reads_state)
        return value

    def _summarise(self, objects: list[Remote]) -> tuple[str | None, bool]:
        seconds = self.session.limits.cell_seconds
        reply = self.session.request("summarise", objects, seconds=seconds)
        summary: tuple[str | None, bool] = (None, True)
        return reply.value if isinstance(reply, Returned) else summary

    def keep(self, record: list[Any], *values: Any) -> None:
        """Nothing is ever compared with this side's transcript."""

    def _prepare(self) -> None:
        """Nothing is forbidden here: the master has passed the checks as a student."""
        if not self.session.alive:
            self.session.start()
            if failures := self.session.progress.failures:
                raise AutograderError(f"The reference failed to start again. {failures[0].text}")
