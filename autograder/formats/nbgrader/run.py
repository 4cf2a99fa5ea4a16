"""Runs one notebook with its tests in their places, and says what each test earns.

A test shares the student's variables, and may change them for later cells. So it runs in their
process, which is sent a hidden test only on reaching it. From then on, no text that comes from
that process is shown to the student.
"""

import contextlib
import math
import re
from collections.abc import Mapping
from dataclasses import replace

from autograder.checks.programs import program_of
from autograder.execution.host.failures import StudentFailure
from autograder.execution.host.refusals import RefusalsByName
from autograder.execution.host.session import Session, SessionFactory
from autograder.execution.protocol.messages import Tested
from autograder.execution.protocol.script import OUT_OF_TIME
from autograder.formats.nbgrader.restore import Placed
from autograder.formats.nbgrader.source import Role, SourceCell, SourceNotebook
from autograder.model.assignment import Assignment
from autograder.model.causes import Kind, from_data, of_error
from autograder.model.results import CheckResult, Note, Outcome, QuestionResult, safe_kind
from autograder.text import clip, points

_TITLE = "The tests"


class NotebookRun:
    def __init__(self, source: SourceNotebook, placed: list[Placed], *, is_trusted: bool) -> None:
        """`is_trusted` is false if an earlier notebook may have left a hidden test in a file."""
        self._source, self.is_trusted = source, is_trusted
        self._code = [item for item in placed if item.cell.kind == "code"]
        marked = {item.cell.number: item.original for item in self._code if item.original}
        self.tests = {n: cell for n, cell in marked.items() if cell.role is Role.TEST}
        self._withheld = {
            number: cell
            for number, cell in marked.items()
            if cell.role in (Role.TEST, Role.LOCKED) and source.regions.hidden[0] in cell.source
        }
        self.tested: dict[int, Tested] = {}
        self._trusted: list[Note | Tested] = []
        self._refusals = RefusalsByName(None)

    def open(
        self,
        assignment: Assignment,
        sessions: SessionFactory,
        files: Mapping[str, bytes],
        answers: list[str],
    ) -> Session:
        cells = [
            (item.cell.number, "" if item.cell.number in self._withheld else item.cell.source)
            for item in self._code
        ]
        withheld = [cell.source for cell in self._withheld.values()]
        program = program_of(assignment, cells, files, other_code=withheld)
        script = replace(
            program.script,
            answers=answers,
            tests=list(self.tests),
            withheld=list(self._withheld),
            variables={"NBGRADER_EXECUTION": "autograde"},
        )
        session = self._session = sessions.open(replace(program, script=script))
        session.on_start, session.on_tested = self.tested.clear, self._note_tested
        session.on_checkpoint = self._hand_over
        return session

    def run(self) -> None:
        with contextlib.suppress(StudentFailure):  # Tests that it never reached have no report.
            self._session.start()
            if any(tested.kind for tested in self.tested.values()):
                self._refusals = self._session.refusals_by_name()

    def _note_tested(self, tested: Tested) -> None:
        if tested.cell in self.tests:
            self.tested.setdefault(tested.cell, tested)

    def _hand_over(self, name: str) -> str | None:
        cell = next((cell for number, cell in self._withheld.items() if str(number) == name), None)
        if cell and self.is_trusted:
            self.is_trusted, self._trusted = False, [*self._session.notes, *self.tested.values()]
        return cell.source if cell else None

    def notes(self) -> list[Note]:
        return [
            note if self._may_quote(note) or note.outcome.hit_limit else note.without_text()
            for note in self._session.notes
            if note.cell not in self.tests
        ]

    def _may_quote(self, report: Note | Tested) -> bool:
        return self.is_trusted or report in self._trusted

    def result(self, number: int) -> QuestionResult:
        test, tested = self.tests[number], self.tested.get(number)
        stopped = (n for n in self._session.progress.skipped.values() if n.cell == number)
        if note := next(stopped, None):
            return _scored(test, note.outcome, note.text)
        if tested is None or tested.kind == OUT_OF_TIME:
            return _scored(test, Outcome.TIMED_OUT, "Your notebook was stopped before this test.")
        if tested.kind:
            return self._failed(test, tested)
        # A warning costs nothing, but a test may fail an answer by writing there itself.
        if "stderr" in test.source and tested.complaint and "Warning" not in tested.complaint:
            return _scored(test, Outcome.FAILED, "A test failed.", tested.complaint)
        value = tested.result
        if value is None or value is True or not test.points or value == test.points:
            return _scored(test, Outcome.PASSED)
        if is_unclear(test, tested):
            return _scored(test, Outcome.FAILED, "Staff will decide what this test's result earns.")
        said = f"The tests gave {points(value)} of {points(test.points)}."
        outcome = Outcome.PARTIAL if value else Outcome.FAILED
        return _scored(test, outcome, said, share=value / test.points)

    def _failed(self, test: SourceCell, tested: Tested) -> QuestionResult:
        lines = dict(enumerate(test.source.split("\n"), 1))
        line, error = lines.get(tested.line, "").strip(), f"{tested.kind}: {tested.text}"
        is_hidden = tested.line in self._source.hidden_lines(test) or not line
        if self._may_quote(tested):
            kind = clip(error.removesuffix(": "), 300)
            where = f" in {clip(tested.place, 100)}" if tested.place else ""
        else:
            kind, cell = (
                safe_kind(tested.kind),
                re.fullmatch(r"cell \d{1,4}, line \d{1,3}", tested.place),
            )
            where = f" in {cell[0]}" if cell else ""
        which = "A hidden test failed" if is_hidden else f"This test failed: `{clip(line, 200)}`"
        is_stub = tested.kind == "NotImplementedError"
        outcome = Outcome.NOT_ANSWERED if is_stub else Outcome.FAILED
        message = "The answer is still a stub." if is_stub else f"{which}. {kind}{where}"
        met = from_data(tested.causes)
        refusals = met | self._refusals.of(re.findall(r"(?<![\w.])\w+", test.source))
        if not tested.place:  # The answer was to write that file, or else the solution fails too.
            refusals -= {cause for cause in met if cause.kind is Kind.FILE}
        # A blank answer raises these too, and many of a class may leave one question blank.
        is_blank = tested.kind in ("NameError", "FileNotFoundError") or "None" in tested.text
        cause = None if is_blank else of_error(tested.kind, tested.text)
        self._session.report.errors |= refusals or set(filter(None, [cause]))
        result = _scored(test, outcome, message, clip(f"{line}\n{error}", 2000))
        return QuestionResult(result.id, 0, result.checks, refusals=tuple(sorted(refusals)))


def is_unclear(test: SourceCell, tested: Tested | None) -> bool:
    """Whether a test ended in a value that nbgrader would take for full marks, or refuse."""
    if tested is None or tested.kind or tested.result is None or not test.points:
        return False
    value = tested.result
    return value is False or (
        value is not True and (math.isnan(value) or not 0 <= value <= test.points)
    )


def _scored(
    test: SourceCell, outcome: Outcome, message: str = "", detail: str = "", share: float = 0
) -> QuestionResult:
    check = CheckResult(_TITLE, test.points, outcome, message, detail, id=test.id, share=share)
    return QuestionResult(test.question, round(check.earned, 12), (check,))
