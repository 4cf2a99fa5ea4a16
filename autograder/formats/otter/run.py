"""Runs Otter's tests, which need the student's own objects, as safely as that allows.

From its first hidden case on, a check runs in a fork that is thrown away, so those never enter the
process that runs the cells. A doctest's expected output does not leave the grader at all.
"""

import doctest
import functools
import re
from collections import Counter
from typing import Any

import msgspec

from autograder.checks.doctests import is_as_expected
from autograder.execution.host.failures import StudentFailure
from autograder.execution.host.refusals import RefusalsByName
from autograder.execution.host.session import Restart, Session
from autograder.execution.protocol.messages import Raised
from autograder.formats.otter.records import OtterCase, OtterTest
from autograder.model.assignment import Assignment
from autograder.model.causes import Cause, Kind, of_error
from autograder.model.flags import Flag, FlagKind
from autograder.model.results import CheckResult, Note, Outcome, QuestionResult, points_earned
from autograder.text import clip

_MAX_CHECKS_PER_TEST = 20


class OtterRun:
    def __init__(self, assignment: Assignment, session: Session) -> None:
        self._assignment, self._session = assignment, session
        self._tests: dict[str, OtterTest] = {t.file: t for t in assignment.in_process_tests}
        self._faults: dict[tuple[str, int, int], CheckResult] = {}
        """Cases that hung or crashed, which are not tried again after a restart."""
        self._trusted_notes: list[Note] | None = None
        session.on_start, session.on_checkpoint = self._reset, self._checkpoint
        self._reset()

    def _reset(self) -> None:
        self._results: dict[str, list[CheckResult]] = {}
        self._refusals: dict[str, set[Cause]] = {}
        """By question, those that its failures depend on."""
        self._runs: Counter[str] = Counter()
        self._in_fork = self._lost_threads = False

    def run(self) -> list[QuestionResult]:
        while True:
            try:
                self._session.start()
                for test in self._tests.values():
                    if not self._runs[test.file]:
                        self._check(test)
                break
            except Restart:
                continue
            except StudentFailure as fault:
                for test in self._tests.values():
                    unrun = [_result(case, fault.outcome, fault.message) for case in test.cases]
                    results = self._results.setdefault(test.question, [])
                    results += unrun[len(results) :]
                break
        scored = []
        for question in (q for q in self._assignment.questions if not q.manual):
            checks = self._results[question.id]
            score = points_earned(checks, all_or_nothing=question.all_or_nothing)
            refusals = tuple(sorted(self._refusals.get(question.id, ())))
            scored.append(QuestionResult(question.id, score, tuple(checks), refusals=refusals))
        return scored

    def notes(self) -> list[Note]:
        """Once a hidden case has run, an error's text could be a way to carry it out."""
        trusted = self._session.notes if self._trusted_notes is None else self._trusted_notes
        return [
            note if note in trusted or note.outcome.hit_limit else note.without_text()
            for note in self._session.notes
        ]

    def _checkpoint(self, name: str) -> list[bool]:
        """Return whether each visible case passed."""
        test = self._tests.get(name)
        if test is None or self._runs[name] >= _MAX_CHECKS_PER_TEST:
            return []
        results = self._check(test)
        if self._in_fork:
            self._session.resume(self._session.limits.call_seconds)
            self._in_fork = False
        # Later cells may rely on what a visible case did, as it did on the student's machine.
        for position in range(_first_hidden(test), len(test.cases)):
            if not test.cases[position].hidden and not results[position].outcome.hit_limit:
                self._attempt(test, position, fork=False)
        return [r.passed for r in results[: _first_hidden(test)]]

    def _check(self, test: OtterTest) -> list[CheckResult]:
        self._runs[test.file] += 1
        results = self._results[test.question] = []
        self._refusals[test.question] = set()
        for position in range(len(test.cases)):
            results.append(self._attempt(test, position, fork=position >= _first_hidden(test)))
        return results

    def _fork(self) -> None:
        if self._trusted_notes is None:
            self._trusted_notes = self._session.notes
        reply = self._session.request("fork", seconds=self._session.limits.call_seconds)
        if isinstance(reply, Raised):
            self._session.close()
            raise StudentFailure(
                Outcome.CRASHED, "could not start, since the notebook left no process free."
            )
        self._in_fork, self._lost_threads = True, reply.value is True

    def _attempt(self, test: OtterTest, position: int, *, fork: bool) -> CheckResult:
        key, case = (test.file, self._runs[test.file], position), test.cases[position]
        if key in self._faults:
            return self._faults[key]
        try:
            if fork and not self._in_fork:
                self._fork()
            self._session.take_refusals()  # Any so far were an earlier case's.
            if case.doctest is None:
                source = test.source if fork else test.public_source
                reply = self._request(test, "test_function", source, position)
                problem = f"{reply.kinds[:1]}: {reply.text}" if isinstance(reply, Raised) else ""
                if isinstance(reply, Raised):
                    self._note_error("".join(reply.kinds[:1]), reply.text)
            else:
                problem = self._run_doctest(test, case.doctest)
            if problem:
                self._note_refusals(test, case)
        except StudentFailure as fault:
            self._refusals[test.question] |= self._session.take_refusals()
            self._session.report.errors.add(Cause(Kind.ERROR, f"a test: {fault.outcome}"))
            if fault.outcome is Outcome.TIMED_OUT and self._in_fork and self._lost_threads:
                self._session.report.flags.add(Flag(FlagKind.HUNG_WITHOUT_THREADS))
            self._faults[key] = _result(case, fault.outcome, f"This {fault.message}")
            if not self._session.alive:
                raise Restart from None
            return self._faults[key]
        if problem:
            message = "\n".join(filter(None, [case.failure_message, (case.doctest or "").strip()]))
            if case.hidden:  # Even the author's message may give it away.
                message, problem = "", f"{case.failure_message}\n{problem}".lstrip()
            return _result(case, Outcome.FAILED, message, clip(problem, 2000))
        return _result(case, Outcome.PASSED, "" if case.hidden else case.success_message)

    def _note_refusals(self, test: OtterTest, case: OtterCase) -> None:
        met = self._session.take_refusals()
        by_name = RefusalsByName(self._request(test, "refusals_by_name"))
        refusals = met | by_name.of(re.findall(r"(?<![\w.])\w+", case.doctest or test.source))
        self._refusals[test.question] |= refusals
        self._session.report.errors |= refusals

    def _note_error(self, kind: str, text: str) -> None:
        """A blank answer raises these too, and many of a class may leave one question blank."""
        is_blank = kind == "NameError" or "None" in text
        if not (is_blank or self._session.has_refusals) and (cause := of_error(kind, text)):
            self._session.report.errors.add(cause)

    def _request(self, test: OtterTest, *request: Any) -> Any:
        seconds = self._assignment.settings.for_question(test.question).call_seconds or 0
        reply = self._session.request(*request, seconds=seconds, account=test.question)
        if isinstance(reply, Raised):
            return reply
        if type(reply.value) is int:  # The fork died, and this is its parent saying how.
            self._in_fork = False
            raise self._session.explain_fork(max(-64, min(reply.value, 255)))
        return reply.value

    def _run_doctest(self, test: OtterTest, text: str) -> str:
        examples = _examples(text)
        reply = self._request(test, "examples", [example.source for example in examples])
        try:
            outputs = msgspec.convert(reply, list[tuple[str, str | None]])
        except msgspec.ValidationError:
            outputs = []
        if len(outputs) != len(examples):
            return "The examples did not run."
        for example, (printed, raised) in zip(examples, outputs, strict=True):
            if not is_as_expected(example, printed, raised):
                if raised:
                    self._note_error(*raised.strip().partition(": ")[::2])
                return f"{example.source}Expected:\n{example.want}Got:\n{printed}{raised or ''}"
        return ""


def _first_hidden(test: OtterTest) -> int:
    return next((n for n, case in enumerate(test.cases) if case.hidden), len(test.cases))


@functools.cache
def _examples(text: str) -> list[doctest.Example]:
    return [
        e for e in doctest.DocTestParser().get_examples(text) if not e.options.get(doctest.SKIP)
    ]


def _result(case: OtterCase, outcome: Outcome, message: str = "", detail: str = "") -> CheckResult:
    return CheckResult(case.name, case.points, outcome, message, detail, case.hidden, case.id)
