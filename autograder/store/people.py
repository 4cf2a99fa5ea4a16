"""Gives each person one number, which stays theirs from one roster to the next."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import json

from autograder.model.person import Person, squash


@dataclass
class _Known:
    number: int
    name: str
    ids: dict[str, str]
    """As the last roster to list them had it."""
    every_id: list[str]

    def likeness(self, person: Person) -> int:
        """One roster's id can be someone else's in another, so one id alone is not enough."""
        shared = len({*person.ids.values(), person.id} & set(self.every_id))
        same_name = bool(self.name) and _words(self.name) == _words(person.name)
        same_columns = self.ids.keys() == person.ids.keys()
        if not (shared > 1 or same_name or same_columns or not (self.name and person.name)):
            return 0
        return 2 * (shared + same_name) + (person.id == self.every_id[0])


def _words(name: str) -> list[str]:
    return sorted(map(squash, name.replace(",", " ").split()))


def number_people(db: sqlite3.Connection, people: Sequence[Person]) -> dict[Person, int]:
    """Return each one's number, recording those who are new or are listed differently."""
    rows = db.execute("SELECT id, name, ids, every_id FROM people")
    known = [
        _Known(id, name, json.decode(ids), json.decode(every)) for id, name, ids, every in rows
    ]
    by_id = defaultdict(list)
    for candidate in known:
        for id in candidate.every_id:
            by_id[id].append(candidate)
    pairs = [
        (candidate.likeness(person), person, candidate)
        for person in people
        for id in {*person.ids.values(), person.id}
        for candidate in by_id[id]
    ]
    numbers: dict[Person, int] = {}
    taken = set()
    for likeness, person, candidate in sorted(pairs, key=lambda pair: (-pair[0], pair[2].number)):
        if likeness and person not in numbers and candidate.number not in taken:
            numbers[person] = candidate.number
            taken.add(candidate.number)
            if (candidate.name, candidate.ids) != (person.name, person.ids):
                _record(db, candidate.number, person, candidate.every_id)
    for person in people:
        if person not in numbers:
            numbers[person] = _record(db, None, person, [])
    return numbers


def _record(db: sqlite3.Connection, number: int | None, person: Person, earlier: list[str]) -> int:
    every_id = list(dict.fromkeys([person.id, *person.ids.values(), *earlier]))
    row = [number, person.name, json.encode(person.ids), json.encode(every_id)]
    return db.execute("REPLACE INTO people VALUES (?, ?, ?, ?)", row).lastrowid or 0
