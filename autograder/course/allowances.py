"""Tells each gradebook who has extra time, and how many slip days each student still has.

Slip days are spent in the order of the deadlines, so no assignment depends on a later one.
"""

from collections.abc import Iterable
from datetime import UTC, datetime

from msgspec import json

from autograder.course.offering import Offering
from autograder.scoring.late import Allowances
from autograder.scoring.snapshot import ALLOWANCES
from autograder.store.course import CourseStore

_EXTRA_DAYS = "extra days"


def extra_days(store: CourseStore) -> dict[int, float]:
    """Return the standing accommodations, by member."""
    return json.decode(store.fact(_EXTRA_DAYS) or "{}", type=dict[int, float])


def grant_extra_days(store: CourseStore, days: dict[int, float]) -> None:
    with store.transaction():
        granted = {member: own for member, own in (extra_days(store) | days).items() if own}
        store.set_fact(_EXTRA_DAYS, json.encode(granted))


def share_out(offerings: Iterable[Offering], extra: dict[int, float], slip_days: int) -> None:
    policies = {offering: offering.ledger.frame.outline.settings.late for offering in offerings}
    deadlines = {offering: own.in_zone(own.due) for offering, own in policies.items() if own}
    left: dict[int, int] = {}
    for offering in sorted(deadlines, key=deadlines.__getitem__):
        numbers, ledger = offering.numbers, offering.ledger
        allowances = Allowances(
            {numbers[member]: days for member, days in extra.items() if member in numbers},
            slip_days,
            {numbers[member]: days for member, days in left.items() if member in numbers},
        )
        ledger.book.set_fact(ALLOWANCES, json.encode(allowances))
        if slip_days and deadlines[offering] < datetime.now(UTC):
            rows = ledger.snapshot.by_person
            for member, number in numbers.items():
                if number in rows and rows[number].slip_days:
                    left[member] = left.get(member, slip_days) - rows[number].slip_days
