"""Opens gradebook.sqlite, and guards it against being lost, replaced or shared by two runs."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from autograder.errors import AutograderError
from autograder.folders import GRADEBOOK_FILE
from autograder.store import schema

_LOCK_SECONDS = 60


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


class GradebookFile:
    def __init__(self, folder: Path, *, create: bool) -> None:
        self._path = path = folder / GRADEBOOK_FILE
        if not (path.exists() and path.stat().st_size):
            if (folder / "scores.csv").exists():
                raise AutograderError(
                    f"{path} is missing or empty, and scores.csv may be the last copy of its "
                    "marks. Restore it from a backup, or move scores.csv away to start afresh."
                )
            if not create:
                raise no_results(folder)
        self.db = sqlite3.connect(
            path, timeout=_LOCK_SECONDS, isolation_level=None, check_same_thread=False
        )
        self._identity = path.stat()
        try:
            # Not WAL, which keeps commits in a second file and fails on a network drive.
            self.db.execute("PRAGMA journal_mode = DELETE")
            self.db.execute("PRAGMA synchronous = FULL")
            schema.migrate(self.db)
        except sqlite3.DatabaseError as error:
            self.db.close()
            raise AutograderError(f"{path} cannot be opened: {error}.") from None

    @property
    def problem(self) -> str:
        """Say so if the connection no longer leads to the gradebook that is in the folder."""
        now = self._path.stat() if self._path.exists() else None
        if now and now.st_size and os.path.samestat(now, self._identity):
            return ""
        return (
            f"{self._path} has been deleted, emptied or replaced since it was opened, so nothing "
            "can be saved. Start this command again."
        )

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Every write goes through this."""
        db = self.db
        if db.in_transaction:
            yield db
            return
        if problem := self.problem:
            raise AutograderError(problem)
        db.execute("BEGIN IMMEDIATE")
        with db:
            yield db

    def close(self) -> None:
        self.db.close()


def no_results(folder: Path) -> AutograderError:
    return AutograderError(f"{folder} holds no results. Run `autograder grade` first.")
