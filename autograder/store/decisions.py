"""What staff decide. It is kept apart from automatic results, and is only ever added to."""

from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from msgspec import Struct


class Choice(Struct, frozen=True, tag=True):
    pass


class Mark(Choice, frozen=True):
    """The mark for a written answer."""

    items: tuple[str, ...]
    adjustment: float
    comment: str
    answer: str
    """The answer as it stood, so that a later change shows."""


class Override(Choice, frozen=True):
    """Replaces one student's score for a question, or their total if it names no question."""

    score: float
    reason: str
    digest: str


class Extension(Choice, frozen=True):
    until: datetime
    reason: str


class HandIn(Choice, frozen=True):
    """The time of a submission, where the download does not give it."""

    time: datetime
    digest: str


class BelongsTo(Choice, frozen=True):
    """Whose a submission is, where the roster cannot tell."""

    person: str


class SetAside(Choice, frozen=True):
    """This submission is a stray or a duplicate, and counts for nobody."""

    digest: str


class Reviewed(Choice, frozen=True):
    """A person has looked into these flags."""

    flags: tuple[str, ...]
    digest: str


class RubricPoints(Choice, frozen=True):
    """Its subject is the item's text. An item that assignment.toml lacks is added."""

    points: float


class GroupComment(Choice, frozen=True):
    """Its subject is a failure group."""

    comment: str


class AcceptCause(Choice, frozen=True):
    """Its subject is a cause's key. The scores that it held up stand."""


AnyChoice = (
    Mark
    | Override
    | Extension
    | HandIn
    | BelongsTo
    | SetAside
    | Reviewed
    | RubricPoints
    | GroupComment
    | AcceptCause
)
C = TypeVar("C", bound=Choice)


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
    def __init__(self, history: list[Decision]) -> None:
        self.history = history
        self._latest = {(d.kind, d.subject, d.question): d for d in history}

    def get(self, kind: type[C], subject: str, question: str = "") -> C | None:
        latest = self._latest.get((kind.__name__, subject, question))
        return latest.value if latest and isinstance(latest.value, kind) else None

    def version(self, kind: str, subject: str, question: str = "") -> int:
        """What a form must send back, to show that it saw the latest decision."""
        latest = self._latest.get((kind, subject, question))
        return latest.id if latest else 0

    def of_kind(self, kind: type[C], question: str) -> dict[str, C]:
        return {
            d.subject: d.value
            for d in self._latest.values()
            if d.question == question and isinstance(d.value, kind)
        }
