"""One assignment of a served course: its gradebook, its stage, and the checks in service."""

import contextlib
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from msgspec import json

from autograder.course.class_list import ClassList
from autograder.course.settings import RESULTS, name_of
from autograder.course.uploads import Expected
from autograder.errors import AutograderError
from autograder.model.assignment import Assignment
from autograder.model.course import Member, Stage
from autograder.model.person import Person
from autograder.scoring.ledger import Ledger
from autograder.scoring.takeover import results_name, take_over
from autograder.service.worker import Setup
from autograder.store.course import CourseStore
from autograder.store.gradebook import SERVED, Gradebook


@dataclass(frozen=True, eq=False)
class Version:
    assignment: Assignment
    setup: Setup
    """It has its own copy of the checks."""
    fingerprint: str


class Offering:
    def __init__(self, entry: str, store: CourseStore) -> None:
        self.entry, self.name, self._store = entry, name_of(entry), store
        self._folder, self._chosen_stage = store.assignment(self.name)
        self.first_stage = Stage.UNOPENED
        """As course.toml has it."""
        self.version: Version | None = None
        self.problem = ""
        """Why its files as they now stand are not in service."""
        self.disagreements: list[tuple[str, list[str]]] = []
        """Each student whose grade and practice differ, and in which questions."""
        self.statuses: Counter[str] = Counter()
        self.open_requests = 0
        self.held: set[int] = set()
        """The attempts whose scores wait for staff, as of the last look at the whole class."""
        self._ledger: Ledger | None = None
        self._class_list: tuple[ClassList, bool] | None = None
        self.numbers: dict[int, int] = {}
        """Each member's number in the gradebook."""
        if self._folder:  # Attempts are taken from now on, even if the checks do not load.
            with contextlib.suppress(AutograderError):  # Loading will meet it again, and say so.
                self._ledger = Ledger(RESULTS / self._folder)

    @property
    def has_gradebook(self) -> bool:
        return self._ledger is not None

    @property
    def ledger(self) -> Ledger:
        assert self._ledger
        return self._ledger

    @property
    def expected(self) -> Expected:
        return json.decode(self.ledger.book.fact(SERVED) or "{}", type=Expected)

    @property
    def stage(self) -> Stage:
        return self._chosen_stage or self.first_stage

    def move_to(self, stage: Stage) -> None:
        self._store.keep_assignment(self.name, self._folder, stage)
        self._chosen_stage = stage

    def folder_for(self, assignment: Assignment) -> Path:
        return RESULTS / (self._folder or results_name(assignment))

    def put_in_service(self, version: Version) -> None:
        folder = self.folder_for(version.assignment)
        with contextlib.closing(Gradebook(folder, create=True)) as book, book.transaction():
            take_over(book, version.assignment, version.fingerprint)
            book.set_fact(SERVED, json.encode(Expected.of(version.assignment)))
        self._folder, self.version = folder.name, version
        self._store.keep_assignment(self.name, self._folder, self._chosen_stage)
        self._ledger = self._ledger or Ledger(folder)

    def use_class_list(self, students: ClassList) -> None:
        """Once it is due or closed, its groups stay as they were, whatever the next one's are."""
        book, policy = self.ledger.book, self.ledger.frame.outline.settings.late
        is_due = policy is not None and policy.in_zone(policy.due) < datetime.now(UTC)
        is_over = is_due or self.stage in (Stage.CLOSED, Stage.RELEASED)
        if self._class_list == (students, is_over) or not students.rows:
            return
        with book.transaction():
            if not (is_over and book.fact("groups")):
                book.set_fact("groups", json.encode(students.groups))
            groups = json.decode(book.fact("groups"), type=dict[int, str])
            text, people = students.in_groups(groups).as_roster()
            book.set_fact("roster", text)
            self.numbers = book.number_members(people)
        self._class_list = students, is_over

    def number_of(self, member: Member) -> int:
        return self.numbers[member.number]

    def person(self, member: Member) -> Person:
        return self.ledger.frame.people[self.number_of(member)]

    def close(self) -> None:
        if self._ledger:
            self._ledger.close()
