"""Grades one submission, from its bytes to its result record."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from autograder.execution.backends.machine import MachineFault
from autograder.execution.host.session import SessionFactory
from autograder.formats.format import Judge, PracticeJudge, format_named
from autograder.formats.written import written_result
from autograder.model.assignment import Assignment
from autograder.model.flags import Flag, FlagKind
from autograder.model.notebook import MAX_CELLS, Notebook
from autograder.model.results import Outcome, QuestionResult, Result, Status, only_whether_answered
from autograder.service import own_files
from autograder.service.excerpts import with_excerpts
from autograder.service.recognition import identify

_MOST_NAMED = 20


@dataclass(frozen=True)
class Grader:
    assignment: Assignment
    sessions: SessionFactory
    judge: Judge
    support: str | None
    """The folder that holds the assignment's files."""
    practice: PracticeJudge | None

    def grade(self, name: str, notebook: Notebook, files: dict[str, bytes]) -> Result:
        return self._grade(self.judge, name, notebook, files)

    def _grade(
        self, judge: PracticeJudge, name: str, notebook: Notebook, files: dict[str, bytes]
    ) -> Result:
        flags, problem = identify(
            notebook, self.assignment.questions, self.assignment.notebook_name
        )
        if problem:
            return Result(Status.WRONG_ASSIGNMENT, f"{name} {problem}.")
        files = own_files.with_modules(self.assignment.modules, files)
        kept, replaced = own_files.sorted_out(self.assignment, self.support, files)
        scored, report = judge.judge_submission(name, notebook, kept)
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
        result = Result(
            Status.GRADER_FAULT if faulty else Status.GRADED,
            "A check failed on this submission for a reason of its own." if faulty else "",
            questions,
            tuple(note for note in report.notes if note.cell <= MAX_CELLS),
            (*flags, *sorted(report.flags)),
            tuple(sorted(report.errors)),
            tuple(replaced),
        )
        has_several_notebooks = len(self.assignment.outline.notebooks) > 1
        return result if has_several_notebooks else with_excerpts(result, notebook)

    def practise(self, name: str, notebook: Notebook, files: dict[str, bytes]) -> Result:
        """Return only what is safe to show to the student before grades are released."""
        assert self.practice
        result = self._grade(self.practice, name, notebook, files)
        if result.status is not Status.GRADED:  # It costs nothing, so it must tell nothing.
            return Result(result.status, result.problem).for_student()
        questions = (
            _written(found) if asked.manual else found
            for asked, found in zip(self.assignment.questions, result.questions, strict=True)
        )
        return replace(result, questions=tuple(questions)).for_student()


def _written(found: QuestionResult) -> QuestionResult:
    withheld = only_whether_answered(bool(found.answer))
    return replace(found, score=None, advice="", withheld=withheld)


def with_grader(
    assignment: Assignment,
    sessions: SessionFactory,
    support: str | None,
    use: Callable[[Grader], None],
    *,
    practises: bool,
) -> None:
    def hand_over(judge: Judge) -> None:
        practice = judge.for_practice() if practises else None
        use(Grader(assignment, sessions, judge, support, practice))

    format_named(assignment.format).with_judge(assignment, sessions, hand_over)
