"""Gradebooks that released versions wrote open whole.

Each was written by that release from `helpers.sample_term`, with every kind of decision, and
stands beside the scores.csv that the release made from it.
"""

import contextlib
import shutil
import sqlite3
from pathlib import Path

import pytest

from tests.helpers.course import CHECKS, read_csv, with_essay, write
from tests.helpers.decisions import decide, snapshot
from tests.helpers.sample_term import sample_course

RELEASED = Path(__file__).with_name("released")


@pytest.fixture(params=[1, 2], ids="format {}".format)
def course(request, tmp_path):
    course = sample_course(tmp_path)
    course.out.mkdir(parents=True)
    shutil.copy(RELEASED / f"gradebook-{request.param}.sqlite", course.out / "gradebook.sqlite")
    course.expected = read_csv(RELEASED / f"scores-{request.param}.csv")
    with contextlib.closing(sqlite3.connect(course.out / "gradebook.sqlite")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (request.param,)
        course.history = db.execute("SELECT id, made_at, author, kind FROM decisions").fetchall()
    return course


def assert_as_released(course):
    assert read_csv(course.out / "scores.csv") == course.expected
    assert "See lecture 2." in course.feedback("bo")
    assert "Twice, not thrice." in course.feedback("Untitled")
    assert "Comment for cy." in course.feedback("004")


def test_it_opens_with_every_decision_and_the_same_scores(course):
    history = snapshot(course).decisions.history
    assert [(d.id, d.made_at, d.author, d.kind) for d in history] == course.history
    assert_as_released(course)


def test_its_download_adds_no_attempt_and_moves_no_score(course):
    attempts = len(snapshot(course).attempts)
    course.grade({})
    assert len(snapshot(course).attempts) == attempts
    assert_as_released(course)


def test_an_attempt_whose_helpers_were_never_stored_waits_for_its_download(course):
    write(course.assignment, {"test_hw.py": CHECKS.replace("(7)", "(8)")})
    course.run("grade", "hw")
    rows = course.scores()
    assert (rows["bo"]["status"], rows["cy"]["status"]) == ("graded", "pending")
    assert "needs its download" in rows["cy"]["remark"]
    course.grade({})
    assert_as_released(course)


def test_its_decisions_go_on_working(course):
    late = {"gus/hw/hw.ipynb": with_essay("Late."), "gus/hw/timestamp.txt": "2027-03-20 12:00:00"}
    course.grade(late)
    decide(course, "Mark", "gus", "essay")
    decide(course, "Override", "bo", "square", withdraw="")
    rows = course.scores()
    assert (rows["gus"]["total"], rows["gus"]["late_percent"]) == ("3", "")
    assert rows["bo"]["square"] == "0"
