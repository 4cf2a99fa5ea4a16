"""A course's students, as the roster that its gradebooks hold."""

import csv
import io
from dataclasses import dataclass

from msgspec import json

from autograder.lms.roster import stored_roster
from autograder.model.course import Role
from autograder.model.person import Person
from autograder.store.course import CourseStore

GROUP = "Group"
OTHER_ROWS = "rows that are not people"
"""The fact that holds rows such as Canvas's maxima, which an export needs."""


@dataclass(frozen=True, eq=False)
class ClassList:
    rows: dict[int, dict[str, str]]
    """Each student's cells, by their number as a member."""
    other_rows: list[dict[str, str]]

    @classmethod
    def of(cls, store: CourseStore) -> ClassList:
        students = {m.number: m.cells for m in store.members() if m.role is Role.STUDENT}
        return cls(students, json.decode(store.fact(OTHER_ROWS) or "[]"))

    @property
    def groups(self) -> dict[int, str]:
        return {number: cells[GROUP] for number, cells in self.rows.items() if cells.get(GROUP)}

    def in_groups(self, groups: dict[int, str]) -> ClassList:
        if groups == self.groups:
            return self
        rows = {n: cells | {GROUP: groups.get(n, "")} for n, cells in self.rows.items()}
        return ClassList(rows, self.other_rows)

    def as_roster(self) -> tuple[str, dict[int, Person]]:
        """Return its text, and each member as that lists them."""
        every = [*self.other_rows, *self.rows.values()]
        header = list(dict.fromkeys(title for cells in every for title in cells))
        table = [tuple(cells.get(title, "") for title in header) for cells in every]
        csv.writer(text := io.StringIO()).writerows([header, *table])
        roster = stored_roster(text.getvalue())
        people = map(roster.by_row.__getitem__, table[len(self.other_rows) :])
        return text.getvalue(), dict(zip(self.rows, people, strict=True))
