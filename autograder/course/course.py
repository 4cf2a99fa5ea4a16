"""A course while it is served."""

import contextlib
import logging
import shutil
import sqlite3
import threading
from datetime import UTC, datetime, timedelta

from autograder.course.allowances import extra_days, share_out
from autograder.course.class_list import ClassList
from autograder.course.dispatch import Dispatcher
from autograder.course.offering import Offering
from autograder.course.record import StudentRecord
from autograder.course.settings import RESULTS, address_of, name_of, read_course
from autograder.errors import AutograderError
from autograder.model.course import Member, Stage
from autograder.scoring.regrades import set_closing_time
from autograder.service.service import GradingService
from autograder.store.course import CourseStore
from autograder.text import clip

_LOW_DISK_BYTES = 100 << 20
log = logging.getLogger(__name__)


class Course:
    def __init__(self, store: CourseStore, service: GradingService) -> None:
        self.store = store
        self.dispatcher = Dispatcher(service, self.note_fault)
        self.offerings: dict[str, Offering] = {}
        self.problem = ""
        """Why course.toml as it now stands is not in use."""
        self._lock, self._sharing_out = threading.Lock(), threading.Lock()
        self._roster_version, self._class_list = None, ClassList({}, [])
        self.read_settings()

    def read_settings(self) -> None:
        settings, offerings = read_course(), {}
        for entry in settings.assignments:
            offering = self.offerings.get(name_of(entry)) or Offering(entry, self.store)
            offering.first_stage = Stage.UNOPENED if entry in settings.unopened else Stage.OPEN
            offering.entry, offerings[offering.name] = entry, offering
        self.settings, self.offerings = settings, offerings

    @property
    def address(self) -> str:
        return address_of(self.settings, self.store)

    def offering(self, name: str) -> Offering | None:
        """Return it with the current class, if it has a gradebook."""
        offering = self.offerings.get(name)
        if not (offering and offering.has_gradebook):
            return None
        with self._lock:
            if (version := self.store.fact("roster version")) != self._roster_version:
                self._roster_version, self._class_list = version, ClassList.of(self.store)
        offering.use_class_list(self._class_list)
        return offering

    def in_service(self) -> list[Offering]:
        return list(filter(None, map(self.offering, list(self.offerings))))

    def share_out_allowances(self) -> None:
        with self._sharing_out:
            share_out(self.in_service(), extra_days(self.store), self.settings.slip_days)

    def move(self, offering: Offering, stage: Stage) -> None:
        """A release opens the time for regrade requests."""
        if stage is Stage.RELEASED and offering.has_gradebook:
            self.share_out_allowances()
            closing = datetime.now(UTC) + timedelta(self.settings.regrade_days)
            set_closing_time(offering.ledger.book, closing.replace(second=0, microsecond=0))
        offering.move_to(stage)

    def record(self, offering: Offering, member: Member) -> StudentRecord:
        with offering.ledger.book.lock:
            return StudentRecord(offering, member, self.settings.feedback)

    def note_fault(self, assignment: str, text: str) -> None:
        log.error("%s: %r", assignment or "The course", text)
        with contextlib.suppress(sqlite3.Error, AutograderError):  # The disk may be the fault.
            self.store.note_fault(assignment, clip(text, 2000))

    def ailments(self) -> list[str]:
        """Name whatever keeps attempts from being stored or graded."""
        offerings = list(self.offerings.values())
        found = [self.store.problem, *(o.ledger.book.problem for o in offerings if o.has_gradebook)]
        found += [f"{o.name} has no checks in service." for o in offerings if not o.version]
        found += [f"Grading of {o.name} is held up." for o in list(self.dispatcher.stalled_at)]
        if not self.dispatcher.queue.is_alive:
            found.append("The queue has stopped.")
        if RESULTS.exists() and shutil.disk_usage(RESULTS).free < _LOW_DISK_BYTES:
            found.append(f"The disk has less than {_LOW_DISK_BYTES >> 20} MB free.")
        return list(filter(None, found))
