"""assignment.toml. Every key has a default, and docs/reference.md describes each."""

import dataclasses
import re
import tomllib
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
from msgspec import Meta, Struct

from autograder.errors import AuthorError
from autograder.model.limits import Limits
from autograder.text import suggest

Percent = Annotated[float, Meta(ge=0, le=100)]
Positive = Annotated[float, Meta(gt=0)]


class RubricItem(Struct, frozen=True, forbid_unknown_fields=True):
    text: str
    points: float


class QuestionSettings(Struct, frozen=True, forbid_unknown_fields=True):
    forbid: tuple[str, ...] | None = None
    call_seconds: Positive | None = None
    tolerance: Positive = 1e-6
    rubric: tuple[RubricItem, ...] = ()


class LatePolicy(Struct, frozen=True, forbid_unknown_fields=True):
    due: datetime
    zone: str = ""
    grace_minutes: Annotated[float, Meta(ge=0)] = 0
    percent_per_day: Percent = 0
    max_percent: Percent = 100

    def __post_init__(self) -> None:
        if not self.zone and self.due.tzinfo is None:
            raise ValueError('`due` needs a time zone, such as zone = "Europe/London"')
        try:
            self.in_zone(self.due.replace(tzinfo=None))
        except (ZoneInfoNotFoundError, OSError, ValueError):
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


_LIMITS = [field.name for field in dataclasses.fields(Limits)]
_TABLES = (Settings, QuestionSettings, LatePolicy, GradescopeSettings, RubricItem)
_KEYS = [*_LIMITS, *(key for table in _TABLES for key in table.__struct_fields__)]


def read_settings(path: Path) -> Settings:
    if not path.exists():
        return Settings()
    try:
        table: dict[str, Any] = tomllib.loads(path.read_text("utf-8-sig"))
        settings = msgspec.convert(table, Settings)
    except msgspec.ValidationError as error:
        keys = re.findall(r"[\w-]+", " ".join(re.findall(r"`([^`]*)`", str(error))))
        if unknown := re.search(r"unknown field `(.*?)`", str(error)):
            raise _unknown(path, unknown[1]) from None
        named = [key for key in keys if key in _KEYS and key != "late"] or ["late"]
        problem = re.sub(r" - at `\$\.(.*)`", r", at `\1`.", str(error))
        raise AuthorError(locate(path, named[-1]), problem) from None
    except ValueError as error:
        raise AuthorError(path, str(error)) from None
    for key, value in table.get("limits", {}).items():
        if key not in _LIMITS:
            raise _unknown(path, key)
        if not 0 < value < 1e9:
            raise AuthorError(locate(path, key), f"`{key}` must be a number above 0.")
    return settings


def _unknown(path: Path, key: str) -> AuthorError:
    near = " It belongs in another table." if key in _KEYS else suggest(key, _KEYS)
    return AuthorError(locate(path, key), f"`{key}` is not a setting here.{near}")


def locate(path: Path, key: str) -> str:
    """Return path:line of the first line that sets this key or opens its table."""
    pattern = re.compile(rf"^[^#]*?(?<![\w-]){re.escape(key)}[\"']?\s*[=\].]")
    lines = path.read_text("utf-8-sig").splitlines() if path.exists() else []
    return f"{path}:{next((n for n, line in enumerate(lines, 1) if pattern.match(line)), 1)}"
