"""assignment.toml. Every key has a default, and docs/reference.md describes each."""

from datetime import datetime
from typing import Annotated, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
from msgspec import Meta, Struct

from autograder.model.limits import Limits

SETTINGS_FILE = "assignment.toml"
Percent = Annotated[float, Meta(ge=0, le=100)]
Positive = Annotated[float, Meta(gt=0)]


class RubricItem(Struct, frozen=True, forbid_unknown_fields=True):
    text: str
    points: float
    id: str = ""
    """The gradebook gives one to any item that has none."""


class Waiver(Struct, frozen=True, forbid_unknown_fields=True):
    """Code that `verify` makes no mutants of."""

    reason: Annotated[str, Meta(pattern=r"\S")]
    code: str = ""
    """Without it, the question's whole solution."""


class QuestionSettings(Struct, frozen=True, forbid_unknown_fields=True):
    forbid: tuple[str, ...] | None = None
    call_seconds: Positive | None = None
    tolerance: Positive = 1e-6
    rubric: tuple[RubricItem, ...] = ()
    waive: tuple[Waiver, ...] = ()


class LatePolicy(Struct, frozen=True, forbid_unknown_fields=True):
    due: datetime
    zone: str = ""
    grace_minutes: Annotated[float, Meta(ge=0)] = 0
    percent_per_day: Percent = 0
    max_percent: Percent = 100
    review: bool = False
    """Late work waits for a person, who sets any further penalty."""

    def __post_init__(self) -> None:
        if not self.zone and self.due.tzinfo is None:
            raise ValueError('`due` needs a time zone, such as zone = "Europe/London"')
        try:
            self.in_zone(self.due.replace(tzinfo=None))
        except ZoneInfoNotFoundError, OSError, ValueError:
            raise ValueError(f"`zone` is not a known time zone: {self.zone}") from None

    def in_zone(self, time: datetime) -> datetime:
        """Read a time that has no zone as the course's local time."""
        if time.tzinfo:
            return time
        return time.replace(tzinfo=ZoneInfo(self.zone) if self.zone else self.due.tzinfo)


class GradescopeSettings(Struct, frozen=True, forbid_unknown_fields=True):
    visibility: Literal["visible", "hidden", "after_due_date", "after_published"] = (
        "after_published"
    )
    memory_mb: Annotated[int, Meta(ge=512)] = 768
    minutes: Positive = 10


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    seed: Annotated[int, Meta(ge=0)] = 0
    packages: tuple[str, ...] = ()
    forbid: tuple[str, ...] = ()
    data: dict[str, str] = {}
    formerly: str = ""
    """Its folder and notebook under nbgrader, by which old submissions are found."""
    attempt_that_counts: Literal["latest", "best"] = "latest"
    individual: bool = False
    """Work is never shared, whatever groups the roster has."""
    limits: Limits = Limits()
    late: LatePolicy | None = None
    gradescope: GradescopeSettings = GradescopeSettings()
    questions: dict[str, QuestionSettings] = {}

    def for_question(self, id: str) -> QuestionSettings:
        """Return a question's settings, with the assignment's filled in."""
        own = self.questions.get(id, QuestionSettings())
        return msgspec.structs.replace(
            own,
            forbid=self.forbid if own.forbid is None else own.forbid,
            call_seconds=own.call_seconds or self.limits.call_seconds,
        )
