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
        self._db = sqlite3.connect(
            path, timeout=_LOCK_SECONDS, isolation_level=None, check_same_thread=False
        )
        self._identity = path.stat()
        try:
            # Not WAL, which keeps commits in a second file and fails on a network drive.
            self._db.execute("PRAGMA journal_mode = DELETE")
            self._db.execute("PRAGMA synchronous = FULL")
            schema.migrate(self._db)
        except sqlite3.DatabaseError as error:
            self._db.close()
            raise AutograderError(f"{path} cannot be opened: {error}.") from None

    @property
    def db(self) -> sqlite3.Connection:
        """Return the connection, if it still leads to the gradebook that is in the folder."""
        if not self._db.in_transaction:
            now = self._path.stat() if self._path.exists() else None
            if not (now and now.st_size and os.path.samestat(now, self._identity)):
                raise AutograderError(
                    f"{self._path} has been deleted, emptied or replaced since it was opened, "
                    "so nothing was saved. Start this command again."
                )
        return self._db

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        db = self.db
        if db.in_transaction:
            yield db
            return
        db.execute("BEGIN IMMEDIATE")
        with db:
            yield db

    def close(self) -> None:
        self._db.close()


def no_results(folder: Path) -> AutograderError:
    return AutograderError(f"{folder} holds no results. Run `autograder grade` first.")
