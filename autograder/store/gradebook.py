"""Reads and writes the gradebook."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from msgspec import json

from autograder.model.assignment import Outline
from autograder.model.attempt import Attempt, Contents, Sender
from autograder.model.person import Person
from autograder.model.results import Result, Status
from autograder.store.decisions import AnyChoice, Decision, Decisions
from autograder.store.file import GradebookFile, no_results
from autograder.store.people import number_people

_RESULT, _SENDER = json.Decoder(Result), json.Decoder(Sender)
_CHOICE = json.Decoder(AnyChoice | None)
_PENDING = Result(Status.PENDING, "Not graded with the current checks yet.")
_NEEDS_FILES = Result(Status.PENDING, "Only its notebook is stored, so it needs its download.")


class Conflict(Exception):
    """Someone else decided the same thing first."""


@dataclass(frozen=True)
class OwnCode:
    """What an attempt adds to the handout, for comparing it with others."""

    shingles: bytes = b""
    text: str = ""


class Gradebook:
    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.folder = folder
        self._file = GradebookFile(folder, create=create)
        self.transaction, self.close = self._file.transaction, self._file.close
        if not create and self.fact("outline") is None:
            self.close()
            raise no_results(folder)

    def _query(self, statement: str, *values: object) -> list[Any]:
        return self._file.db.execute(statement, values).fetchall()

    @property
    def problem(self) -> str:
        return self._file.problem

    @property
    def revision(self) -> int:
        """Changes whenever another connection writes."""
        return int(self._query("PRAGMA data_version")[0][0])

    def fact(self, name: str) -> Any:
        rows = self._query("SELECT value FROM facts WHERE name = ?", name)
        return rows[0][0] if rows else None

    def set_fact(self, name: str, value: bytes | str) -> None:
        if self.fact(name) != value:
            with self.transaction():
                self._query("REPLACE INTO facts VALUES (?, ?)", name, value)

    @property
    def outline(self) -> Outline | None:
        stored = self.fact("outline")
        return json.decode(stored, type=Outline) if stored else None

    def use_checks(self, outline: Outline, fingerprint: str) -> None:
        """From here on, an attempt with no result from these checks counts as pending."""
        with self.transaction():
            self.set_fact("outline", json.encode(outline))
            self.set_fact("fingerprint", fingerprint)

    def number_people(self, people: Sequence[Person]) -> dict[Person, int]:
        with self.transaction() as db:
            return number_people(db, people)

    def add_attempt(self, sender: Sender, contents: Contents, origin: str) -> Attempt:
        digest = contents.digest
        refusal = contents.refused and json.encode(contents.refused)
        with self.transaction():
            self._query(
                "INSERT INTO attempts (sender, digest, origin, refusal, received_at) "
                "VALUES (?, ?, ?, ?, ?)",
                *(json.encode(sender), digest, origin, refusal, _now()),
            )
            id = self._last_id()
            files_digest = self.keep_files(id, contents)
        result = contents.refused or _PENDING
        return Attempt(id, sender, digest, files_digest, origin, bool(refusal), result)

    def keep_files(self, attempt: int, contents: Contents) -> str:
        files_digest = contents.files_digest
        with self.transaction():
            for path, data in contents.files.items():
                digest = hashlib.sha256(data).hexdigest()
                self._query("INSERT OR IGNORE INTO files VALUES (?, ?)", digest, data)
                self._query("REPLACE INTO attempt_files VALUES (?, ?, ?)", attempt, path, digest)
            update = "UPDATE attempts SET files_digest = ?, notebook = ? WHERE id = ?"
            self._query(update, files_digest, contents.notebook, attempt)
        return files_digest

    def correct_sender(self, attempt: int, sender: Sender, origin: str) -> None:
        update = "UPDATE attempts SET sender = ?, origin = ? WHERE id = ?"
        with self.transaction():
            self._query(update, json.encode(sender), origin, attempt)

    def contents(self, attempt: int) -> Contents:
        files = self._query(
            "SELECT path, data FROM attempt_files JOIN files USING (digest) WHERE attempt = ? "
            "ORDER BY path",
            attempt,
        )
        names = self._query("SELECT notebook FROM attempts WHERE id = ?", attempt)
        return Contents(names[0][0] if names else "", dict(files))

    def notebooks(self, attempt: int, *, every: bool) -> list[tuple[str, bytes]]:
        """Return the one that was found to grade, and after it, with `every`, any others."""
        return self._query(
            "SELECT path, data FROM attempts JOIN attempt_files ON attempt = id "
            "JOIN files ON files.digest = attempt_files.digest "
            "WHERE id = ? AND (path = notebook OR (? AND path LIKE '%.ipynb')) "
            "ORDER BY path != notebook, path LIMIT 50",
            *(attempt, every),
        )

    def code_files(self) -> Iterator[tuple[str, bytes]]:
        """Yield each distinct notebook and script that has been handed in."""
        yield from self._file.db.execute(
            "SELECT path, data FROM files JOIN (SELECT path, digest FROM attempt_files "
            "WHERE path LIKE '%.ipynb' OR path LIKE '%.py' GROUP BY digest) USING (digest)"
        )

    def replaced_long_ago(self) -> set[tuple[str, str]]:
        """Return each sender and digest that had given way to other files before any was kept."""
        return set(self._query("SELECT student, digest FROM replaced"))

    def attempts(self, fingerprint: str | None) -> list[Attempt]:
        """Return each with its last result from those checks, or with None, from any."""
        rows = self._query(
            "SELECT id, sender, digest, files_digest, origin, refusal, (SELECT result FROM results "
            "WHERE attempt = attempts.id AND fingerprint = coalesce(?, fingerprint) "
            "ORDER BY id DESC LIMIT 1) FROM attempts ORDER BY id",
            fingerprint,
        )
        attempts = []
        for id, sender, digest, files, origin, refusal, stored in rows:
            waiting = _PENDING if files else _NEEDS_FILES
            result = _RESULT.decode(refusal or stored) if refusal or stored else waiting
            sender = _SENDER.decode(sender)
            attempts.append(Attempt(id, sender, digest, files, origin, bool(refusal), result))
        return attempts

    def add_result(
        self, attempt: int, fingerprint: str, seed: int, result: Result, code: OwnCode
    ) -> None:
        with self.transaction():
            row = attempt, fingerprint, seed, _now(), json.encode(result)
            self._query("INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?)", *row)
            update = "UPDATE attempts SET shingles = ?, own_code = ? WHERE id = ?"
            self._query(update, code.shingles, code.text, attempt)

    def own_code(self, attempt: int) -> OwnCode:
        rows = self._query("SELECT shingles, own_code FROM attempts WHERE id = ?", attempt)
        return OwnCode(*rows[0]) if rows else OwnCode()

    def shingles(self) -> dict[int, bytes]:
        return dict(self._query("SELECT id, shingles FROM attempts"))

    def decisions(self) -> Decisions:
        rows = self._query("SELECT * FROM decisions ORDER BY id")
        return Decisions([Decision(*row[:6], value=_CHOICE.decode(row[6])) for row in rows])  # type: ignore[misc]

    def decide(
        self,
        kind: str,
        subjects: Sequence[str],
        question: str,
        value: AnyChoice | None,
        *,
        author: str,
        seen: int,
    ) -> int:
        """Record it under the first subject. `seen` is the last one that its author knew of."""
        with self.transaction():
            [(latest,)] = self._query(
                "SELECT coalesce(max(id), 0) FROM decisions WHERE kind = ? AND question = ? "
                f"AND subject IN ({', '.join('?' * len(subjects))})",
                *(kind, question, *subjects),
            )
            if latest != seen:
                raise Conflict
            row = _now(), author, kind, subjects[0], question, json.encode(value)
            self._query("INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?)", *row)
            return self._last_id()

    def _last_id(self) -> int:
        return int(self._query("SELECT last_insert_rowid()")[0][0])


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
