"""Where one student stands."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from autograder.model.attempt import Attempt, Sender
from autograder.model.flags import Flag, FlagKind
from autograder.model.person import Person
from autograder.model.results import QuestionResult, Result, Status
from autograder.store.decisions import Basis, CellComment, Decision, about_attempt
from autograder.text import labelled


class Said(StrEnum):
    """The kinds of line that staff's decisions add to a student's feedback."""

    EARNED = "Earned"
    MISSED = "Missed"
    OTHER = "Other points"
    BOUNDED = "Kept within the question's points"
    OVERRIDDEN = "Set by staff"
    EXTRA = "Extra credit"
    COMMENT = "Staff comment"


class Line(NamedTuple):
    kind: Said
    text: str = ""
    points: float | None = None
    """What it adds to the score or, if it was missed, would have added."""


@dataclass(slots=True)
class Standing:
    student: str
    attempt: Attempt
    """The one that counts. For a member of a group, someone else may have sent it."""
    possible: float
    attempts: list[Attempt] = field(default_factory=list)
    """All of theirs that are not set aside, as they arrived."""
    person: Person | None = None
    is_shared: bool = False
    own_subjects: list[str] = field(default_factory=list)
    """Under which decisions about them alone are kept, with the most lasting first."""
    group_subjects: list[str] = field(default_factory=list)
    """The same for an extension, which a group shares."""
    people: tuple[int, ...] = ()
    """The gradebook's numbers for them, and then for their group."""
    answer_subjects: dict[str, str] = field(default_factory=dict)
    """By written question, where a mark that identical answers share is kept."""
    marks: dict[str, Decision] = field(default_factory=dict)
    """By question, the decision that holds its mark."""
    cell_comments: list[CellComment] = field(default_factory=list)
    slip_days: int = 0
    status: Status = Status.GRADED
    scores: dict[str, float | None] = field(default_factory=dict)
    total: float | None = None
    """None until every question has a score."""
    late_percent: float = 0
    comments: dict[str, list[Line]] = field(default_factory=dict)
    """From staff to the student, by question. The key "" is for the whole submission."""
    doubts: list[Flag] = field(default_factory=list)
    rescaled: bool = False
    """The total follows the assignment's `Scale`."""
    _kept: dict[object, Any] = field(default_factory=dict, init=False, compare=False, repr=False)

    def kept[T](self, make: Callable[[Standing], T]) -> T:
        """Make something of a finished standing once. Most outlast many changes to the class."""
        if make not in self._kept:
            self._kept[make] = make(self)
        made: T = self._kept[make]
        return made

    @property
    def name(self) -> str:
        return (self.person and self.person.name) or self.sender.name

    @property
    def label(self) -> str:
        return labelled(self.name, self.student)

    @property
    def sender(self) -> Sender:
        return self.attempt.sender

    @property
    def digest(self) -> str:
        return self.attempt.digest

    @property
    def result(self) -> Result:
        return self.attempt.result

    def written(self, question: str) -> QuestionResult | None:
        return (self.attempt.earlier or self.result).question(question)

    @property
    def is_counted(self) -> bool:
        """Whether its automatic results stand, and so belong in the figures for the class."""
        return self.status is not Status.SET_ASIDE and not self.is_overridden("")

    def is_overridden(self, question: str) -> bool:
        lines = self.comments.get(question)
        return bool(lines and any(line.kind is Said.OVERRIDDEN for line in lines))

    @property
    def attempt_subjects(self) -> list[str]:
        """Under which decisions about the work are kept, with the attempt that counts first."""
        others = (attempt for attempt in self.attempts if attempt.id != self.attempt.id)
        return [about_attempt(attempt.id) for attempt in (self.attempt, *others)]

    @property
    def flags(self) -> list[str]:
        return [str(doubt) for doubt in self.doubts]

    @property
    def held_by(self) -> list[str]:
        """The keys of the causes that keep its score from being final."""
        return [doubt.about for doubt in self.doubts if doubt.kind is FlagKind.HELD]

    @property
    def points_so_far(self) -> float | None:
        scores = [score for score in self.scores.values() if score is not None]
        return sum(scores) if scores else None

    @property
    def earned(self) -> float | None:
        """The total, or failing that the points so far."""
        return self.points_so_far if self.total is None else self.total

    @property
    def is_final(self) -> bool:
        return self.status is Status.GRADED

    @property
    def needs_a_person(self) -> bool:
        return self.status not in (Status.GRADED, Status.SET_ASIDE)

    @property
    def remark(self) -> str:
        source = self.sender.name or self.sender.student
        shared = f"Shared from {source}." if self.is_shared else ""
        return " ".join(filter(None, [self.result.problem, *self.flags, shared]))

    def basis(self, question: str, possible: float) -> Basis:
        """Return what an override of a question, or with "" of the total, would replace."""
        results = (result for result in self.result.questions if question in ("", result.id))
        scores = [result.score for result in results if result.score is not None]
        return Basis(sum(scores) if scores else None, possible)
