"""The feedback that students get before grades are released. It has no part in any grade."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from msgspec import json

from autograder.model.results import Result, Status
from autograder.store.file import DatabaseFile

_SELECT = "SELECT attempt, granted_at, fingerprint, status, scores FROM practice"


@dataclass(frozen=True, slots=True)
class Practice:
    granted_at: datetime
    fingerprint: str
    status: Status
    scores: dict[str, float]
    """Those that were not withheld."""

    @property
    def is_charged(self) -> bool:
        """Whether it counts against the limit on feedback."""
        return self.status in (Status.PENDING, Status.GRADED)


class PracticeLog:
    def __init__(self, file: DatabaseFile) -> None:
        self._file = file

    def grant(self, attempt: int, time: datetime) -> None:
        """From here on, the attempt is owed a run, even after a restart."""
        with self._file.transaction():
            insert = "REPLACE INTO practice (attempt, granted_at) VALUES (?, ?)"
            self._file.query(insert, attempt, time.isoformat())

    def add_result(self, attempt: int, fingerprint: str, result: Result) -> None:
        scores = {q.id: q.score for q in result.questions if q.score is not None}
        with self._file.transaction():
            self._file.query(
                "UPDATE practice SET fingerprint = ?, status = ?, scores = ?, result = ? "
                "WHERE attempt = ?",
                *(fingerprint, result.status, json.encode(scores), json.encode(result), attempt),
            )

    def result(self, attempt: int) -> Result | None:
        rows = self._file.query("SELECT result FROM practice WHERE attempt = ?", attempt)
        return json.decode(rows[0][0], type=Result) if rows and rows[0][0] else None

    def owed(self) -> list[int]:
        rows = self._file.query("SELECT attempt FROM practice WHERE status = 'pending'")
        return [attempt for (attempt,) in rows]

    def of(self, attempts: Collection[int]) -> dict[int, Practice]:
        among = "WHERE attempt IN (SELECT value FROM json_each(?))"
        rows = self._file.query(f"{_SELECT} {among}", json.encode(list(attempts)).decode())
        return {
            id: Practice(datetime.fromisoformat(time), checks, Status(status), json.decode(scores))
            for id, time, checks, status, scores in rows
        }
