"""Grades one submission, from its bytes to its result record."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from autograder.execution.backends.machine import MachineFault
from autograder.execution.host.session import SessionFactory
from autograder.formats.format import Judge, format_named
from autograder.formats.written import written_result
from autograder.model.assignment import Assignment
from autograder.model.flags import Flag, FlagKind
from autograder.model.notebook import MAX_CELLS, Notebook
from autograder.model.results import Outcome, Result, Status
from autograder.service import own_files

_MOST_NAMED = 20


@dataclass(frozen=True)
class Grader:
    assignment: Assignment
    sessions: SessionFactory
    judge: Judge
    support: str | None
    """The folder that holds the assignment's files."""

    def grade(self, name: str, notebook: Notebook, files: dict[str, bytes]) -> Result:
        flags, problem = self._identify(notebook)
        if problem:
            return Result(Status.WRONG_ASSIGNMENT, f"{name} {problem}.")
        files = own_files.with_modules(self.assignment, files)
        kept, replaced = own_files.sorted_out(self.assignment, self.support, files)
        scored, report = self.judge.judge_submission(name, notebook, kept)
        manual = {question.id for question in self.assignment.questions if question.manual}
        has_lost = self.assignment.outline.losses(q for q in scored if q.id not in manual)
        if has_lost and (trouble := report.machine_trouble(self.sessions.limits)):
            raise MachineFault(" ".join(trouble))
        replaced = replaced[:_MOST_NAMED]
        flags += [Flag(FlagKind.NO_MODULE, m) for m in self.assignment.modules if m not in files]
        flags += [
            Flag(FlagKind.CODE_REPLACED, r) for r in replaced if has_lost and r.endswith(".py")
        ]
        by_id = {question.id: question for question in scored}
        handout = self.assignment.handout_text
        questions = tuple(
            by_id.get(q.id) or written_result(notebook, files, q, handout)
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
            tuple(replaced),
        )

    def _identify(self, notebook: Notebook) -> tuple[list[Flag], str]:
        """Return doubts about whether this is the right notebook, and why it plainly is not."""
        words = set(re.findall(r"\w+", "\n".join(cell.source for cell in notebook.code)))
        asked = [q for q in self.assignment.questions if q.names and not q.manual]
        attempted = sum(not words.isdisjoint(question.names) for question in asked)
        expected, found = self.assignment.notebook_name, notebook.assignment_name
        if expected and found and found != expected:
            if attempted * 2 <= len(asked):
                return [], f"is the notebook for `{found}`, not for `{expected}`"
            return [Flag(FlagKind.OTHER_NAME, found)], ""
        if asked and not attempted and not (found and found == expected):
            return [Flag(FlagKind.NO_ANSWERS)], ""
        return [], ""


def with_grader(
    assignment: Assignment,
    sessions: SessionFactory,
    support: str | None,
    use: Callable[[Grader], None],
) -> None:
    format = format_named(assignment.format)
    format.with_judge(
        assignment, sessions, lambda judge: use(Grader(assignment, sessions, judge, support))
    )
