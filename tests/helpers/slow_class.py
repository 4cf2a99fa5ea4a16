"""A class that takes long enough to grade that a test can interrupt it."""

import contextlib
import sqlite3

from tests.helpers.course import DOUBLE, SQUARE, notebook


def slow_class(size):
    pause = "import time\ntime.sleep(0.1)"
    return {
        f"s{n}.ipynb": notebook(pause, DOUBLE, SQUARE if n % 2 else "square = abs")
        for n in range(size)
    }


def expected_totals(size):
    return {f"s{n}": "3" if n % 2 else "2" for n in range(size)}


def recorded(course):
    with (
        contextlib.suppress(sqlite3.Error),
        contextlib.closing(sqlite3.connect(course.out / "gradebook.sqlite")) as db,
    ):
        return db.execute("SELECT count(*) FROM results").fetchone()[0]
    return 0
