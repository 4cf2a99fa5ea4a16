"""All that one student may know of one assignment. Their pages and the API draw on nothing else."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property

from autograder.course.offering import Offering
from autograder.model.attempt import Attempt
from autograder.model.course import FeedbackLimit, Member, Stage
from autograder.model.results import Result, Status
from autograder.reports.grade import Grade
from autograder.scoring.late import Lateness, handed_in_at
from autograder.scoring.regrades import closing_time, requests_of
from autograder.scoring.standing import Line
from autograder.store.decisions import Extension, Pick, about_person

_LEAST_TIME_TO_ASK = timedelta(3)
QUEUED, GRADING, RECEIVED = "queued", "grading", "received"
"""An attempt's status before it has an outcome. One that is only received gets no feedback yet."""


@dataclass(frozen=True)
class Receipt:
    id: int
    number: int
    """Among the student's own."""
    time: datetime | None
    sent_by: str
    digest: str
    late: Lateness
    counts: bool
    status: str
    practice_points: float | None


@dataclass(frozen=True)
class Feedback:
    receipt: Receipt
    result: Result
    scores: dict[str, float | None] = field(default_factory=dict)
    comments: dict[str, list[Line]] = field(default_factory=dict)
    is_grade: bool = False


class StudentRecord:
    def __init__(self, offering: Offering, member: Member, limit: FeedbackLimit) -> None:
        self.name, self.stage, self.limit = offering.name, offering.stage, limit
        self._offering, self.now = offering, datetime.now(UTC)
        person = offering.person(member)
        own = offering.ledger.snapshot_of(person)
        self._standing = standing = own.standing_of(person)
        self.outline, self._policy = own.outline, own.outline.settings.late
        self._decisions = own.decisions
        policy = self._policy
        self.attempts = standing.attempts
        """With their results, which are for staff."""
        assert own.roster
        _, *self.partners = own.roster.under(self.outline.settings).with_partners(person)
        self.people = tuple(own.numbers[other] for other in (person, *self.partners))
        self.sent_as = person.id
        subjects = [*standing.group_subjects, *map(about_person, self.people)]
        granted = own.decisions.get(Extension, subjects)
        until, self._allowances = granted.until if granted else None, own.allowances
        self.extension = own.allowances.extension(policy, self.people, until) if policy else None
        self.slip_days = standing.slip_days
        self.requests = requests_of(own, standing)
        self._is_picked = bool(own.decisions.get(Pick, standing.attempt_subjects))
        self.practice = offering.ledger.book.practice.of([attempt.id for attempt in self.attempts])

    @property
    def due(self) -> datetime | None:
        return self._policy.in_zone(self._policy.due) if self._policy else None

    def may_hand_in(self, time: datetime | None = None) -> bool:
        is_extended = self.extension is not None and (time or self.now) <= self.extension
        return self.stage is Stage.OPEN or (is_extended and self.stage is not Stage.UNOPENED)

    def lateness(self, time: datetime | None) -> Lateness:
        if not (self._policy and time):
            return Lateness()
        return self._allowances.lateness(self._policy, self.people, time, self.extension)

    @cached_property
    def grade(self) -> Grade | None:
        """It waits for the end of an extension, or it could be used to mend the next attempt."""
        if self.stage is not Stage.RELEASED or self.may_hand_in():
            return None
        standing = self._standing
        is_final = standing.is_final and standing.attempt.id not in self._offering.held
        return replace(Grade.of(standing), is_final=is_final)

    @property
    def requests_close(self) -> datetime | None:
        """When regrade requests close, if they are open to this student now."""
        closing = closing_time(self._offering.ledger.book) if self.grade else None
        if closing and self.extension:  # They had to wait for their grade.
            closing = max(closing, self.extension + _LEAST_TIME_TO_ASK)
        return closing if closing and self.now < closing else None

    def may_request(self, question: str) -> bool:
        is_waiting = question in self.requests and self.requests[question].is_open
        is_scored = self.grade is not None and self.grade.scores.get(question) is not None
        return is_scored and not is_waiting and self.requests_close is not None

    @property
    def says_which_counts(self) -> bool:
        """To name the best attempt would tell of the grade."""
        is_by_time = self.outline.settings.attempt_that_counts == "latest"
        return is_by_time or self._is_picked or self.grade is not None

    @property
    def _charges(self) -> list[datetime]:
        since = self.now - timedelta(minutes=self.limit.minutes)
        charged = (p.granted_at for p in self.practice.values() if p.is_charged)
        return sorted(time for time in charged if time > since)

    @property
    def feedback_left(self) -> int:
        return max(self.limit.times - len(self._charges), 0)

    @property
    def next_feedback(self) -> datetime | None:
        """When there will be some again, if there is none left."""
        if self.feedback_left or not self.limit.times:
            return None
        return self._charges[-self.limit.times] + timedelta(minutes=self.limit.minutes)

    @property
    def receipts(self) -> list[Receipt]:
        return [self._receipt(number, attempt) for number, attempt in enumerate(self.attempts, 1)]

    def _receipt(self, number: int, attempt: Attempt) -> Receipt:
        sender, practice = attempt.sender, self.practice.get(attempt.id)
        time = handed_in_at(attempt, self._decisions, self._policy)
        counts = attempt.id == self._standing.attempt.id and self.says_which_counts
        status = practice.status if practice else None
        if attempt.is_refused or (counts and self.grade):
            status = attempt.result.status
        return Receipt(
            *(attempt.id, number, time, sender.name or sender.student, attempt.digest),
            self.lateness(time),
            counts,
            QUEUED if status is Status.PENDING else str(status or RECEIVED),
            sum(practice.scores.values()) if practice and practice.scores else None,
        )

    def feedback(self, id: int) -> Feedback | None:
        """Return None for an attempt that is not theirs."""
        if not (receipt := next((own for own in self.receipts if own.id == id), None)):
            return None
        if receipt.counts and (grade := self.grade):
            return Feedback(receipt, grade.result, grade.scores, grade.comments, is_grade=True)
        attempt, log = self.attempts[receipt.number - 1], self._offering.ledger.book.practice
        stored = log.result(id) if receipt.status not in (QUEUED, RECEIVED) else None
        result = attempt.result if attempt.is_refused else stored or Result(Status.PENDING)
        return Feedback(receipt, result, {found.id: found.score for found in result.questions})

    @property
    def current(self) -> Feedback | None:
        """The grade's attempt once that is released, and until then the latest."""
        if not self.attempts:
            return None
        return self.feedback(self._standing.attempt.id if self.grade else self.attempts[-1].id)
