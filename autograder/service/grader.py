"""Grades one submission, from its bytes to its result record."""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from autograder.checks.programs import notebook_program, reference_program
from autograder.errors import AuthorError
from autograder.execution.backends.launcher import Launcher
from autograder.execution.backends.machine import MachineFault, full_disk, shortages
from autograder.execution.host.report import Report
from autograder.execution.host.session import Program, Session
from autograder.formats.written import written_answer
from autograder.model.assignment import Assignment
from autograder.model.causes import Kind
from autograder.model.notebook import MAX_CELLS, Notebook
from autograder.model.results import Outcome, QuestionResult, Result, Status

if TYPE_CHECKING:
    from autograder.formats.native.judge import PytestJudge

_FOR_WANT_OF_RESOURCES = re.compile(r"\w*(OS|IO|Runtime|System|Operational)Error|.*(memory|crash)")


class Grader:
    def __init__(
        self, assignment: Assignment, launcher: Launcher, examiner: "PytestJudge | None"
    ) -> None:
        self.assignment, self.examiner = assignment, examiner
        self._launcher = launcher

    def grade(self, name: str, notebook: Notebook, files: dict[str, bytes]) -> Result:
        flags, problem = self._identify(notebook)
        if problem:
            return Result(Status.WRONG_ASSIGNMENT, f"{name} {problem}.")
        scored, report = self.judge(notebook_program(self.assignment, name, notebook, files))
        if self.losses(scored) and (faults := self._machine_faults(report)):
            raise MachineFault(" ".join(faults))
        if not self.examiner:
            from autograder.formats.otter.run import tampers

            if tampers(notebook):
                flags.append("The notebook tampers with the test runner.")
        by_id = {question.id: question for question in scored}
        handout = self.assignment.handout_text
        questions = tuple(
            QuestionResult(q.id, None, answer=written_answer(notebook, q.prompt, handout))
            if q.manual
            else by_id[q.id]
            for q in self.assignment.questions
        )
        faulty = any(c.outcome is Outcome.GRADER_FAULT for q in scored for c in q.checks)
        return Result(
            Status.GRADER_FAULT if faulty else Status.GRADED,
            "A check failed on this submission for a reason of its own." if faulty else "",
            questions,
            tuple(note for note in report.notes if note.cell <= MAX_CELLS),
            (*flags, *sorted(report.flags)),
            tuple(sorted(report.errors)),
        )

    def open(self, program: Program) -> Session:
        return Session(self._launcher, self.assignment.settings.limits, program)

    def judge(self, program: Program) -> tuple[list[QuestionResult], Report]:
        if self.examiner:
            found = self.examiner.examine(program)
            automatic = (question for question in self.assignment.questions if not question.manual)
            return [self.examiner.score(found, question) for question in automatic], found.report
        from autograder.formats.otter.run import OtterRun

        with self.open(program) as session:
            run = OtterRun(self.assignment, session)
            scored, session.report.notes = run.run(), run.notes()
        return scored, session.report

    def losses(self, scored: Sequence[QuestionResult]) -> list[QuestionResult]:
        worth = {question.id: question.points for question in self.assignment.questions}
        return [result for result in scored if result.falls_short_of(worth[result.id])]

    def _machine_faults(self, report: Report) -> list[str]:
        faults = sorted(report.machine_faults)
        if any(error.kind is Kind.FULL_DISK for error in report.errors):
            return faults or [full_disk()]
        ran_short = any(
            error.kind is not Kind.ERROR or _FOR_WANT_OF_RESOURCES.match(error.subject)
            for error in report.errors
        )
        return faults + list(shortages(self.assignment.settings.limits) if ran_short else ())

    def try_otter_solution(self) -> None:
        """With no solution, the empty notebook still shows any trouble with the sandbox."""
        program = reference_program(self.assignment)
        if not self.assignment.reference:
            with self.open(program) as session:
                session.start()
            return
        scored, report = self.judge(program)
        if lost := self.losses(scored):
            reasons = [
                *(f"{result.id}: {result.explain_loss()}" for result in lost),
                *(f"One of its lines failed. {note.text}" for note in report.notes),
                *self._machine_faults(report),
            ]
            if any("Expected:\nGot:" in reason for reason in reasons):
                reasons.append("A test cell has no saved output. Run the master, and save it.")
            problem = "The solution does not earn full marks, so no student was graded."
            raise AuthorError(self.assignment.master, "\n".join([problem, *reasons]))

    def _identify(self, notebook: Notebook) -> tuple[list[str], str]:
        """Return doubts about whether this is the right notebook, and why it plainly is not."""
        words = set(re.findall(r"\w+", "\n".join(cell.source for cell in notebook.code)))
        asked = [q for q in self.assignment.questions if q.names and not q.manual]
        attempted = sum(not words.isdisjoint(question.names) for question in asked)
        expected, found = self.assignment.notebook_name, notebook.assignment_name
        if expected and found and found != expected:
            if attempted * 2 <= len(asked):
                return [], f"is the notebook for `{found}`, not for `{expected}`"
            return [f"The notebook says that it is for `{found}`, but has these answers."], ""
        if asked and not attempted and not (found and found == expected):
            return ["The notebook names none of the answers. Is it the wrong assignment's?"], ""
        return [], ""


def with_grader(assignment: Assignment, launcher: Launcher, use: Callable[[Grader], None]) -> None:
    """A callback, not a context manager, because pytest keeps its session only while it runs."""
    if assignment.otter_tests:
        grader = Grader(assignment, launcher, None)
        grader.try_otter_solution()
        use(grader)
        return
    from autograder.checks.isolation import Isolation, with_isolation
    from autograder.formats.native.judge import PytestJudge

    def examine(isolation: Isolation) -> None:
        launcher.wait_until_ready()  # Here, since a fork could not pass on what it learns.
        use(Grader(assignment, launcher, PytestJudge(assignment, launcher, isolation)))

    with_isolation(assignment, examine)
