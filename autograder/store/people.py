"""Gives each person one number, which stays theirs from one roster to the next."""

import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec import json

from autograder.model.person import Person, loose_id, squash


@dataclass
class _Known:
    number: int
    name: str
    ids: dict[str, str]
    """As the last roster to list them had it."""
    every_id: list[str]

    def likeness(self, person: Person) -> int:
        """One roster's id can be someone else's in another, so one id alone is not enough."""
        theirs = _loose_ids(person)
        shared = theirs & set(map(loose_id, self.every_id))
        same_name = bool(self.name) and _words(self.name) == _words(person.name)
        # A number outlasts a new name and username. A word such as N/A may be a placeholder.
        is_telling = shared == theirs or any(re.search("[1-9]", id) for id in shared)
        same_columns = self.ids.keys() == person.ids.keys() and is_telling
        if not (len(shared) > 1 or same_name or same_columns or not (self.name and person.name)):
            return 0
        return 2 * (len(shared) + same_name) + (person.id == self.every_id[0])


def _loose_ids(person: Person) -> set[str]:
    return set(map(loose_id, [*person.ids.values(), person.id]))


def _words(name: str) -> tuple[str, ...]:
    return tuple(sorted(map(squash, name.replace(",", " ").split())))


def _namesakes(known: list[_Known], people: Sequence[Person]) -> Iterator[tuple[Person, _Known]]:
    """Between rosters that share no id column, a name that only one person has is all there is."""
    by_name = defaultdict(list)
    for candidate in known:
        by_name[_words(candidate.name)].append(candidate)
    listed = Counter(_words(person.name) for person in people)
    for person in people:
        name = _words(person.name)
        if name and listed[name] == len(by_name[name]) == 1:
            [candidate] = by_name[name]
            if candidate.ids.keys().isdisjoint(person.ids):
                yield person, candidate


def number_people(db: sqlite3.Connection, people: Sequence[Person]) -> dict[Person, int]:
    """Return each one's number, recording those who are new or are listed differently."""
    rows = db.execute("SELECT id, name, ids, every_id FROM people")
    known = [
        _Known(id, name, json.decode(ids), json.decode(every)) for id, name, ids, every in rows
    ]
    by_id = defaultdict(list)
    for candidate in known:
        for id in candidate.every_id:
            by_id[loose_id(id)].append(candidate)
    pairs = [
        (candidate.likeness(person), person, candidate)
        for person in people
        for id in _loose_ids(person)
        for candidate in by_id[id]
    ]
    pairs += [(1, person, candidate) for person, candidate in _namesakes(known, people)]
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


def relist(db: sqlite3.Connection, people: dict[int, Person]) -> None:
    """Record how people whose numbers are certain are listed now."""
    for number, name, ids, every in db.execute("SELECT * FROM people").fetchall():
        person = people.get(number)
        if person and (name, json.decode(ids)) != (person.name, person.ids):
            _record(db, number, person, json.decode(every))


def _record(db: sqlite3.Connection, number: int | None, person: Person, earlier: list[str]) -> int:
    every_id = list(dict.fromkeys([person.id, *person.ids.values(), *earlier]))
    row = [number, person.name, json.encode(person.ids), json.encode(every_id)]
    return db.execute("REPLACE INTO people VALUES (?, ?, ?, ?)", row).lastrowid or 0
