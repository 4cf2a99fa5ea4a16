"""What staff decide. It is kept apart from automatic results, and is only ever added to."""

import copy
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from msgspec import Struct

from autograder.model.results import Outcome, QuestionResult


def about_attempt(id: int) -> str:
    return f"attempt:{id}"


def about_person(number: int) -> str:
    return f"person:{number}"


def about_answer(question: QuestionResult) -> str:
    """Everyone who gave just this answer shares it."""
    seen = "\0".join([question.id, question.answer.strip(), question.unseen, question.outputs])
    return f"answer:{hashlib.sha256(seen.encode()).hexdigest()[:24]}"


class Choice(Struct, frozen=True, tag=True):
    pass


class Mark(Choice, frozen=True):
    """The mark for a written answer."""

    items: tuple[str, ...]
    """The ids of rubric items."""
    adjustment: float
    comment: str
    answer: str
    """The answer as it stood, so that a later change shows."""
    unseen: str = ""
    is_scored: bool = True
    """Otherwise it is only a comment so far."""
    is_shared: bool = False
    """It is for everyone with the same answer."""


class Basis(Struct, frozen=True):
    """What an override replaced."""

    automatic: float | None
    possible: float


class Override(Choice, frozen=True):
    """Replaces one student's score for a question, or their total if it names no question."""

    score: float
    reason: str
    digest: str
    basis: Basis


class ExtraCredit(Choice, frozen=True):
    """Is added to a question's score, even past its maximum."""

    points: float


class Comment(Choice, frozen=True):
    """To one student, on one question."""

    comment: str


class Extension(Choice, frozen=True):
    until: datetime
    reason: str


class HandIn(Choice, frozen=True):
    """The time of an attempt, where the download does not give it."""

    time: datetime
    digest: str


class BelongsTo(Choice, frozen=True):
    """Whose an attempt is, where the roster cannot tell."""

    person: int


class SetAside(Choice, frozen=True):
    """This attempt is a stray or a duplicate, and counts for nobody."""

    digest: str


class Pick(Choice, frozen=True):
    """Which of someone's attempts counts, whatever the assignment's setting."""

    attempt: int
    newest: int
    """The last that had arrived."""


class Reviewed(Choice, frozen=True):
    """A person has looked into the flags with these keys."""

    flags: tuple[str, ...]
    digest: str


class RubricPoints(Choice, frozen=True):
    """Its subject is the item's id. An item that assignment.toml lacks is added."""

    points: float
    text: str = ""
    """Without one, the item keeps that of assignment.toml, or else has its id."""
    is_removed: bool = False


class CellComment(Choice, frozen=True):
    """On an attempt. In place of a question, it has the file, the cell and the line."""

    comment: str
    file: str
    cell: int
    line: int
    """0 for the whole cell."""
    quote: str


class RegradeRequest(Choice, frozen=True):
    """The one kind of decision that is a student's own."""

    reason: str


class RegradeReply(Choice, frozen=True):
    comment: str


class CheckOutcome(Struct, frozen=True, array_like=True):
    id: str
    title: str
    outcome: Outcome
    error: str | None = None
    """The class of the error that it ended in. None fits any."""


class GroupComment(Choice, frozen=True):
    """Its subject is a failure group."""

    comment: str
    outcomes: tuple[CheckOutcome, ...] = ()
    """How the group fared in each check. It is empty for the group of a declared mistake."""


class AcceptCause(Choice, frozen=True):
    """Its subject is a cause's key. The scores that it held up stand."""


AnyChoice = (
    Mark
    | Override
    | ExtraCredit
    | Comment
    | Extension
    | HandIn
    | BelongsTo
    | SetAside
    | Pick
    | Reviewed
    | RubricPoints
    | CellComment
    | RegradeRequest
    | RegradeReply
    | GroupComment
    | AcceptCause
)


@dataclass(frozen=True)
class Decision:
    id: int
    made_at: str
    author: str
    kind: str
    subject: str
    question: str
    value: AnyChoice | None
    """None withdraws the one before."""


class Decisions:
    """One student can be several subjects, such as a person and each of their attempts."""

    def __init__(self, history: list[Decision]) -> None:
        self.history: list[Decision] = []
        self.by_subject: dict[str, list[Decision]] = {}
        self._latest: dict[tuple[str, str], dict[str, Decision]] = {}
        """By kind and question, and then by subject."""
        self._add(history)

    def followed_by(self, later: list[Decision]) -> Decisions:
        whole = copy.copy(self)
        whole._add(later)
        return whole

    def _add(self, later: list[Decision]) -> None:
        """It changes nothing in place, as a copy shares what it held before."""
        self.history = self.history + later
        subjects = {decision.subject for decision in later}
        self.by_subject = self.by_subject | {s: list(self.by_subject.get(s, ())) for s in subjects}
        slots = {(decision.kind, decision.question) for decision in later}
        self._latest = self._latest | {slot: dict(self._latest.get(slot, {})) for slot in slots}
        for decision in later:
            self._latest[decision.kind, decision.question][decision.subject] = decision
            self.by_subject[decision.subject].append(decision)

    def latest(self, kind: str, subjects: Iterable[str], question: str = "") -> Decision | None:
        if not (by_subject := self._latest.get((kind, question))):
            return None
        found = map(by_subject.get, subjects)
        return max(filter(None, found), key=lambda decision: decision.id, default=None)

    def get[C: Choice](
        self, kind: type[C], subjects: Iterable[str], question: str = ""
    ) -> C | None:
        latest = self.latest(kind.__name__, subjects, question)
        return latest.value if latest and isinstance(latest.value, kind) else None

    def current(self, kind: type[Choice], subject: str) -> list[Decision]:
        """Return those of a kind that stand on one subject, whatever their question."""
        own = {d.question: d for d in self.by_subject.get(subject, ()) if d.kind == kind.__name__}
        return [decision for decision in own.values() if decision.value]

    def of_kind[C: Choice](self, kind: type[C], question: str = "") -> dict[str, C]:
        latest = self._latest.get((kind.__name__, question), {}).values()
        return {d.subject: d.value for d in latest if isinstance(d.value, kind)}
