"""The late policy."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from msgspec import Struct

from autograder.model.attempt import Attempt
from autograder.model.settings import LatePolicy
from autograder.store.decisions import Decisions, HandIn, about_attempt
from autograder.text import count, points


class Lateness(NamedTuple):
    days: int = 0
    slip_days: int = 0
    """How many of those are forgiven."""
    percent: float = 0

    def __str__(self) -> str:
        costs = [count(self.slip_days, "slip day")] if self.slip_days else []
        costs += [f"{points(self.percent)}% of the score"] if self.percent else []
        cost = f", which costs {' and '.join(costs)}" if costs else ""
        return f"{count(self.days, 'day')} late{cost}"


class Allowances(Struct, frozen=True):
    """What a course allows beyond an assignment's own policy, by each person's number."""

    extra_days: dict[int, float] = {}
    slip_days: int = 0
    slip_days_left: dict[int, int] = {}
    """For those who have spent some on earlier assignments."""

    def extension(
        self, policy: LatePolicy, people: Sequence[int], granted: datetime | None
    ) -> datetime | None:
        """A group has the longest of its members'."""
        times = [policy.in_zone(granted)] if granted else []
        if self.extra_days and (
            days := max((self.extra_days.get(n, 0) for n in people), default=0)
        ):
            times.append(policy.in_zone(policy.due) + timedelta(days))
        return max(times, default=None)

    def lateness(
        self, policy: LatePolicy, people: Sequence[int], time: datetime, granted: datetime | None
    ) -> Lateness:
        """`people` starts with the one whom it is for, as slip days are each person's own."""
        days = days_late(policy, time, self.extension(policy, people, granted))
        has_some = people and policy.percent_per_day
        slipped = min(days, self.slip_days_left.get(people[0], self.slip_days)) if has_some else 0
        percent = min((days - slipped) * policy.percent_per_day, policy.max_percent)
        return Lateness(days, slipped, percent)


NO_ALLOWANCES = Allowances()


def handed_in_at(
    attempt: Attempt, decisions: Decisions, policy: LatePolicy | None
) -> datetime | None:
    """A time that staff have entered comes first."""
    entered = decisions.get(HandIn, [about_attempt(attempt.id)])
    time = entered.time if entered else attempt.sender.time
    return policy.in_zone(time) if policy and time else time


def days_late(policy: LatePolicy, handed_in: datetime, extension: datetime | None) -> int:
    # In UTC, because Python subtracts two times in one zone as if the clocks never changed.
    due, time = (policy.in_zone(t).astimezone(UTC) for t in (policy.due, handed_in))
    if extension:
        due = max(due, policy.in_zone(extension).astimezone(UTC))
    if time - due <= timedelta(minutes=policy.grace_minutes):
        return 0
    return math.ceil((time - due) / timedelta(days=1))
