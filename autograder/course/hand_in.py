"""Takes an attempt, and decides when it gets its feedback."""

import logging
from datetime import UTC, datetime

from autograder.course.course import Course
from autograder.course.offering import Offering
from autograder.course.record import StudentRecord
from autograder.course.uploads import read_upload
from autograder.lms.files import File
from autograder.model.attempt import Attempt, Sender
from autograder.model.course import Member
from autograder.model.results import Status

log = logging.getLogger(__name__)


class Closed(Exception):
    pass


class WouldBeLate(Exception):
    """The student asked to be told first."""


def hand_in(
    course: Course,
    offering: Offering,
    member: Member,
    file: File,
    time: datetime,
    *,
    asks_if_late: bool = False,
) -> int:
    """Return the attempt's id, once it is on disk. A repeat of the latest is that attempt."""
    book, outline = offering.ledger.book, offering.ledger.frame.outline
    contents = read_upload(file, outline, offering.expected, course.settings.upload_mb)
    with book.lock:
        record = course.record(offering, member)
        if record.attempts and (latest := record.attempts[-1]).digest == contents.digest:
            _offer_feedback(course, offering, record, is_asked=True)
            return latest.id
        if not record.may_hand_in(time):
            raise Closed(f"{offering.name} is closed, so this was not handed in.")
        if asks_if_late and (late := record.lateness(time)).days:
            raise WouldBeLate(f"This would be {late}.")
        sender = Sender(record.sent_as, member.name, time=time, people=record.people)
        with book.transaction():
            attempt = book.add_attempt(sender, contents, origin="")
            if record.feedback_left:
                book.practice.grant(attempt.id, datetime.now(UTC))
    log.info("Received attempt %d of %s from %r", attempt.id, offering.name, member.id)
    if record.feedback_left:
        course.dispatcher.practise(offering, attempt)
    else:
        course.dispatcher.grade(offering, attempt)
    return attempt.id


def record_with_feedback(course: Course, offering: Offering, member: Member) -> StudentRecord:
    """An attempt that came over the limit gets its feedback when the student next looks."""
    with offering.ledger.book.lock:
        record = course.record(offering, member)
        is_granted = _offer_feedback(course, offering, record, is_asked=False)
        return course.record(offering, member) if is_granted else record


def _offer_feedback(
    course: Course, offering: Offering, record: StudentRecord, *, is_asked: bool
) -> bool:
    if not (record.attempts and record.feedback_left) or record.grade:
        return False
    latest = record.attempts[-1]
    if not (latest.can_be_graded and _lacks_feedback(offering, record, latest, is_asked)):
        return False
    offering.ledger.book.practice.grant(latest.id, datetime.now(UTC))
    course.dispatcher.practise(offering, latest)
    return True


def _lacks_feedback(
    offering: Offering, record: StudentRecord, attempt: Attempt, is_asked: bool
) -> bool:
    """Handing in the same file again is how to retry a fault, or to meet changed checks."""
    if not (practice := record.practice.get(attempt.id)):
        return True
    if not is_asked or practice.status is Status.PENDING or offering.version is None:
        return False
    return not practice.is_charged or practice.fingerprint != offering.version.fingerprint
