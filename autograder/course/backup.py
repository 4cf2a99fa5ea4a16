"""`autograder backup`: one zip from which the whole course can be served again."""

import contextlib
import os
import sqlite3
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from autograder.course.settings import RESULTS, read_course
from autograder.errors import AutograderError
from autograder.folders import GRADEBOOK_FILE, files_in
from autograder.model.assignment import settings_file_of
from autograder.model.course import COURSE_FILE, CourseSettings
from autograder.store.course import COURSE_DATABASE

_COURSE_FILES = (
    *(COURSE_FILE, "solutions", "assignments"),
    *("source", "source_with_tests", "release", "nbgrader_config.py", "gradebook.db"),
    *("autotests.yml", "requirements.txt", "environment.yml"),
)


def back_up(target: Path) -> int:
    """Return how many gradebooks it holds. An earlier backup stays until this one is whole."""
    settings = read_course()
    if target.exists() and not _is_backup(target):
        raise AutograderError(f"{target} exists, and is not a backup. Choose another name.")
    gradebooks = sorted(RESULTS.glob(f"*/{GRADEBOOK_FILE}"))
    files = sorted(set(_files_of(settings)) - {target})
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as scratch:
        draft, copy = Path(scratch, "draft.zip"), Path(scratch, "copy.sqlite")
        draft.touch(0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            # The people come last, so that the copy has the owner of each of its attempts.
            for database in (*gradebooks, *RESULTS.glob(COURSE_DATABASE)):
                _copy_database(database, copy)
                archive.write(copy, database)
                copy.unlink()
            for file in files:
                archive.write(file)
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    return len(gradebooks)


def _is_backup(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, COURSE_FILE).exists()


def _files_of(settings: CourseSettings) -> Iterator[Path]:
    entries = [Path(entry) for entry in settings.assignments]
    inside = [path for path in entries if not path.is_absolute() and ".." not in path.parts]
    for path in (*map(Path, _COURSE_FILES), *inside, *map(settings_file_of, inside)):
        yield from files_in(path)


def _copy_database(source: Path, copy: Path) -> None:
    """It is copied in one step, under a lock, so it holds no half of a change."""
    copy.touch(0o600)
    with (
        contextlib.closing(sqlite3.connect(source, timeout=60)) as live,
        contextlib.closing(sqlite3.connect(copy)) as still,
    ):
        still.execute("PRAGMA synchronous = OFF")
        live.backup(still)
