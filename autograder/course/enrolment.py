"""Adds a roster to a course.

Its ids and groups decide who may see whose work. So nobody is matched by name, and whatever would
widen someone's access is refused unless staff have asked for it.
"""

import secrets
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec import json

from autograder.course.class_list import GROUP, OTHER_ROWS, ClassList
from autograder.errors import AutograderError
from autograder.lms.roster import Roster
from autograder.model.course import Member, Role
from autograder.model.person import Person, loose_id, squash
from autograder.store.course import CourseStore
from autograder.text import listing

_LARGEST_PLAIN_GROUP = 6


@dataclass(frozen=True)
class Wishes:
    role: Role
    groups: bool | None = None
    """Whether the Group column is for shared work, where that is in doubt."""
    changes_roles: bool = False
    reinstates: bool = False


@dataclass
class Enrolment:
    new: int = 0
    changed: int = 0
    groups: int = 0
    still_staff: list[Member] = field(default_factory=list)
    still_removed: list[Member] = field(default_factory=list)


def enrol(store: CourseStore, roster: Roster, wishes: Wishes) -> Enrolment:
    done, is_class = Enrolment(), wishes.role is Role.STUDENT
    with store.transaction():
        if is_class and wishes.groups is not None:
            store.set_fact("has groups", "yes" if wishes.groups else "no")
        known = store.members()
        header = _header(roster, known, has_groups=store.fact("has groups") != "no")
        members = []
        for person, was in _matches(roster, known):
            number = was.number if was else len(known) + done.new + 1
            member = _updated(was, number, person, _cells(header, person.row), wishes, done)
            done.new += was is None
            done.changed += was is not None and member != was
            members.append(member)
        store.keep_members(members)
        if is_class:
            _keep_other_rows(store, roster, header)
            is_settled = bool(wishes.groups) or _groups_in(members) <= _groups_in(known)
            done.groups = _count_groups(store, members, are_confirmed=is_settled)
        store.set_fact("roster version", secrets.token_hex(8))
    return done


def _header(roster: Roster, known: list[Member], *, has_groups: bool) -> list[str]:
    """A column takes the spelling that it had in an earlier roster."""
    titles = list(roster.sheet.header)
    if roster.group_column is not None:
        unshared = "Section" if roster.sheet.column("section") is None else "Tutorial"
        titles[roster.group_column] = GROUP if has_groups else unshared
    spelt = {squash(title): title for member in known for title in member.cells}
    titles = [spelt.get(squash(title), title) for title in titles]
    return titles if has_groups else [*titles, GROUP]


def _cells(header: list[str], row: Sequence[str]) -> dict[str, str]:
    return dict(zip(header, [*row, ""], strict=False))


def _keep_other_rows(store: CourseStore, roster: Roster, header: list[str]) -> None:
    listed = set(roster.people)
    if others := [row for row, person in roster.by_row.items() if person not in listed]:
        store.set_fact(OTHER_ROWS, json.encode([_cells(header, row) for row in others]))


def _matches(roster: Roster, known: list[Member]) -> Iterator[tuple[Person, Member | None]]:
    by_key: dict[tuple[str, str], list[Member]] = defaultdict(list)
    for member in known:
        for key in _keys(member):
            by_key[key].append(member)
    listed = Counter(key for person in roster.people for key in _keys(person))
    taken = set()
    for person in roster.people:
        if listed["", loose_id(person.id)] > 1:
            raise AutograderError(f"The roster has the id {person.id} on two rows that differ.")
        # A value that several people have, such as N/A, tells nobody apart.
        fits = [by_key[key][0] for key in _keys(person) if listed[key] == len(by_key[key]) == 1]
        if len(labels := sorted({member.label for member in fits})) > 1:
            raise AutograderError(
                f"The ids of {person.id} are several people's: {listing(labels)}."
            )
        was = fits[0] if fits else None
        if was and was.number in taken:
            raise AutograderError(f"Two rows of the roster have ids of {was.label}.")
        if was:
            _require_same_person(person, was)
            taken.add(was.number)
        yield person, was


def _keys(someone: Person | Member) -> set[tuple[str, str]]:
    return {(column, loose_id(id)) for column, id in (("", someone.id), *someone.ids.items())}


def _require_same_person(person: Person, was: Member) -> None:
    """Two lists may both count from 1, so one shared id is not enough against anything else."""
    if len({id for _, id in _keys(person) & _keys(was)}) > 1:
        return
    old, new = ({squash(word) for word in own.name.split()} for own in (was, person))
    columns = was.ids.keys() & person.ids.keys()
    has_other_id = any(loose_id(was.ids[c]) != loose_id(person.ids[c]) for c in columns)
    if not (old <= new or new <= old) if old and new else has_other_id:
        raise AutograderError(
            f"{person.name or listing(person.ids.values())} has an id of {was.label}, who seems "
            "to be someone else. Give one of them another id or, if they are one person, run "
            f"`autograder people rename {was.id} NAME` and list them under that name."
        )


def _updated(
    was: Member | None,
    number: int,
    person: Person,
    cells: dict[str, str],
    wishes: Wishes,
    done: Enrolment,
) -> Member:
    if was is None:
        return Member(number, person.id, person.name, wishes.role, person.ids, cells)
    if was.role is not wishes.role and not wishes.changes_roles:
        if wishes.role is not Role.STUDENT:
            raise AutograderError(
                f"{was.label} has the role {was.role}. If that is who this roster means, pass "
                "--change-roles."
            )
        done.still_staff.append(was)  # An LMS's class list may have its staff too.
        return was
    stays_out = was.is_removed and not wishes.reinstates
    done.still_removed += [was] if stays_out else []
    ids, cells = was.ids | person.ids, was.cells | cells
    return Member(number, was.id, person.name or was.name, wishes.role, ids, cells, stays_out)


def _groups_in(members: list[Member]) -> set[tuple[int, str]]:
    return {(member.number, member.cells[GROUP]) for member in members if member.cells.get(GROUP)}


def _count_groups(store: CourseStore, listed: list[Member], *, are_confirmed: bool) -> int:
    """A tutorial group, or two sections that each have a Group 1, must not share by accident."""
    if not (students := ClassList.of(store)).rows:
        return 0
    _, people = students.as_roster()
    teams = defaultdict(set)
    for number, person in people.items():
        teams[squash(person.group)].add(number)
    numbers, shared = {member.number for member in listed}, 0
    for team in (team for name, team in teams.items() if name and team & numbers):
        shared += len(team) > 1
        is_large, others = len(team) > _LARGEST_PLAIN_GROUP, len(team - numbers)
        if (is_large or others) and not are_confirmed:
            where = f", {others} of them from an earlier roster" if others else ""
            raise AutograderError(
                f"The group “{people[min(team)].group}” would have {len(team)} members{where}, who "
                "would see and share each other's work. Pass --groups if they should, or else "
                "--no-groups."
            )
    return shared
