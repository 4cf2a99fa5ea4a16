"""The notebook under test, as a check sees it: `student.lasso(X, y, lam)`."""

import re
import zlib
from typing import Any, NoReturn
from weakref import WeakValueDictionary

from autograder.checks import pytest_internals
from autograder.checks.student_errors import student_error
from autograder.checks.transcript import Transcript, outline
from autograder.execution.host.failures import Stage, StudentFailure
from autograder.execution.host.remote import Remote, kind_of_remote, rename
from autograder.execution.host.session import Session
from autograder.execution.protocol.messages import Raised, Returned
from autograder.execution.protocol.values import BY_NAME, Handle
from autograder.model.results import Outcome
from autograder.model.settings import QuestionSettings
from autograder.text import suggest

_WATCH_SET_UP_SECONDS = 60
_SMALL_REPLY_BYTES = 1 << 16
_REBINDING = re.compile(r"\bglobal +((?:[\w, ]|\\\n)+)|\bglobals\(\)[\[.]")
"""Finds the names that a function may bind anew. An empty match stands for any name."""
__tracebackhide__ = True


class NotebookProxy:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.last_error: BaseException | None = None
        self._watched: tuple[int, tuple[str, ...]] = (0, ())
        """The process that was last told what is forbidden, and what that was."""
        self._text = "\n".join(source for _, source in session.program.script.cells)
        self._remotes: WeakValueDictionary[tuple[object, Handle], Remote] = WeakValueDictionary()
        self._functions: dict[tuple[int, str], Remote] = {}
        """By process and name, the functions that need not be asked for again."""
        self.begin("", QuestionSettings(call_seconds=session.limits.call_seconds), 0)

    def begin(self, question: str, settings: QuestionSettings, seed: int) -> None:
        """Start one case of a check."""
        self._question, self._settings, self._seed = question, settings, seed
        self.transcript = Transcript()

    def keep(self, record: list[Any], *values: Any) -> None:
        """Add to a transcript, but do not let a student's replies fill the grader's memory."""
        session = self.session
        has_room = session.received < (session.limits.memory_mb << 20) // 2
        whole = has_room or session.last_received < _SMALL_REPLY_BYTES
        record += values if whole else map(outline, values)

    def get(self, name: str) -> Any:
        self.transcript.uses.names.add(name)
        self._prepare()
        if (self.session.generation, name) in self._functions:
            return self._functions[self.session.generation, name]
        reply = self._request(name, "get", name)
        if isinstance(reply, Raised) and reply.kinds[:1] == ["KeyError"]:
            why = self._failed_definition(name) or suggest(name, self._names())
            message = f"`{name}` is not defined.{why}"
            self._fail(StudentFailure(Outcome.NOT_ANSWERED, message, Stage.NOT_DEFINED))
        value = self._value(name, reply)
        if not isinstance(value, Remote):
            self.keep(self.transcript.outputs, value)
        elif kind_of_remote(value) == "function" and not self._may_rebind(name):
            self._functions[self.session.generation, name] = value
        return value

    def _may_rebind(self, name: str) -> bool:
        return any(name in names or not names for names in _REBINDING.findall(self._text))

    def _failed_definition(self, name: str) -> str:
        defines = re.compile(rf"^(def +|class +)?{re.escape(name)} *(?(1)\b|=)", re.M)
        cells = {
            number for number, source in self.session.program.script.cells if defines.search(source)
        }
        note = next((note for note in self.session.notes if note.cell in cells), None)
        return f" Its cell, number {note.cell}, has an error on line {note.line}." if note else ""

    def _names(self) -> list[str]:
        reply = self._request("Your notebook", "names")
        names = reply.value if isinstance(reply, Returned) and type(reply.value) is list else []
        return [name for name in names[:2000] if type(name) is str and name[:60].isidentifier()]

    def whole_notebook(self, part: str) -> Any:
        self.transcript.uses.refusals |= self.session.progress.refusals
        return self._value("notebook", self._request("notebook", part))

    def act(self, label: str, action: str, operands: list[Any], kwargs: dict[str, Any]) -> Any:
        self._seed = zlib.crc32(b"next", self._seed)
        return self._act(label, action, operands, kwargs)

    def _act(self, label: str, action: str, operands: list[Any], kwargs: dict[str, Any]) -> Any:
        reply = self._request(label, "act", action, operands, kwargs, self._seed)
        if isinstance(reply, Raised):
            self.transcript.outputs.append(Raised(reply.kinds[:1], ""))
        value = self._value(label, reply, names_result=action == "getattr")
        self.keep(self.transcript.outputs, value)
        return value

    def _prepare(self) -> None:
        """Have a live process that knows what this question forbids."""
        self.session.start()
        watched = self.session.generation, self._settings.forbid or ()
        if watched != self._watched and (watched[1] or self._watched[1]):
            self.session.request("forbid", list(watched[1]), seconds=_WATCH_SET_UP_SECONDS)
            self._watched = watched

    def _request(self, label: str, operation: str, *arguments: Any) -> Returned | Raised:
        self._prepare()
        self.session.make_remote = self._remote
        seconds = self._settings.call_seconds or 0
        try:
            return self.session.request(
                operation, *arguments, seconds=seconds, account=self._question
            )
        except StudentFailure as fault:
            self.transcript.outputs.append(Raised([fault.outcome], ""))
            self._fail(StudentFailure(fault.outcome, f"`{label}` {fault.message}"))
        finally:
            self.transcript.uses.refusals |= self.session.take_refusals()

    def _fail(self, error: BaseException) -> NoReturn:
        self.last_error = error
        raise error from None

    def _remote(self, handle: Handle) -> Remote:
        """One object has one stand-in, so that `model.fit(X, y) is model` holds."""
        owner = id(self.session), 0 if handle.id == BY_NAME else self.session.generation
        return self._remotes.setdefault((owner, handle), Remote(handle, owner, self.act))

    def _value(self, label: str, reply: Returned | Raised, names_result: bool = True) -> Any:
        if isinstance(reply, Raised) and "ForbiddenCall" in reply.kinds:
            package = next((p for p in self._settings.forbid or () if p == reply.text), "a package")
            message = f"`{label}` calls {package}, which this question asks you not to use."
            raise Forbidden(Outcome.FAILED, message, Stage.NOT_DEFINED)
        if isinstance(reply, Raised) and "NotImplementedError" not in reply.kinds:
            self._fail(student_error(label, reply))
        if isinstance(reply, Raised) or _is_placeholder(reply.value):
            self._fail(
                StudentFailure(Outcome.NOT_ANSWERED, f"`{label}` is still a stub.", Stage.STUB)
            )
        if isinstance(reply.value, Remote) and names_result:
            rename(reply.value, label)
        return reply.value


class Forbidden(StudentFailure):
    """Costs the whole question, whichever check came across it."""


class Namespace:
    """The `student` and `reference` fixtures: each attribute is a name in the notebook."""

    def __init__(self, subject: NotebookProxy) -> None:
        self.__subject = subject

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or pytest_internals.is_probe(name):
            raise AttributeError(name)
        return self.__subject.get(name)


def _is_placeholder(value: object) -> bool:
    return value is ... or (type(value) is tuple and any(part is ... for part in value))
