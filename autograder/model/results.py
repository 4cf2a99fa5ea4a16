"""The result record: all that grading one submission found out."""

import builtins
import re
from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from autograder.model.causes import Cause
from autograder.model.flags import Flag

_ERROR = re.compile(r"\b(?!Assertion|Student)[A-Z]\w*(Error|Exception)\b")


class Outcome(StrEnum):
    PASSED = "passed"
    PARTIAL = "partly right"
    FAILED = "failed"
    NOT_ANSWERED = "not answered"
    TIMED_OUT = "timed out"
    OUT_OF_MEMORY = "out of memory"
    CRASHED = "crashed"
    GRADER_FAULT = "grader fault"

    @property
    def hit_limit(self) -> bool:
        return self in (Outcome.TIMED_OUT, Outcome.OUT_OF_MEMORY, Outcome.CRASHED)


class Status(StrEnum):
    GRADED = "graded"
    NEEDS_MARKING = "needs marking"
    NEEDS_REVIEW = "needs review"
    UNREADABLE = "unreadable"
    AMBIGUOUS = "ambiguous"
    WRONG_ASSIGNMENT = "wrong assignment"
    GRADER_FAULT = "grader fault"
    PENDING = "pending"
    MISSING = "missing"
    SET_ASIDE = "set aside"


class CheckResult(Struct, frozen=True, omit_defaults=True):
    title: str
    points: float
    outcome: Outcome
    message: str = ""
    """What the student is told."""
    detail: str = ""
    """For staff only: it may quote the check or its inputs."""
    hidden: bool = False
    """An Otter case that students do not get to see."""
    id: str = ""
    """It stays the same when the title is reworded."""
    share: float = 0
    """Of its points, where it gave partial credit."""

    @property
    def earned(self) -> float:
        return self.points if self.passed else self.points * self.share

    @property
    def passed(self) -> bool:
        return self.outcome is Outcome.PASSED

    @property
    def error(self) -> str:
        """The class of the error that the student's code raised, if that is how it failed."""
        found = _ERROR.search(self.message) or _ERROR.search(self.detail.rpartition("\nGot:")[2])
        return found[0] if found and not self.passed else ""

    def for_student(self) -> CheckResult:
        return replace(self, title="A hidden test" if self.hidden else self.title, detail="", id="")


class QuestionResult(Struct, frozen=True, omit_defaults=True):
    id: str
    score: float | None
    """None until a person marks it, or where the grader was at fault."""
    checks: tuple[CheckResult, ...] = ()
    advice: str = ""
    """The most basic thing that is wrong."""
    mistake: str = ""
    hint: str = ""
    example: str = ""
    """Code for a call that fails, on inputs that have no part in the grade."""
    answer: str = ""
    """The text of a written answer."""
    unseen: str = ""
    """A digest of what that text does not show, such as its pictures."""
    outputs: str = ""
    """A digest of what its code cells had printed and drawn, when the student saved them."""
    code: str = ""
    """The student's own line that the advice names."""
    refusals: tuple[Cause, ...] = ()
    """What the grader's machine refused, where the points that were lost depend on it."""
    kept: float = 0
    """The points that its mistake keeps, where that is more than its checks earned."""
    withheld: str = ""
    """In practice, what the student is told in place of a score."""

    def falls_short_of(self, points: float) -> bool:
        return self.score is None or self.score < points - 1e-9

    def explain_loss(self) -> str:
        """For staff only."""
        failed = next(check for check in self.checks if not check.passed)
        parts = [f"“{failed.title}”: {failed.outcome}.", failed.message, failed.detail]
        return " ".join(filter(None, parts)).strip()


SCORED_LATER = "Its score is shown when grades are released."
HAS_HIDDEN_TESTS = f"It has hidden tests. {SCORED_LATER}"


def only_whether_answered(is_answered: bool) -> str:
    return f"Answered. {SCORED_LATER}" if is_answered else "No answer was found."


def points_earned(checks: Sequence[CheckResult], *, all_or_nothing: bool) -> float | None:
    """The one rule by which every format scores a question. Our fault is no score, and never 0."""
    if any(check.outcome is Outcome.GRADER_FAULT for check in checks):
        return None
    if all_or_nothing and not all(check.passed for check in checks):
        return 0
    return round(sum(check.earned for check in checks), 12)


class Note(Struct, frozen=True):
    """A statement of the notebook that did not run to its end where it stands, and why."""

    cell: int
    line: int
    text: str
    outcome: Outcome = Outcome.FAILED
    code: str = ""
    """The line itself."""

    def without_text(self) -> Note:
        return replace(self, text=safe_kind(self.text.partition(":")[0]))


def safe_kind(name: str) -> str:
    """Name an error's class, unless the student could have chosen that name."""
    return name if hasattr(builtins, name) else "An error"


class Result(Struct, frozen=True, omit_defaults=True):
    status: Status
    problem: str = ""
    """Why nothing could be graded."""
    questions: tuple[QuestionResult, ...] = ()
    notes: tuple[Note, ...] = ()
    flags: tuple[Flag, ...] = ()
    """For staff only: reasons to look at this submission."""
    errors: tuple[Cause, ...] = ()
    """For staff only: all that it failed on, which the class may turn out to share."""
    replaced: tuple[str, ...] = ()
    """Files that were handed in, and differ from the assignment's that took their place."""

    def question(self, id: str) -> QuestionResult | None:
        for question in self.questions:
            if question.id == id:
                return question
        return None

    def for_student(self) -> Result:
        """Remove what students may not see. Everything they are shown starts from here."""
        questions = tuple(
            replace(
                question,
                checks=tuple(check.for_student() for check in question.checks),
                mistake="",
                refusals=(),
            )
            for question in self.questions
        )
        problem = "" if self.status is Status.GRADER_FAULT else self.problem
        return replace(self, questions=questions, flags=(), errors=(), problem=problem)
