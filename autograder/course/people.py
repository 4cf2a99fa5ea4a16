"""Adds rosters to a course, and makes of its students the one roster that its gradebooks use.

A roster's ids decide who may see whose work, so nobody is ever matched by name.
"""

import csv
import io
import secrets
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec import json
from msgspec.structs import replace

from autograder.course.settings import address_of
from autograder.errors import AutograderError
from autograder.lms.roster import Roster
from autograder.model.course import CourseSettings, Member, Role
from autograder.model.person import Person, loose_id, squash
from autograder.store.course import CourseStore
from autograder.store.keys import KeyKind
from autograder.text import clip, listing, suggest

_LARGEST_PLAIN_GROUP = 6
_NOT_PEOPLE = "rows that are not people"


@dataclass(frozen=True)
class Added:
    new: int
    changed: int
    groups: int


@dataclass(frozen=True)
class ClassList:
    text: str = ""
    header: tuple[str, ...] = ()

    def row_of(self, cells: dict[str, str]) -> tuple[str, ...]:
        return tuple(cells.get(title, "") for title in self.header)


def add_people(store: CourseStore, roster: Roster, role: Role, groups: bool | None) -> Added:
    """`groups` says whether its Group column is for shared work, where that is in doubt."""
    sizes = Counter(squash(person.group) for person in roster.people if person.group)
    if role is Role.STUDENT and groups is None:
        _require_small(sizes, roster)
    with store.transaction():
        known = store.members()
        header = _header(roster, known, has_groups=groups is not False)
        members = list(_members(roster, header, known, role))
        store.keep_members(members)
        listed = set(roster.people)
        others = [row for row, person in roster.by_row.items() if person not in listed]
        if others and role is Role.STUDENT:  # Such as Canvas's maxima, which an export needs.
            store.set_fact(_NOT_PEOPLE, json.encode([_cells(header, row) for row in others]))
        store.set_fact("roster version", secrets.token_hex(8))
        if (students := class_list(store)).text:
            Roster("The class list", students.text)  # Refused now, if it is to be.
    new = sum(member.number > len(known) for member in members)
    changed = sum(m != known[m.number - 1] for m in members if m.number <= len(known))
    shares = role is Role.STUDENT and groups is not False
    return Added(new, changed, sum(size > 1 for size in sizes.values()) if shares else 0)


def _require_small(sizes: Counter[str], roster: Roster) -> None:
    for group, size in sizes.most_common(1):
        if size > _LARGEST_PLAIN_GROUP:
            raise AutograderError(
                f"Group {roster.team(group)[0].group} has {size} members, who would see and share "
                "each other's work. Pass --groups if they should, or else --no-groups."
            )


def _header(roster: Roster, known: list[Member], *, has_groups: bool) -> list[str]:
    """A column takes the spelling that it had in an earlier roster."""
    titles = list(roster.sheet.header)
    if roster.group_column is not None:
        unshared = "Section" if roster.sheet.column("section") is None else "Tutorial"
        titles[roster.group_column] = "Group" if has_groups else unshared
    spelt = {squash(title): title for member in known for title in member.cells}
    titles = [spelt.get(squash(title), title) for title in titles]
    return titles if has_groups else [*titles, "Group"]


def _cells(header: list[str], row: tuple[str, ...] | list[str]) -> dict[str, str]:
    return dict(zip(header, [*row, ""], strict=False))


def _members(
    roster: Roster, header: list[str], known: list[Member], role: Role
) -> Iterator[Member]:
    by_key: dict[tuple[str, str], list[Member]] = defaultdict(list)
    for member in known:
        for key in _keys(member.id, member.ids):
            by_key[key].append(member)
    listed = Counter(key for person in roster.people for key in _keys(person.id, person.ids))
    last, taken = len(known), set()
    for person in roster.people:
        if listed["", loose_id(person.id)] > 1:
            raise AutograderError(f"The roster has the id {person.id} on two rows that differ.")
        # A value that several people have, such as N/A, tells nobody apart.
        keys = [k for k in _keys(person.id, person.ids) if listed[k] == len(by_key[k]) == 1]
        was = _same_person(person, [by_key[key][0] for key in keys], role)
        cells = _cells(header, person.row)
        if was is None:
            last += 1
            yield Member(last, person.id, person.name, role, person.ids, cells)
            continue
        if was.number in taken:
            raise AutograderError(f"Two rows of the roster have ids of {was.label}.")
        taken.add(was.number)
        ids, cells = was.ids | person.ids, was.cells | cells
        yield Member(was.number, was.id, person.name or was.name, role, ids, cells)


def _keys(id: str, ids: dict[str, str]) -> set[tuple[str, str]]:
    return {("", loose_id(id)), *((column, loose_id(own)) for column, own in ids.items())}


def _same_person(person: Person, fits: list[Member], role: Role) -> Member | None:
    """Two lists may both count from 1, so one shared id is not enough against another name."""
    if not fits:
        return None
    if len(labels := {member.label for member in fits}) > 1:
        raise AutograderError(
            f"The ids of {person.id} belong to several people: {listing(labels)}."
        )
    was = fits[0]
    shared = set(map(loose_id, was.ids.values())) & set(map(loose_id, person.ids.values()))
    old, new = ({squash(word) for word in own.name.split()} for own in (was, person))
    is_alike = old == new if was.role is not role else old <= new or new <= old
    if len(shared) < 2 and old and new and not is_alike:
        raise AutograderError(
            f"{person.name} has an id of {was.label}, who is a {was.role} already. Give one of "
            f"them another id or, if they are one person, run: autograder people rename "
            f"{was.id} NAME"
        )
    return was


def class_list(store: CourseStore) -> ClassList:
    students = [member.cells for member in store.members() if member.role is Role.STUDENT]
    if not students:
        return ClassList()
    rows = [*json.decode(store.fact(_NOT_PEOPLE) or "[]"), *students]
    header = tuple(dict.fromkeys(title for cells in rows for title in cells))
    text = io.StringIO()
    csv.writer(text).writerows([header, *map(ClassList(header=header).row_of, rows)])
    return ClassList(text.getvalue(), header)


def find_member(store: CourseStore, id: str) -> Member:
    members = [member for member in store.members() if not member.is_removed]
    found = [member for member in members if member.id == id] or [
        member for member in members if loose_id(id) in map(loose_id, member.ids.values())
    ]
    if len(found) == 1:
        return found[0]
    if found:
        raise AutograderError(
            f"Several people have the id {id}: {listing(m.label for m in found)}."
        )
    near = suggest(id, (m.id for m in members)) or " Add them with `autograder people add`."
    raise AutograderError(f"Nobody in the course has the id {clip(id, 80)}.{near}")


def rename(store: CourseStore, member: Member, name: str) -> None:
    """It lets a roster with their new name be added."""
    store.keep_members([replace(member, name=name)])


def remove(store: CourseStore, member: Member) -> None:
    with store.transaction():
        store.keep_members([replace(member, is_removed=True)])
        store.keys.revoke(member.number)


def sign_in_link(store: CourseStore, settings: CourseSettings, member: Member) -> str:
    secret = store.keys.issue(member.number, KeyKind.LINK, settings.link_days)
    return f"{address_of(settings, store)}/sign-in/{secret}"


def link_table(store: CourseStore, settings: CourseSettings) -> list[list[str]]:
    table = [["id", "name", "email", "role", "link"]]
    with store.transaction():
        for member in (member for member in store.members() if not member.is_removed):
            email = next((id for id in member.ids.values() if "@" in id), "")
            link = sign_in_link(store, settings, member)
            table.append([member.id, member.name, email, member.role, link])
    return table
