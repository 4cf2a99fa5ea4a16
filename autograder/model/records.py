"""What another tool has already recorded about a class."""

from datetime import datetime, timedelta

from msgspec import Struct


class RecordedMark(Struct, frozen=True):
    question: str
    automatic: float | None = None
    manual: float | None = None
    extra: float = 0
    comment: str = ""


class RecordedSubmission(Struct, frozen=True):
    student: str
    time: datetime | None
    extension: timedelta | None
    marks: tuple[RecordedMark, ...]


class Records(Struct, frozen=True):
    tool: str
    students: tuple[tuple[str, str, str, str], ...]
    """Each one's id, first name, last name and email address."""
    due: datetime | None
    submissions: tuple[RecordedSubmission, ...]
