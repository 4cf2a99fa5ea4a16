"""Students' requests to have a question looked at again."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from autograder.scoring.snapshot import Snapshot
from autograder.scoring.standing import Standing
from autograder.store.decisions import Decision
from autograder.store.gradebook import Gradebook

_CLOSING = "requests close at"


@dataclass(frozen=True)
class Request:
    standing: Standing
    question: str
    exchange: list[Decision]
    """The requests and replies, in order."""

    @property
    def is_open(self) -> bool:
        return self.exchange[-1].kind == "RegradeRequest"


def requests_of(snapshot: Snapshot, standing: Standing) -> dict[str, Request]:
    found: dict[str, Request] = {}
    for subject in standing.own_subjects:
        for decision in snapshot.decisions.by_subject.get(subject, ()):
            if decision.kind in ("RegradeRequest", "RegradeReply") and decision.value:
                request = Request(standing, decision.question, [])
                found.setdefault(decision.question, request).exchange.append(decision)
    return found


def all_requests(snapshot: Snapshot) -> list[Request]:
    """The open ones come first, with the oldest at the top."""
    return sorted(_requests(snapshot), key=lambda own: (not own.is_open, own.exchange[-1].id))


def _requests(snapshot: Snapshot) -> Iterator[Request]:
    asking = {d.subject for d in snapshot.decisions.history if d.kind == "RegradeRequest"}
    for standing in snapshot.standings if asking else ():
        if not asking.isdisjoint(standing.own_subjects):
            yield from requests_of(snapshot, standing).values()


def closing_time(book: Gradebook) -> datetime | None:
    stored = book.fact(_CLOSING)
    return datetime.fromisoformat(stored) if stored else None


def set_closing_time(book: Gradebook, time: datetime) -> None:
    book.set_fact(_CLOSING, time.isoformat())
