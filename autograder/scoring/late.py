"""The late policy."""

import math
from datetime import UTC, datetime, timedelta

from autograder.model.settings import LatePolicy


def penalty_percent(policy: LatePolicy, handed_in: datetime, extension: datetime | None) -> float:
    return min(days_late(policy, handed_in, extension) * policy.percent_per_day, policy.max_percent)


def days_late(policy: LatePolicy, handed_in: datetime, extension: datetime | None) -> int:
    # In UTC, because Python subtracts two times in one zone as if the clocks never changed.
    due, time = (policy.in_zone(t).astimezone(UTC) for t in (policy.due, handed_in))
    if extension:
        due = max(due, policy.in_zone(extension).astimezone(UTC))
    if time - due <= timedelta(minutes=policy.grace_minutes):
        return 0
    return math.ceil((time - due) / timedelta(days=1))
