"""Reads and writes gradebook.sqlite."""

import contextlib
import getpass
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from msgspec import json

from autograder.errors import AutograderError
from autograder.folders import GRADEBOOK_FILE
from autograder.lms.submission import Sender
from autograder.model.assignment import Outline
from autograder.model.results import Result, Status
from autograder.store.decisions import AnyChoice, Decision, Decisions
from autograder.store.schema import migrate

_RESULT, _SENDER = json.Decoder(Result), json.Decoder(Sender)
_CHOICE = json.Decoder(AnyChoice | None)
_PENDING = Result(Status.PENDING, "Not graded with the current checks yet.")


class Conflict(Exception):
    """Someone else decided the same thing first."""


@dataclass(frozen=True, slots=True)
class Entry:
    sender: Sender
    digest: str
    result: Result


@dataclass(frozen=True, slots=True)
class Arrival:
    sender: Sender
    digest: str
    origin: str
    """Stands for where staff keep the files. It is empty for an LMS's download."""
    replaces: bool
    """Whether the files that it follows are done with."""


@dataclass(frozen=True)
class Work:
    """What is kept of a submission, for marking and for comparing with others."""

    shingles: bytes = b""
    own_code: str = ""
    name: str = ""
    notebook: bytes = b""


@contextlib.contextmanager
def sole_run(folder: Path) -> Iterator[None]:
    """An SQLite lock works on every system, and is released if the process is killed."""
    folder.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(folder / ".lock", timeout=0)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = MEMORY")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise AutograderError(f"Another run is grading into {folder}.") from None
        yield


class Gradebook:
    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.folder = folder
        missing = AutograderError(f"{folder} holds no results. Run `autograder grade` first.")
        if not create and not (folder / GRADEBOOK_FILE).exists():
            raise missing
        self._db = sqlite3.connect(
            folder / GRADEBOOK_FILE, timeout=60, isolation_level=None, check_same_thread=False
        )
        self._db.execute("PRAGMA journal_mode = WAL")
        # A result that a power cut loses is graded again. A person's decision has to be on disk.
        self._db.execute(f"PRAGMA synchronous = {'NORMAL' if create else 'FULL'}")
        with self.transaction():
            migrate(self._db)
        if not create and self.fact("outline") is None:
            raise missing

    def close(self) -> None:
        self._db.close()

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    @property
    def revision(self) -> int:
        """Changes whenever another connection writes."""
        return int(self._db.execute("PRAGMA data_version").fetchone()[0])

    def fact(self, name: str) -> Any:
        row = self._db.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
        return row and row[0]

    def set_fact(self, name: str, value: bytes | str) -> None:
        self._db.execute("REPLACE INTO facts VALUES (?, ?)", [name, value])

    @property
    def outline(self) -> Outline | None:
        stored = self.fact("outline")
        return json.decode(stored, type=Outline) if stored else None

    def begin_run(self, outline: Outline, fingerprint: str, arrivals: Sequence[Arrival]) -> None:
        """From here on, any result for other files or other checks counts as pending."""
        with self.transaction():
            self.set_fact("outline", json.encode(outline))
            self.set_fact("fingerprint", fingerprint)
            self._db.executemany(
                "INSERT OR IGNORE INTO replaced "
                "SELECT student, digest FROM submissions WHERE student = ? AND digest != ?",
                ((a.sender.student, a.digest) for a in arrivals if a.replaces),
            )
            self._db.executemany(
                "INSERT INTO submissions (student, sender, digest, origin) VALUES (?, ?, ?, ?) "
                "ON CONFLICT (student) DO UPDATE "
                "SET sender = excluded.sender, digest = excluded.digest, origin = excluded.origin",
                ((a.sender.student, json.encode(a.sender), a.digest, a.origin) for a in arrivals),
            )

    def replaced_from_elsewhere(self, origin: str) -> set[tuple[str, str]]:
        """Students and digests that have given way to files which staff keep in another place."""
        rows = self._db.execute(
            "SELECT student, replaced.digest FROM replaced JOIN submissions USING (student) "
            "WHERE replaced.digest != submissions.digest AND origin NOT IN ('', ?)",
            [origin],
        )
        return set(rows)

    def record(self, student: str, digest: str, result: Result, work: Work) -> None:
        with self.transaction():
            self._db.execute(
                "UPDATE submissions SET digest = ?, result = ?, graded_as = ? WHERE student = ?",
                [digest, json.encode(result), self.fact("fingerprint") + digest, student],
            )
            self._db.execute(
                "REPLACE INTO work VALUES (?, ?, ?, ?, ?)", [student, *vars(work).values()]
            )

    def settled(self, fingerprint: str) -> dict[str, str]:
        """Return the digest that each student's result stands for. Our own faults are retried."""
        rows = self._db.execute(
            "SELECT student, digest FROM submissions WHERE graded_as = ? || digest "
            "AND json_extract(CAST(result AS TEXT), '$.status') != ?",
            [fingerprint, Status.GRADER_FAULT],
        )
        return dict(rows)

    def senders(self) -> list[Sender]:
        return [
            _SENDER.decode(row[0]) for row in self._db.execute("SELECT sender FROM submissions")
        ]

    def entries(self, *, even_stale: bool = False) -> list[Entry]:
        rows = self._db.execute(
            "SELECT sender, digest, result, graded_as = ? || digest FROM submissions "
            "ORDER BY student",
            [self.fact("fingerprint")],
        )
        return [
            Entry(
                _SENDER.decode(sender),
                digest,
                _RESULT.decode(result) if result and (current or even_stale) else _PENDING,
            )
            for sender, digest, result, current in rows
        ]

    def work(self, student: str, *, with_notebook: bool = True) -> Work:
        columns = "shingles, own_code" + (", name, notebook" if with_notebook else "")
        row = self._db.execute(
            f"SELECT {columns} FROM work WHERE student = ?", [student]
        ).fetchone()
        return Work(*row or ())

    def shingles(self) -> dict[str, bytes]:
        return dict(self._db.execute("SELECT student, shingles FROM work ORDER BY student"))

    def decisions(self) -> Decisions:
        rows = self._db.execute("SELECT * FROM decisions ORDER BY id")
        return Decisions([Decision(*row[:6], value=_CHOICE.decode(row[6])) for row in rows])  # type: ignore[misc]

    def decide(
        self, kind: str, subject: str, question: str, value: AnyChoice | None, *, seen: int
    ) -> None:
        """`seen` is the version that the decider had in front of them."""
        key = [kind, subject, question]
        with self.transaction():
            (latest,) = self._db.execute(
                "SELECT coalesce(max(id), 0) FROM decisions "
                "WHERE kind = ? AND subject = ? AND question = ?",
                key,
            ).fetchone()
            if latest != seen:
                raise Conflict
            now = datetime.now(UTC).isoformat(timespec="seconds")
            self._db.execute(
                "INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                [now, getpass.getuser(), *key, json.encode(value)],
            )
