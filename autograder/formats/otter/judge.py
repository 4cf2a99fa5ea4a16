"""Judges a notebook by Otter's tests."""

import re
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from autograder.checks.programs import notebook_program, reference_program
from autograder.errors import AuthorError
from autograder.execution.host.report import Report
from autograder.execution.host.session import Program, SessionFactory
from autograder.formats.otter.practice import without_hidden_cases, without_hidden_results
from autograder.formats.otter.run import OtterRun
from autograder.formats.redaction import Redacting
from autograder.model.assignment import Assignment
from autograder.model.flags import Flag, FlagKind
from autograder.model.notebook import MAX_CELLS, Cell, Notebook
from autograder.model.results import QuestionResult

_TAMPERING = re.compile(
    r"^[^#\n]*(\botter\.(execute|test_files|check)\b|from +otter +import.*(execute|test_files)"
    r"|\b(doctest\.[\w.]+|DocTestRunner\.\w+|OutputChecker\.\w+|displayhook|grader\.check"
    r"|Notebook\.\w+) *=(?!=)|setattr\((doctest|otter)|\bautograder\.execution\b)",
    re.M,
)


class OtterJudge:
    def __init__(self, assignment: Assignment, sessions: SessionFactory) -> None:
        self._assignment, self._sessions = assignment, sessions

    def judge_submission(
        self, name: str, notebook: Notebook, files: Mapping[str, bytes]
    ) -> tuple[list[QuestionResult], Report]:
        return self.judge(
            notebook_program(self._assignment, name, notebook, files, _checks_in_metadata)
        )

    def for_practice(self) -> Redacting:
        tests = self._assignment.in_process_tests
        visible = tuple(map(without_hidden_cases, tests))
        assignment = replace(self._assignment, in_process_tests=visible)
        return without_hidden_results(OtterJudge(assignment, self._sessions), tests)

    def judge(self, program: Program) -> tuple[list[QuestionResult], Report]:
        with self._sessions.open(program) as session:
            run = OtterRun(self._assignment, session)
            scored, session.report.notes = run.run(), run.notes()
        lines = (line for _, source in program.script.cells for line in source.split("\n"))
        if any(_TAMPERING.match(line[:300]) for line in lines):
            session.report.flags.add(Flag(FlagKind.TAMPERING))
        return scored, session.report

    def try_solution(self) -> None:
        """With no solution, the empty notebook still shows any trouble with the sandbox."""
        program = reference_program(self._assignment)
        if not self._assignment.reference:
            with self._sessions.open(program) as session:
                session.start()
            return
        scored, report = self.judge(program)
        if lost := self._assignment.outline.losses(scored):
            reasons = [
                *(f"{result.id}: {result.explain_loss()}" for result in lost),
                *(f"One of its lines failed. {note.text}" for note in report.notes),
                *report.machine_trouble(self._assignment.settings.limits),
            ]
            if any("Expected:\nGot:" in reason for reason in reasons):
                reasons.append("A test cell has no saved output. Run the master, and save it.")
            problem = "The solution does not earn full marks, so no student was graded."
            raise AuthorError(self._assignment.master, "\n".join([problem, *reasons]))


def _checks_in_metadata(cell: Cell) -> Iterator[tuple[int, str]]:
    if isinstance(tests := cell.otter.get("tests"), list):
        checks = [f"__import__('otter').Notebook().check({str(test)!r})" for test in tests]
        # Numbered past any real cell, so that the student is not told of it.
        yield MAX_CELLS + cell.number, "\n".join(checks)
