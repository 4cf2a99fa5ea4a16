"""Shows times in the course's zone, or failing that in the deadline's."""

from datetime import datetime, tzinfo

from flask import current_app, g

from autograder.model.course import CourseSettings
from autograder.model.settings import LatePolicy


def _policy() -> LatePolicy | None:
    return g.ledger.frame.outline.settings.late if "ledger" in g else None


def zone(policy: LatePolicy | None = None) -> tzinfo:
    course = current_app.config["COURSE"]
    settings: CourseSettings = course.settings if course else CourseSettings(())
    return settings.zone_for(policy or _policy())


def local(time: datetime | str, policy: LatePolicy | None = None) -> datetime:
    time = datetime.fromisoformat(time) if isinstance(time, str) else time
    policy = policy or _policy()
    time = policy.in_zone(time) if policy else time
    return time.astimezone(zone(policy)) if time.tzinfo else time


def when(time: datetime | str, policy: LatePolicy | None = None, seconds: bool = False) -> str:
    own = local(time, policy)
    return f"{own:%a} {own.day} {own:%b %Y, %H:%M{':%S' if seconds else ''} %Z}".strip()


def as_typed(time: datetime | None) -> str:
    return f"{local(time):%Y-%m-%dT%H:%M}" if time else ""
