"""The notebook under test, as a check sees it: `student.lasso(X, y, lam)`."""

import contextlib
import math
import re
import sys
import zlib
from functools import partial
from typing import Any, NoReturn

from autograder.checks.copies import Copies
from autograder.checks.expectations import Expectations
from autograder.checks.loans import Loans
from autograder.checks.memo import key_of
from autograder.checks.stand_in_maker import Make, StandInMaker
from autograder.checks.student_errors import student_error
from autograder.checks.transcript import Called, Transcript, outline, settled, small_copy
from autograder.execution.child import seeding
from autograder.execution.child.objects import overwritten
from autograder.execution.host.failures import Stage, StudentFailure
from autograder.execution.host.remote import Link, Remote, link_of
from autograder.execution.host.session import Session
from autograder.execution.protocol.messages import Raised, Returned
from autograder.execution.protocol.values import ORIGINAL
from autograder.model.assignment import QUESTION_FIGURES
from autograder.model.results import Outcome
from autograder.model.settings import QuestionSettings
from autograder.text import suggest

_WATCH_SET_UP_SECONDS = 60
_SMALL_REPLY_BYTES = 1 << 16
_MOST_CALLS = 30
_SETTINGS = (bool, int, float, str, type(None))
_REBINDING = re.compile(r"\bglobal +((?:[\w, ]|\\\n)+)|\bglobals\(\)[\[.]")
"""Finds the names that a function may bind anew. An empty match stands for any name."""
__tracebackhide__ = True


