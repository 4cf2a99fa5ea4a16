"""A course that is served: course.toml, its members, and how far each assignment has got."""

from datetime import UTC, tzinfo
from enum import StrEnum
from typing import Annotated
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec import Meta, Struct

from autograder.model.settings import LatePolicy
from autograder.text import labelled

COURSE_FILE = "course.toml"


class Role(StrEnum):
    STUDENT = "student"
    TA = "ta"
    INSTRUCTOR = "instructor"


class Stage(StrEnum):
    UNOPENED = "not open"
    OPEN = "open"
    CLOSED = "closed"
    RELEASED = "released"

    @property
    def successors(self) -> list[Stage]:
        """Those that are offered next. Grades are released only once it has been closed."""
        stages = list(Stage)
        place = stages.index(self)
        return [*stages[place + 1 : place + 2], *stages[max(place - 1, 0) : place]]


class Member(Struct, frozen=True):
    number: int
    id: str
    name: str
    role: Role
    ids: dict[str, str] = {}
    cells: dict[str, str] = {}
    """Their row of the roster, by header."""
    is_removed: bool = False
    """They cannot sign in. A student's work stays in the gradebooks."""

    @property
    def label(self) -> str:
        return labelled(self.name, self.id)


class FeedbackLimit(Struct, frozen=True, forbid_unknown_fields=True):
    times: Annotated[int, Meta(ge=0)] = 30
    minutes: Annotated[float, Meta(gt=0, le=1e6)] = 60


class Category(Struct, frozen=True, forbid_unknown_fields=True):
    weight: Annotated[float, Meta(gt=0, le=1e6)]
    assignments: Annotated[tuple[str, ...], Meta(min_length=1)]
    drop_lowest: Annotated[int, Meta(ge=0)] = 0

    def __post_init__(self) -> None:
        if self.drop_lowest >= len(self.assignments):
            raise ValueError("`drop_lowest` would leave no assignment")


class CourseSettings(Struct, frozen=True, forbid_unknown_fields=True):
    assignments: tuple[str, ...]
    unopened: tuple[str, ...] = ()
    """Those that start out hidden from students."""
    name: str = ""
    address: str = ""
    """Where students reach the server, if that is through a proxy."""
    zone: str = ""
    feedback: FeedbackLimit = FeedbackLimit()
    upload_mb: Annotated[int, Meta(ge=1, le=300)] = 50
    link_days: Annotated[float, Meta(gt=0, le=365)] = 7
    regrade_days: Annotated[float, Meta(ge=0, le=365)] = 7
    slip_days: Annotated[int, Meta(ge=0)] = 0
    categories: dict[str, Category] = {}

    def __post_init__(self) -> None:
        parts = urlsplit(self.address)
        if self.address and not (parts.scheme in ("http", "https") and parts.hostname):
            raise ValueError("`address` must start with https:// or http://")
        try:
            ZoneInfo(self.zone or "UTC")
        except ZoneInfoNotFoundError, OSError, ValueError:
            raise ValueError(f"`zone` is not a known time zone: {self.zone}") from None

    def zone_for(self, policy: LatePolicy | None) -> tzinfo:
        """Return the zone in which times are shown and typed."""
        if name := self.zone or (policy and policy.zone):
            return ZoneInfo(name)
        return (policy and policy.due.tzinfo) or UTC
