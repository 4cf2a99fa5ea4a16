"""Grades one submission, from its bytes to its result record."""

import contextlib
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from autograder.assignment.model import Assignment
from autograder.checks.bench import Bench
from autograder.engine.written import written_answer
from autograder.notebook import MAX_CELLS, Notebook
from autograder.results import Note, Outcome, QuestionResult, Result, Status
from autograder.session.faults import Fault
from autograder.session.launcher import Launcher
from autograder.session.session import Session

if TYPE_CHECKING:
    from autograder.checks.examiner import Examiner


class Grader:
    def __init__(self, bench: Bench, examiner: "Examiner | None") -> None:
        self.bench, self.examiner = bench, examiner
        self._assignment = bench.assignment

    def grade(self, name: str, notebook: Notebook, files: dict[str, bytes]) -> Result:
        flags, problem = self._identify(notebook)
        if problem:
            return Result(Status.WRONG_ASSIGNMENT, f"{name} {problem}.")
        with self.bench.open_notebook(notebook, files) as session:
            scored, notes = self.judge(session)
        if not self.examiner:
            from autograder.checks.otter_tests import tampers

            flags += ["The notebook tampers with the test runner."] * tampers(notebook)
        by_id = {question.id: question for question in scored}
        handout = self._assignment.handout_text
        questions = tuple(
            QuestionResult(q.id, None, answer=written_answer(notebook, q.prompt, handout))
            if q.manual
            else by_id[q.id]
            for q in self._assignment.questions
        )
        faulty = any(c.outcome is Outcome.GRADER_FAULT for q in scored for c in q.checks)
        return Result(
            Status.GRADER_FAULT if faulty else Status.GRADED,
            "A check failed on this submission for a reason of its own." if faulty else "",
            questions,
            tuple(note for note in notes if note.cell <= MAX_CELLS),
            (*flags, *sorted(session.flags)),
        )

    def judge(self, session: Session) -> tuple[list[QuestionResult], list[Note]]:
        if not self.examiner:
            from autograder.checks.otter_tests import OtterRun

            run = OtterRun(self._assignment, session)
            return run.run(), run.notes()
        # Outside the checks, where a failure to start is ours and not a check's.
        with contextlib.suppress(Fault):
            session.start()
        # Taken now: after a restart, the cells could quote what a hidden check has passed in.
        notes = session.notes
        found = self.examiner.examine(session)
        automatic = (question for question in self._assignment.questions if not question.manual)
        return [self.examiner.score(found, question) for question in automatic], notes

    def _identify(self, notebook: Notebook) -> tuple[list[str], str]:
        """Return doubts about whether this is the right notebook, and why it plainly is not."""
        words = set(re.findall(r"\w+", "\n".join(cell.source for cell in notebook.code)))
        asked = [q for q in self._assignment.questions if q.names and not q.manual]
        attempted = sum(not words.isdisjoint(question.names) for question in asked)
        expected, found = self._assignment.notebook_name, notebook.assignment_name
        if expected and found and found != expected:
            if attempted * 2 <= len(asked):
                return [], f"is the notebook for `{found}`, not for `{expected}`"
            return [f"The notebook says that it is for `{found}`, but has these answers."], ""
        if asked and not attempted and not (found and found == expected):
            return ["The notebook names none of the answers. Is it the wrong assignment's?"], ""
        return [], ""


def with_grader(assignment: Assignment, launcher: Launcher, use: Callable[[Grader], None]) -> None:
    """A callback, not a context manager, because pytest keeps its session only while it runs."""
    with contextlib.closing(Bench(assignment, launcher)) as bench:
        if assignment.otter_tests:
            with bench.open([]) as session:
                session.start()  # Any trouble with the sandbox shows before the first student.
            use(Grader(bench, None))
            return
        from autograder.checks.examiner import Examiner
        from autograder.checks.suite import with_suite

        with_suite(assignment, lambda suite: use(Grader(bench, Examiner(suite, bench))))