class NotebookProxy:
    def __init__(
        self, session: Session, expectations: Expectations | None = None, *, is_trial: bool = False
    ) -> None:
        self.session, self._is_trial = session, is_trial
        self._stand_ins = StandInMaker(session, self.act, expectations, is_trial=is_trial)
        self._copies = Copies(session, self._quietly, self.change)
        shared = session.program.script.links.values()
        self.loans = Loans(partial(self._ask, "A file from the check", "files"), shared)
        self.reads_last_values = False
        self._earlier: tuple[int, set[tuple[str, str]]] = (0, set())
        self.last_error: BaseException | None = None
        self._watched: tuple[int, tuple[str, ...]] = (0, ())
        """The process that was last told what is forbidden, and what that was."""
        self._text = "\n".join(source for _, source in session.program.script.cells)
        self._bound: set[str] = set()
        """The names that a check has bound anew."""
        self._functions: dict[tuple[int, str], Remote] = {}
        """By process and name, the functions that need not be asked for again."""
        self.begin("", QuestionSettings(call_seconds=session.limits.call_seconds), 0)

    def begin(self, question: str, settings: QuestionSettings, seed: int) -> None:
        """Start one case of a check."""
        self._question, self._settings, self._seed = question, settings, seed
        self.transcript = Transcript()
        self._notes_calls = True
        self._stand_ins.kinds = self.transcript.kinds
        self.echoes = False
        """Whether what the student's code prints is printed here too, for `capsys`."""
        self.sharing = False
        """Whether calls share their arguments and the random generators with the check."""
        self._shared_states: bytes | None = None
        self._copies.begin()
        self.loans.begin()

    def earlier_readings(self) -> set[tuple[str, str]]:
        """Return each question and name whose value there is not its last."""
        planned = self.session.program.script.readings
        if planned and self._earlier[0] != self.session.generation:
            reply = self._exchange("Your notebook", self._stand_ins.make, "earlier_readings")
            found = reply.value if isinstance(reply, Returned) and type(reply.value) is list else []
            keys = ((question, name) for _, question, names in planned for name in names)
            self._earlier = self.session.generation, {key for key in keys if key in found}
        return self._earlier[1]

    def keep(self, record: list[Any], *values: Any) -> None:
        """Add to a transcript, but do not let a student's replies fill the grader's memory."""
        session = self.session
        has_room = session.received < (session.limits.memory_mb << 20) // 2
        whole = has_room or session.last_received < _SMALL_REPLY_BYTES
        record += map(settled if whole else outline, values)

    def get(self, name: str) -> Any:
        self.transcript.uses.names.add(name)
        self._prepare()
        if (self.session.generation, name) in self._functions:
            return self._functions[self.session.generation, name]
        self._copies.write_back()
        is_earlier = (self._question, name) in self.earlier_readings()
        is_earlier = is_earlier and not (self.reads_last_values or name in self._bound)
        self.transcript.uses.has_earlier_value |= is_earlier
        reply = self._request(name, "get", name, self._question if is_earlier else "")
        if isinstance(reply, Raised) and reply.kinds[:1] == ["KeyError"]:
            why = self._failed_definition(name) or suggest(name, self._names())
            message = f"`{name}` is not defined.{why}"
            self._fail(StudentFailure(Outcome.NOT_ANSWERED, message, Stage.NOT_DEFINED))
        value = self._value(name, reply)
        if not isinstance(value, Remote):
            self.keep(self.transcript.outputs, value)
            self.transcript.uses.reads_data = True
            self.transcript.uses.choices.update([name] if is_choice(value) else [])
        elif link_of(value).kind == "function" and not self._may_rebind(name):
            self._functions[self.session.generation, name] = value
        return value

    def bind(self, name: str, *value: Any) -> None:
        """With no value, this is undone, which is how `monkeypatch` ends. Else it is unbound."""
        self._bound = self._bound | {name} if value else self._bound ^ {name}
        self._functions.pop((self.session.generation, name), None)
        self._value(name, self._request(name, "bind", name, list(value)))

    def _may_rebind(self, name: str) -> bool:
        return any(name in names or not names for names in _REBINDING.findall(self._text))

    def _failed_definition(self, name: str) -> str:
        defines = re.compile(rf"^(def +|class +)?{re.escape(name)} *(?(1)\b|=)", re.M)
        cells = {
            number for number, source in self.session.program.script.cells if defines.search(source)
        }
        note = next((note for note in self.session.notes if note.cell in cells), None)
        if note:
            return f" Its cell, number {note.cell}, has an error on line {note.line}."
        imports = re.compile(rf"\s*(from|import) .*(\*|\b{re.escape(name)}\b)")
        sources = dict(self.session.program.script.cells)
        for note in self.session.notes:
            lines = sources.get(note.cell, "").split("\n")
            if imports.match("".join(lines[note.line - 1 : note.line])):
                return f" Importing it failed. {note.text}"
        return ""

    def _names(self) -> list[str]:
        reply = self._request("Your notebook", "names")
        names = reply.value if isinstance(reply, Returned) and type(reply.value) is list else []
        return [name for name in names[:2000] if type(name) is str and name[:60].isidentifier()]

    def blank(self, names: set[str]) -> set[str]:
        with contextlib.suppress(StudentFailure):
            reply = self._exchange("Your notebook", self._stand_ins.make, "blank", sorted(names))
            found = reply.value if isinstance(reply, Returned) and type(reply.value) is list else []
            return names.intersection(name for name in found if type(name) is str)
        return set()

    def whole_notebook(self, part: str) -> Any:
        self.transcript.uses.refusals |= self.session.progress.refusals
        return self._value("notebook", self._request("notebook", part))

    def question_figures(self) -> Any:
        """Its cells run from the end of the question before it."""
        self.transcript.uses.names.add(QUESTION_FIGURES)
        self.transcript.uses.refusals |= self.session.progress.refusals
        ends = {question: cell for cell, question, _ in self.session.program.script.readings}
        order = [*ends, self._question]
        until = ends.get(self._question, math.inf)
        earlier = (ends[question] for question in order[: order.index(self._question)])
        after = max((cell for cell in earlier if cell < until), default=0)
        return self._value("notebook", self._request("notebook", "figures", after, until))

    def act(self, link: Link, action: str, operands: list[Any], kwargs: dict[str, Any]) -> Any:
        if link.kind == ORIGINAL and action != "call":  # Only a forged one reaches a check.
            link.not_data()
        self._seed = zlib.crc32(b"next", self._seed)
        self._copies.write_back()
        if action == "getattr":
            value = self._act(link, action, operands, kwargs)
            return self._copies.watch(operands[0], operands[1], value)
        operands, kwargs = self.loans.lend_for([operands, kwargs])
        if self._is_trial and action in ("call", "observe"):
            self._note_inputs(link, [*operands[1:], *kwargs.values()])
        called = self._note_call(link, operands[1:], kwargs) if action == "call" else None
        try:
            if self.sharing and action == "call":
                value = self._call_sharing(link, operands, kwargs)
            else:
                value = self._act(link, action, operands, kwargs)
        finally:
            if self.echoes and self.session.alive:
                print(self._ask("Your notebook", "last_printed"), end="")
        self.transcript.wrote_files |= self.loans.bring_back()
        self._copies.refresh()
        if called:
            try:
                called.output, called.has_returned = small_copy(value), True
            except TypeError:
                self._stop_noting_calls()
        return value

    def _note_call(self, link: Link, args: list[Any], kwargs: dict[str, Any]) -> Called | None:
        is_named = (self.session.generation, link.label) in self._functions
        if self._notes_calls and is_named and len(self.transcript.calls) < _MOST_CALLS:
            with contextlib.suppress(TypeError):
                called = Called(link.label, small_copy(tuple(args)), small_copy(kwargs))
                self.transcript.calls.append(called)
                return called
        self._stop_noting_calls()
        return None

    def _stop_noting_calls(self) -> None:
        """With some left out, there would be no telling which call a case failed on."""
        self._notes_calls = False
        self.transcript.calls.clear()

    def _note_inputs(self, link: Link, arguments: list[Any]) -> None:
        uses, digests = self.transcript.uses, list(map(key_of, arguments))
        # A class is made with settings, such as a step size, which tell nothing of the data.
        is_set_up = link.kind == "type" and all(type(a) in _SETTINGS for a in arguments)
        if any(digests) and not is_set_up:
            uses.inputs.add(b"".join(filter(None, digests)))
        uses.passes_objects |= None in digests
        uses.lends_files |= self.loans.is_lending

    def _call_sharing(self, link: Link, operands: list[Any], kwargs: dict[str, Any]) -> Any:
        states = seeding.states()
        digest = key_of(states)
        fresh, self._shared_states = states if digest != self._shared_states else None, digest
        arguments = [*operands[1:], *kwargs.values()]
        match self._act(link, "share", [operands[0], fresh, *operands[1:]], kwargs):
            case value, list(changed), int(position) if len(changed) == len(arguments):
                for argument, now in zip(arguments, changed, strict=True):
                    overwritten(argument, now)
                return arguments[position] if 0 <= position < len(arguments) else value
        return link.not_data()

    def _quietly(self, action: str, *operands: Any) -> Any:
        return self._ask("Your object", "act", action, list(operands), {}, self._seed, True)

    def change(self, action: str, *operands: Any) -> None:
        self._quietly(action, *operands)

    def _act(self, link: Link, action: str, operands: list[Any], kwargs: dict[str, Any]) -> Any:
        label = f"{link.label}.{operands[1]}" if action.endswith("attr") else link.label
        request = action, operands, kwargs, self._seed, wants_gradients()
        reply = self._request(label, "act", *request, is_expected=link.is_expected)
        if isinstance(reply, Raised):
            self.transcript.outputs.append(Raised(reply.kinds[:1], ""))
        value = self._value(label, reply, names_result=action == "getattr")
        if link.kind != ORIGINAL:
            self.keep(self.transcript.outputs, value)
        return value

    def _prepare(self) -> None:
        """Have a live process that knows what this question forbids."""
        self.session.start()
        watched = self.session.generation, self._settings.forbid or ()
        if watched != self._watched and (watched[1] or self._watched[1]):
            self.session.request("forbid", list(watched[1]), seconds=_WATCH_SET_UP_SECONDS)
            self._watched = watched

    def _request(
        self, label: str, operation: str, *arguments: Any, is_expected: bool = True
    ) -> Returned | Raised:
        return self._stand_ins.during(
            lambda make: self._exchange(label, make, operation, *arguments),
            label,
            is_expected=is_expected,
        )

    def _ask(self, label: str, operation: str, *arguments: Any) -> Any:
        """Make a request of the grader's own, whose result no check sees."""
        reply = self._exchange(label, self._stand_ins.make, operation, *arguments)
        return self._value(label, reply, names_result=False)

    def _exchange(
        self, label: str, make_remote: Make, operation: str, *arguments: Any
    ) -> Returned | Raised:
        self._prepare()
        outer, self.session.make_remote = self.session.make_remote, make_remote
        seconds = self._settings.call_seconds or 0
        try:
            return self.session.request(
                operation, *arguments, seconds=seconds, account=self._question
            )
        except StudentFailure as fault:
            self.transcript.outputs.append(Raised([fault.outcome], ""))
            self._fail(StudentFailure(fault.outcome, f"`{label}` {fault.message}"))
        finally:
            self.session.make_remote = outer  # A callback may have made this request.
            self.transcript.uses.refusals |= self.session.take_refusals()

    def _fail(self, error: BaseException) -> NoReturn:
        self.last_error = error
        raise error from None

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
            link_of(reply.value).label = label
        return reply.value


class Forbidden(StudentFailure):
    """Costs the whole question, whichever check came across it."""


def wants_gradients() -> bool:
    """A call made under `torch.no_grad()` runs under it at the other end too."""
    torch = sys.modules.get("torch")
    return not torch or bool(torch.is_grad_enabled())


def is_choice(value: object) -> bool:
    """With so few options, two readings would be two guesses."""
    is_letter = type(value) is str and len(value) == 1 and value.isalpha()
    return is_letter or type(value).__name__ == "bool"


def _is_placeholder(value: object) -> bool:
    return value is ... or (type(value) is tuple and any(part is ... for part in value))
