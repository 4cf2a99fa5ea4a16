"""Grants extensions and standing accommodations, from a form or from a file."""

import contextlib
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo

from dateutil import parser

from autograder.course.allowances import grant_extra_days
from autograder.course.course import Course
from autograder.course.offering import Offering
from autograder.course.people import find_among
from autograder.errors import AutograderError
from autograder.lms.roster import ID_COLUMNS, read_sheet
from autograder.model.course import Role
from autograder.model.person import squash
from autograder.store.decisions import Extension
from autograder.text import as_number, clip, suggest

_MOST_DAYS = 365
_COLUMNS = (
    "assignment homework",
    "until extendto newdeadline deadline due duedate",
    "days extradays",
    "reason",
)


@dataclass(frozen=True)
class Wanted:
    """As it was typed. With no assignment, it is a standing accommodation."""

    student: str
    assignment: str
    until: str
    days: str
    reason: str


def read_extensions(name: str, text: str) -> Iterator[Wanted]:
    sheet = read_sheet(name, text)
    columns = [sheet.column(names) for names in (ID_COLUMNS, *_COLUMNS)]
    if columns[0] is None or columns[2:4] == [None, None]:
        raise AutograderError(f"{name} needs a column of ids, and one named Until or Days.")
    for row in sheet.rows:
        yield Wanted(*("" if column is None else row[column] for column in columns))


def grant(course: Course, wanted: Iterable[Wanted], author: str) -> int:
    """Return how many there were. If any is unclear, none is granted."""
    students = [member for member in course.store.members() if member.role is Role.STUDENT]
    extensions: dict[Offering, dict[str, Extension]] = defaultdict(dict)
    standing: dict[int, float] = {}
    for one in wanted:
        member = find_among(students, one.student)
        try:
            if one.assignment:
                offering = _offering(course, one.assignment)
                student = offering.ledger.snapshot.by_person[offering.number_of(member)].student
                extension = Extension(_until(course, offering, one), one.reason)
                _put_once(extensions[offering], student, extension)
            else:
                _put_once(standing, member.number, _standing_days(one))
        except ValueError as problem:
            raise AutograderError(f"Nothing was granted. For {member.label}: {problem}") from None
    for offering, own in extensions.items():
        offering.ledger.decide_all("Extension", own, author)
    grant_extra_days(course.store, standing)
    course.share_out_allowances()
    return len(standing) + sum(map(len, extensions.values()))


def _put_once[K, V](found: dict[K, V], key: K, value: V) -> None:
    if found.setdefault(key, value) != value:
        raise ValueError("two rows disagree.")


def _offering(course: Course, name: str) -> Offering:
    offerings = course.in_service()
    found = [offering for offering in offerings if offering.name == name]
    found = found or [offering for offering in offerings if squash(offering.name) == squash(name)]
    if len(found) != 1:
        near = suggest(name, (offering.name for offering in offerings))
        raise ValueError(f"there is no assignment {clip(name, 80)}.{near}")
    return found[0]


def _days(text: str) -> float:
    days = as_number(text.lower().removesuffix("s").removesuffix("day"))
    if math.isnan(days) or not 0 <= days <= _MOST_DAYS:
        raise ValueError(f"“{clip(text, 40)}” is not a number of days, up to {_MOST_DAYS}.")
    return days


def _standing_days(wanted: Wanted) -> float:
    if wanted.until:
        raise ValueError("a date needs an assignment. For every assignment, give a number of days.")
    return _days(wanted.days)


def _until(course: Course, offering: Offering, wanted: Wanted) -> datetime:
    if not (policy := offering.ledger.frame.outline.settings.late):
        raise ValueError(f"{offering.name} has no deadline to extend.")
    if bool(wanted.until) == bool(wanted.days):
        raise ValueError("give either a date or a number of days.")
    zone = course.settings.zone_for(policy)
    due = policy.in_zone(policy.due).astimezone(zone)
    until = _time(wanted.until, due, zone) if wanted.until else due + timedelta(_days(wanted.days))
    if until <= due:
        raise ValueError(f"that is no later than the deadline of {offering.name}.")
    return until


def _time(text: str, due: datetime, zone: tzinfo) -> datetime:
    """A date with no time of day has the deadline's."""

    def named_zone(name: str | None, offset: int | None) -> tzinfo | int:
        if offset is None and name not in (None, due.tzname()):
            raise ValueError(name)
        return zone if offset is None else offset

    has_time = ":" in text or text.lower().rstrip(". ").endswith(("am", "pm"))
    default = (due.replace(minute=0, second=0) if has_time else due).replace(tzinfo=None)
    starts_with_year = text[:4].isdecimal()
    readings: set[datetime] = set()
    with contextlib.suppress(ValueError, OverflowError):
        for is_day_first in (False, not starts_with_year):
            for day in (1, 2):  # Text that names no day reads differently under each.
                start = default.replace(day=day)
                read = parser.parse(
                    text[:80], dayfirst=is_day_first, default=start, tzinfos=named_zone
                )
                readings.add(read if read.tzinfo else read.replace(tzinfo=zone))
    if len(readings) != 1:
        raise ValueError(
            f"“{clip(text, 40)}” is not a clear date. Write it as {due:%Y-%m-%d %H:%M}."
        )
    return readings.pop()
