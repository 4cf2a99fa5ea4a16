"""Has each attempt practised and graded.

What is owed is in the gradebook, and never only in the queue, so a restart picks it all up.
"""

import logging
import time
from collections.abc import Callable
from functools import partial

from autograder.course.offering import Offering, Version
from autograder.model.attempt import Attempt
from autograder.model.results import Result, Status
from autograder.service.fair_queue import FairQueue, Lane, Task
from autograder.service.jobs import fault_of, grade_files, graded_or_fault, practise_files
from autograder.service.service import GradingService
from autograder.store.gradebook import OwnCode

OVERFLOW = 4
"""How many slow jobs may run beside those that have a core each."""
_RETRY_SECONDS = 10
log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, service: GradingService, note_fault: Callable[[str, str], None]) -> None:
        self._service, self._note_fault = service, note_fault
        self.queue = FairQueue(lambda: service.size, OVERFLOW)
        self.is_stopping = False
        self.stalled_at: dict[Offering, float] = {}
        """When the service or the disk last failed a task."""
        self._swept: dict[Offering, object] = {}

    def practise(self, offering: Offering, attempt: Attempt) -> None:
        key = offering, attempt.id
        self._add(key, Lane.FEEDBACK, offering, attempt, self._practise)

    def grade(self, offering: Offering, attempt: Attempt, lane: Lane = Lane.GRADE) -> None:
        key = offering, attempt.id, offering.version and offering.version.fingerprint
        self._add(key, lane, offering, attempt, self._grade)

    def practice_task(self, offering: Offering, attempt: int) -> Task | None:
        return self.queue.find((offering, attempt))

    def sweep(self, offering: Offering) -> None:
        """Queue what is owed, if anything but a hand-in may have changed that."""
        ledger, version = offering.ledger, offering.version
        state = version, ledger.book.revision[0], ledger.book.extent().decisions
        stalled_at = self.stalled_at.get(offering)
        is_due = stalled_at is not None and time.monotonic() > stalled_at + _RETRY_SECONDS
        earlier = self._swept.get(offering)
        if state == earlier and not is_due:
            return
        self.stalled_at.pop(offering, None)
        self._swept[offering] = state
        for id in (owed := ledger.book.practice.owed()):
            self.practise(offering, ledger.attempt(id))
        for attempt in map(ledger.attempt, sorted(ledger.book.never_graded() - set(owed))):
            self.grade(offering, attempt)
        for attempt in ledger.snapshot.contenders:
            if attempt.result.status is Status.PENDING or (attempt.lacks_result and not earlier):
                self.grade(offering, attempt, Lane.REGRADE)

    def try_again(self, offering: Offering) -> None:
        """Have the next sweep take up the grader's faults too."""
        self._swept.pop(offering, None)

    def _add(
        self,
        key: object,
        lane: Lane,
        offering: Offering,
        attempt: Attempt,
        work: Callable[[Offering, Version, Attempt], None],
    ) -> None:
        def run() -> None:
            assert offering.version
            try:
                work(offering, offering.version, attempt)
            except Exception as error:
                if not self.is_stopping:
                    self.stalled_at[offering] = time.monotonic()
                    self._note_fault(offering.name, f"Grading is held up: {error}")

        if offering.version and attempt.can_be_graded:
            self.queue.add(Task(key, lane, attempt.sender.student, run))

    def _practise(self, offering: Offering, version: Version, attempt: Attempt) -> None:
        book = offering.ledger.book
        if book.practice.of([attempt.id])[attempt.id].status is not Status.PENDING:
            return
        contents = book.contents(attempt.id)
        job = partial(practise_files, contents.notebook, contents.files)
        outcome = self._service.submit(version.setup, job).result()
        if self.is_stopping:  # Its worker may have been stopped under it.
            return
        result = outcome if isinstance(outcome, Result) else fault_of(outcome)
        book.practice.add_result(attempt.id, version.fingerprint, result.for_student())
        if result.status is Status.GRADER_FAULT:
            self._note_fault(
                offering.name, f"Practice for {attempt.sender.student}: {_why(result)}"
            )
        if (latest := offering.ledger.attempt(attempt.id)).result.status is Status.PENDING:
            self.grade(offering, latest)

    def _grade(self, offering: Offering, version: Version, attempt: Attempt) -> None:
        book = offering.ledger.book
        if not offering.ledger.attempt(attempt.id).lacks_result:
            return  # It has been graded while it waited.
        contents = book.contents(attempt.id)
        job = partial(grade_files, contents.notebook, contents.files)
        result, shingles, code = graded_or_fault(self._service.submit(version.setup, job).result())
        if self.is_stopping:
            return
        seed = version.assignment.settings.seed
        book.add_result(attempt.id, version.fingerprint, seed, result, OwnCode(shingles, code))
        log.info("Graded attempt %d of %s: %s", attempt.id, offering.name, result.status)
        if result.status is Status.GRADER_FAULT:
            self._note_fault(offering.name, f"Grading {attempt.sender.student}: {_why(result)}")


def _why(result: Result) -> str:
    return result.problem or "A check failed for a reason of its own."
