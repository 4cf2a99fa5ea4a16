"""Reads and writes course.sqlite: all that a served course keeps, but for its gradebooks."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from msgspec import json

from autograder.model.course import Member, Stage
from autograder.store.file import DatabaseFile
from autograder.store.keys import KeyKind, Keys
from autograder.store.schema import migrate_course

COURSE_DATABASE = "course.sqlite"
_MEMBER = json.Decoder(Member)


@dataclass(frozen=True)
class Fault:
    assignment: str
    text: str
    times: int
    last_at: datetime


class CourseStore:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        if not (folder / COURSE_DATABASE).exists():
            (folder / COURSE_DATABASE).touch(0o600)
        self._file = file = DatabaseFile(folder / COURSE_DATABASE, migrate_course)
        self._query, self.fact, self.set_fact = file.query, file.fact, file.set_fact
        self.transaction, self.close = file.transaction, file.close
        self.keys = Keys(file)

    @property
    def problem(self) -> str:
        return self._file.problem

    @property
    def revision(self) -> tuple[int, int]:
        return self._file.revision

    def signing_key(self) -> str:
        with self.transaction():
            self.set_fact("signing key", self.fact("signing key") or secrets.token_hex(32))
            return str(self.fact("signing key"))

    def members(self) -> list[Member]:
        rows = self._query("SELECT member FROM members ORDER BY number")
        return [_MEMBER.decode(member) for (member,) in rows]

    def member(self, number: int | None) -> Member | None:
        """One who has been removed is not returned."""
        rows = self._query("SELECT member FROM members WHERE number = ?", number)
        member = _MEMBER.decode(rows[0][0]) if rows else None
        return member if member and not member.is_removed else None

    def holder(self, secret: str, kind: KeyKind) -> Member | None:
        return self.member(self.keys.holder(secret, kind))

    def keep_members(self, members: Iterable[Member]) -> None:
        with self.transaction() as db:
            rows = ((member.number, json.encode(member)) for member in members)
            db.executemany("REPLACE INTO members VALUES (?, ?)", rows)

    def assignment(self, name: str) -> tuple[str, Stage | None]:
        """Return its results folder, if it has ever loaded, and any stage that staff have set."""
        rows = self._query("SELECT folder, stage FROM assignments WHERE name = ?", name)
        return (rows[0][0], rows[0][1] and Stage(rows[0][1])) if rows else ("", None)

    def keep_assignment(self, name: str, folder: str, stage: Stage | None) -> None:
        if self.assignment(name) != (folder, stage):
            with self.transaction():
                self._query("REPLACE INTO assignments VALUES (?, ?, ?)", name, folder, stage)

    def note_fault(self, assignment: str, text: str) -> None:
        with self.transaction():
            self._query(
                "INSERT INTO faults VALUES (?, ?, 1, ?) "
                "ON CONFLICT DO UPDATE SET times = times + 1, last_at = excluded.last_at",
                *(assignment, text, datetime.now(UTC).isoformat()),
            )

    def faults(self, most: int) -> list[Fault]:
        rows = self._query("SELECT * FROM faults ORDER BY last_at DESC LIMIT ?", most)
        return [Fault(*row[:3], last_at=datetime.fromisoformat(row[3])) for row in rows]  # type: ignore[misc]

    def clear_faults(self) -> None:
        with self.transaction():
            self._query("DELETE FROM faults")
