"""gradebook.sqlite is whole by itself, and its loss is never passed over."""

import contextlib
import os
import shutil
import sqlite3

import pytest

from autograder import AutograderError
from tests.helpers.course import HALF_RIGHT, RIGHT
from tests.helpers.decisions import decide, opened

CLASS = {f"s{n}.ipynb": HALF_RIGHT for n in range(10)}


def test_a_copy_made_while_review_is_open_has_every_decision(course):
    course.grade(CLASS)
    with opened(course):
        for n in range(10):
            decide(course, "Override", f"s{n}", score=1.5)
        (backup := course.folder / "backup").mkdir()
        shutil.copy(course.out / "gradebook.sqlite", backup)
        assert [file.name for file in course.out.glob("gradebook*")] == ["gradebook.sqlite"]
    course.run("export", backup, "--to", "canvas")
    assert (backup / "export/canvas.csv").read_text().count(",1.5") == 10


def start_afresh(course):
    shutil.rmtree(course.out)
    course.grade({})


@pytest.mark.parametrize(
    "lose",
    [
        start_afresh,
        lambda course: os.remove(course.out / "gradebook.sqlite"),
        lambda course: os.truncate(course.out / "gradebook.sqlite", 0),
    ],
    ids=["replaced", "deleted", "emptied"],
)
def test_nothing_is_saved_into_a_gradebook_that_has_gone(course, lose):
    course.grade({"ada.ipynb": RIGHT})
    with (
        pytest.raises(AutograderError, match="deleted, emptied or replaced"),
        opened(course) as book,
    ):
        lose(course)
        before = course.scores()
        with pytest.raises(AutograderError, match="nothing can be saved"):
            book.decide("Override", "ada", "", None, 0)
    assert course.scores() == before


@pytest.mark.parametrize("size", [0, 5000])
def test_a_gradebook_that_was_cut_short_is_not_started_afresh(course, size):
    course.grade({"ada.ipynb": RIGHT})
    decide(course, "Override", "ada", score=1.5)
    os.truncate(course.out / "gradebook.sqlite", size)
    done = course.run("grade", "hw", "class")
    assert (done.returncode, "gradebook.sqlite" in done.stderr) == (2, True)
    assert course.totals() == {"ada": "1.5"}


def test_a_file_is_stored_once(course):
    data = os.urandom(1 << 20)
    course.grade(
        {f"s{n}/{name}": d for n in range(5) for name, d in [("hw.ipynb", RIGHT), ("d", data)]}
    )
    with contextlib.closing(sqlite3.connect(course.out / "gradebook.sqlite")) as db:
        assert db.execute("SELECT count(*) FROM files").fetchone() == (2,)
