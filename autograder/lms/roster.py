"""Reads a class list or an LMS's gradebook export, and finds each submission's owners in it."""

import copy
import csv
import functools
import io
import re
from collections import defaultdict
from dataclasses import dataclass

from autograder.errors import AutograderError
from autograder.model.attempt import Sender
from autograder.model.person import Person, loose_id, squash
from autograder.model.settings import Settings
from autograder.text import listing

ID_COLUMNS = (
    "id studentid identifier username orgdefinedid sisuserid sisloginid idnumber sid userid login "
    "netid studentnumber studentno email emailaddress"
)
_NAME_COLUMNS = "student name fullname studentname"
_FIRST, _LAST = "firstname givenname", "lastname surname familyname"
_GROUP_COLUMNS = "group groups groupname team teamname"
_NOT_PEOPLE = {"pointspossible", "studenttest", "teststudent", "manualposting", "muted"}
_NO_GROUP = {"", "na", "none", "nogroup", "tbd", "tba", "unassigned", "individual", "solo", "0"}
_PARTICIPANT = re.compile(r"\D+?(\d+)")


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    rows: list[list[str]]

    def column(self, names: str) -> int | None:
        """Find the column with the first of these squashed names that is there."""
        squashed = [squash(title) for title in self.header]
        return next((squashed.index(name) for name in names.split() if name in squashed), None)


def read_sheet(name: str, text: str) -> Sheet:
    known = set(f"{ID_COLUMNS} {_NAME_COLUMNS} {_FIRST} {_LAST} {_GROUP_COLUMNS}".split())
    best, best_score = None, 0
    problem = "has no header row with a column such as ID, Username, Email or Name"
    for separator in ",;\t|":
        lines = io.StringIO(text.removeprefix("\ufeff"), newline="")
        try:
            table = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
            rows = [[cell.strip() for cell in row] for row in table if "".join(row).strip()]
        except csv.Error as error:
            problem = f"has a stray quotation mark, at or before line {table.line_num} ({error})"
            continue
        for position, row in enumerate(rows[:20]):
            below = rows[position + 1 :]
            score = sum(squash(cell) in known for cell in row)
            score += position == 0 and _is_worksheet(below)
            if score > best_score:
                best = Sheet(row, [r + [""] * (len(row) - len(r)) for r in below if r != row])
                best_score = score
    if best is None:
        raise AutograderError(f"{name} {problem}.")
    for row in best.rows:
        if any(row[len(best.header) :]):
            raise AutograderError(
                f"{name} has more cells than headers in this row, perhaps for a comma that is "
                f"not in quotes: {listing(row)}"
            )
    return best


def _is_worksheet(rows: list[list[str]]) -> bool:
    """Moodle translates its headers, but each row still starts with a word and a number."""
    words = {row[0].rstrip("0123456789") for row in rows}
    return len(words) == 1 and all(len(r) > 4 and _PARTICIPANT.fullmatch(r[0]) for r in rows)


class Roster:
    def __init__(self, name: str, text: str) -> None:
        self.sheet = read_sheet(name, text)
        self._columns = {title: self.sheet.column(title) for title in ID_COLUMNS.split()}
        self._name = self.sheet.column(_NAME_COLUMNS)
        if {*self._columns.values(), self._name} == {None} and _is_worksheet(self.sheet.rows):
            self._columns, self._name = {"identifier": 0}, 1
        self._parts = [self.sheet.column(names) for names in (_FIRST, _LAST, _GROUP_COLUMNS)]
        self._section = self.sheet.column("section tutorial")
        self._has_teams = True
        self.by_row = {tuple(row): self._person(row) for row in self.sheet.rows}
        listed = self.by_row.values()
        self.people = [p for p in listed if p.id and squash(p.name) not in _NOT_PEOPLE]
        if not self.people:
            raise AutograderError(f"{name} lists no students.")
        self._index: dict[tuple[str, str], list[Person]] = defaultdict(list)
        for person in self.people:
            if rounded := [i for i in person.ids.values() if re.fullmatch(r"\d[.,]\d+E\+\d+", i)]:
                raise AutograderError(
                    f"{name} has the id {rounded[0]}, which a spreadsheet has rounded. "
                    "Export it again with that column as text."
                )
            for key in set(self._keys(person)):
                self._index[key].append(person)

    def _person(self, row: list[str]) -> Person:
        def cell(column: int | None) -> str:
            return "" if column is None else row[column]

        ids = {title: cell(column).lstrip("#'") for title, column in self._columns.items()}
        if participant := _PARTICIPANT.fullmatch(ids.get("identifier", "")):
            ids["identifier"] = participant[1]
        first, last, group = map(cell, self._parts)
        group = "" if squash(group) in _NO_GROUP else group
        section = cell(self._section)
        name = cell(self._name) or f"{first} {last}".strip()
        ids = {title: id for title, id in ids.items() if id}
        return Person(ids, name, group, row, section)

    @staticmethod
    def _keys(person: Person) -> list[tuple[str, str]]:
        keys = [("group", squash(person.group))]
        for title, id in person.ids.items():
            keys += [(title, loose_id(id)), ("exact", id), ("loose", loose_id(id))]
            keys.append(("mailbox", id.partition("@")[0].casefold() if "@" in id else ""))
        words = re.split(r"[\s,]+", person.name)
        keys += [("name", squash("".join(words[i:] + words[:i]))) for i in range(len(words))]
        return [key for key in keys if key[1]]

    def has(self, id_column: str) -> bool:
        return self._columns.get(id_column, self.sheet.column(id_column)) is not None

    def with_id_in(self, column: str, id: str) -> list[Person]:
        return self._index.get((column, loose_id(id)), [])

    def team(self, name: str) -> list[Person]:
        return self._index.get(("group", squash(name)), []) if self._has_teams else []

    def with_partners(self, person: Person) -> list[Person]:
        return [person, *(other for other in self.team(person.group) if other is not person)]

    def under(self, settings: Settings) -> Roster:
        """Return it with no groups, if the assignment is to be done alone."""
        own = copy.copy(self)
        own._has_teams = not settings.individual
        return own

    @property
    def group_column(self) -> int | None:
        return self._parts[-1]

    def named_as(self, sender: Sender) -> list[Person]:
        """Find by name alone, which some downloads start with the username."""
        username, _, rest = sender.name.partition(" ")
        prefixed = [
            p for p in self.with_id_in("username", username) if squash(p.name) == squash(rest)
        ]
        return self._index.get(("name", squash(sender.name or sender.student)), prefixed)

    def find(self, sender: Sender) -> list[Person]:
        """Find by any id, and failing that by name."""
        id = loose_id(sender.student)
        keys = [("exact", sender.student), ("loose", id), ("mailbox", id)]
        keys += [("loose", loose_id(alias)) for alias in sender.aliases]
        keys.append(("name", squash(sender.name or sender.student)))
        return next(filter(None, map(self._index.get, keys)), [])


@functools.lru_cache(2)
def stored_roster(text: str) -> Roster:
    """A course's gradebooks all hold the same one."""
    return Roster("The roster", text)
