"""Reads and writes the gradebook."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from msgspec import json

from autograder.errors import AutograderError
from autograder.folders import GRADEBOOK_FILE
from autograder.model.assignment import Outline
from autograder.model.attempt import Attempt, Contents, Sender
from autograder.model.person import Person
from autograder.model.results import Result, Status
from autograder.store.claims import Claims
from autograder.store.decisions import AnyChoice, Decision, Decisions
from autograder.store.file import DatabaseFile, no_results
from autograder.store.people import number_people, relist
from autograder.store.practice import PracticeLog
from autograder.store.schema import migrate_gradebook

SERVED = "served"
"""The fact that a course's server has set. The roster is then the course's."""
_RESULT, _SENDER = json.Decoder(Result), json.Decoder(Sender)
_CHOICE = json.Decoder(AnyChoice | None)
_PENDING = Result(Status.PENDING, "Not graded with the current checks yet.")
_NEEDS_FILES = Result(Status.PENDING, "Only its notebook is stored, so it needs its download.")


class Conflict(Exception):
    """Someone else decided the same thing first."""

    def __init__(self, version: int, author: str) -> None:
        self.version, self.author = version, author


@dataclass(frozen=True)
class OwnCode:
    """What an attempt adds to the handout, for comparing it with others."""

    shingles: bytes = b""
    text: str = ""


class Extent(NamedTuple):
    """The last id in each table that only grows."""

    attempts: int = 0
    results: int = 0
    decisions: int = 0


NOTHING_YET = Extent()


class Gradebook:
    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.folder = folder
        _require_file(folder, create)
        self._file = file = DatabaseFile(folder / GRADEBOOK_FILE, migrate_gradebook)
        self._query, self.fact, self.set_fact = file.query, file.fact, file.set_fact
        self.lock, self.transaction, self.close = file.lock, file.transaction, file.close
        self.practice, self.claims = PracticeLog(file), Claims(file)
        if not create and self.fact("outline") is None:
            self.close()
            raise no_results(folder)

    @property
    def problem(self) -> str:
        return self._file.problem

    @property
    def revision(self) -> tuple[int, int]:
        return self._file.revision

    def extent(self) -> Extent:
        last = (f"(SELECT coalesce(max(id), 0) FROM {table})" for table in Extent._fields)
        return Extent(*self._query(f"SELECT {', '.join(last)}")[0])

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

    def number_members(self, people: dict[int, Person]) -> dict[int, int]:
        """A course's member keeps their number here, however their row of the roster changes."""
        with self.transaction() as db:
            known = json.decode(self.fact("members") or "{}", type=dict[int, int])
            relist(db, {known[member]: people[member] for member in known.keys() & people.keys()})
            numbers = number_people(db, list(people.values()))
            known |= {member: numbers[person] for member, person in people.items()}
            self.set_fact("members", json.encode(known))
        return known

    def add_attempt(self, sender: Sender, contents: Contents, origin: str) -> Attempt:
        digest = contents.digest
        now = _now()
        refusal = contents.refused and json.encode(contents.refused)
        with self.transaction():
            self._query(
                "INSERT INTO attempts (sender, digest, origin, refusal, received_at) "
                "VALUES (?, ?, ?, ?, ?)",
                *(json.encode(sender), digest, origin, refusal, now),
            )
            id = self._last_id()
            files_digest = self._keep_files(id, contents)
        result = contents.refused or _PENDING
        return Attempt(id, sender, digest, files_digest, origin, bool(refusal), result, now)

    def complete_files(self, attempt: int, contents: Contents) -> None:
        with self.transaction():
            self._keep_files(attempt, contents)
            self._note_correction()

    def _note_correction(self) -> None:
        """A reader that follows only new rows is to start again."""
        self.set_fact("corrections", str(int(self.fact("corrections") or 0) + 1))

    def _keep_files(self, attempt: int, contents: Contents) -> str:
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
            self._note_correction()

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

    def attempts(self, fingerprint: str | None, since: Extent = NOTHING_YET) -> list[Attempt]:
        """Return each with its last result from those checks, or with None, from any.

        With `since`, return only those that are new or have a new result.
        """
        rows = self._query(
            "SELECT id, sender, digest, files_digest, origin, refusal, received_at, "
            "(SELECT result FROM results WHERE attempt = attempts.id "
            "AND fingerprint = coalesce(?, fingerprint) "
            "ORDER BY id DESC LIMIT 1) FROM attempts WHERE id IN (SELECT id FROM attempts "
            "WHERE id > ? UNION SELECT attempt FROM results WHERE id > ?) ORDER BY id",
            *(fingerprint, since.attempts, since.results),
        )
        attempts = []
        for id, sender, digest, files, origin, refusal, at, stored in rows:
            waiting = _PENDING if files else _NEEDS_FILES
            result = _RESULT.decode(refusal or stored) if refusal or stored else waiting
            sender = _SENDER.decode(sender)
            attempts.append(Attempt(id, sender, digest, files, origin, bool(refusal), result, at))
        return attempts

    def last_result(self, attempt: int) -> Result | None:
        """From whichever checks."""
        select = "SELECT result FROM results WHERE attempt = ? ORDER BY id DESC LIMIT 1"
        return next((_RESULT.decode(stored) for (stored,) in self._query(select, attempt)), None)

    def never_graded(self) -> set[int]:
        rows = self._query("SELECT id FROM attempts EXCEPT SELECT attempt FROM results")
        return {id for (id,) in rows}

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
        return Decisions(self.decisions_since(NOTHING_YET))

    def decisions_since(self, since: Extent) -> list[Decision]:
        rows = self._query("SELECT * FROM decisions WHERE id > ? ORDER BY id", since.decisions)
        return [Decision(*row[:6], value=_CHOICE.decode(row[6])) for row in rows]  # type: ignore[misc]

    def decide(
        self,
        kind: str,
        subjects: Sequence[str],
        question: str,
        value: AnyChoice | None,
        *,
        author: str,
        seen: int,
        copy_to: str = "",
    ) -> int:
        """Record it under the first subject. `seen` is the last one that its author knew of.

        Saying the same thing twice, as a double click does, records it once.
        """
        with self.transaction():
            [(latest, by, was)] = self._query(
                "SELECT coalesce(max(id), 0), author, value FROM decisions "
                "WHERE kind = ? AND question = ? "
                f"AND subject IN ({', '.join('?' * len(subjects))})",
                *(kind, question, *subjects),
            )
            if latest != seen:
                if (by, was) == (author, json.encode(value)):
                    return int(latest)
                raise Conflict(latest, by or "")
            for subject in filter(None, (subjects[0], copy_to)):
                row = _now(), author, kind, subject, question, json.encode(value)
                self._query("INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?)", *row)
            return self._last_id()

    def _last_id(self) -> int:
        return int(self._query("SELECT last_insert_rowid()")[0][0])


def _require_file(folder: Path, create: bool) -> None:
    path = folder / GRADEBOOK_FILE
    if path.exists() and path.stat().st_size:
        return
    if (folder / "scores.csv").exists():
        raise AutograderError(
            f"{path} is missing or empty, and scores.csv may be the last copy of its "
            "marks. Restore it from a backup, or move scores.csv away to start afresh."
        )
    if not create:
        raise no_results(folder)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
