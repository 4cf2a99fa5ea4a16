"""Opens an SQLite file, and guards it against being lost, replaced or shared by two runs."""

import contextlib
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from autograder.errors import AutograderError

_LOCK_SECONDS = 60


class AlreadyRunning(AutograderError):
    pass


@contextlib.contextmanager
def sole_run(folder: Path) -> Iterator[None]:
    """An SQLite lock works on every system, and is released if the process is killed."""
    folder.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(folder / ".lock", timeout=0.2)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = MEMORY")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise AlreadyRunning(f"Another run is grading into {folder}.") from None
        yield


class DatabaseFile:
    """Threads take turns at it."""

    def __init__(self, path: Path, migrate: Callable[[sqlite3.Connection], None]) -> None:
        self._path = path
        self.lock = threading.RLock()
        self.db = sqlite3.connect(
            path, timeout=_LOCK_SECONDS, isolation_level=None, check_same_thread=False
        )
        self._identity = path.stat()
        try:
            # Not WAL, which keeps commits in a second file and fails on a network drive.
            self.db.execute("PRAGMA journal_mode = DELETE")
            # A commit is the journal's deletion, which FULL would not flush.
            self.db.execute("PRAGMA synchronous = EXTRA")
            migrate(self.db)
        except sqlite3.DatabaseError as error:
            self.db.close()
            raise AutograderError(f"{path} cannot be opened: {error}.") from None

    @property
    def problem(self) -> str:
        """Say so if the connection no longer leads to the file that is in the folder."""
        now = self._path.stat() if self._path.exists() else None
        if now and now.st_size and os.path.samestat(now, self._identity):
            return ""
        return (
            f"{self._path} has been deleted, emptied or replaced since it was opened, so nothing "
            "can be saved. Start this command again."
        )

    @property
    def revision(self) -> tuple[int, int]:
        """The first changes when another connection writes, and the second when this one does."""
        with self.lock:
            return self.query("PRAGMA data_version")[0][0], self.db.total_changes

    def query(self, statement: str, *values: object) -> list[Any]:
        with self.lock:
            return self.db.execute(statement, values).fetchall()

    @contextlib.contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[sqlite3.Connection]:
        """Every write goes through this."""
        with self.lock:
            db = self.db
            if db.in_transaction:
                yield db
                return
            if writes and (problem := self.problem):
                raise AutograderError(problem)
            db.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            with db:
                yield db

    def fact(self, name: str) -> Any:
        rows = self.query("SELECT value FROM facts WHERE name = ?", name)
        return rows[0][0] if rows else None

    def set_fact(self, name: str, value: bytes | str) -> None:
        if self.fact(name) != value:
            with self.transaction():
                self.query("REPLACE INTO facts VALUES (?, ?)", name, value)

    def close(self) -> None:
        with self.lock:
            self.db.close()


def no_results(folder: Path) -> AutograderError:
    return AutograderError(f"{folder} holds no results. Run `autograder grade` first.")
