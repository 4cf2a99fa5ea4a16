"""Scores equal those of the real nbgrader, on generated courses."""

import json
import os
import shutil

import pytest

from tests.helpers import peers
from tests.helpers.course import read_csv
from tests.helpers.nbgrader_courses import generate

pytestmark = pytest.mark.slow
AUTOMATIC_SCORES = """
import json
from nbgrader.api import Gradebook
with Gradebook("sqlite:///gradebook.db") as book:
    print(json.dumps({
        handed.student.id: {
            f"{notebook.name}/{grade.name}": grade.auto_score
            for notebook in handed.notebooks for grade in notebook.grades
        }
        for handed in book.assignment_submissions("hw")
    }))
"""
MARKING = """
from nbgrader.api import Gradebook
with Gradebook("sqlite:///gradebook.db") as book:
    book.add_student("absent", first_name="Sample", last_name="Absentee", email="a@example.org")
    book.update_or_create_student("s0", first_name="Sample", last_name="Zero")
    book.grant_extension("hw", "s3", days=2)
    for number, handed in enumerate(book.assignment_submissions("hw")):
        for notebook in handed.notebooks:
            for grade in notebook.grades:
                if grade.auto_score is None:
                    grade.manual_score = number % 3
    book.find_grade("t0", "one", "hw", "s0").manual_score = 0.75
    book.find_grade("t1", "one", "hw", "s0").extra_credit = 4
    book.find_grade("why", "one", "hw", "s0").manual_score = 2.5
    book.find_comment("f0", "one", "hw", "s0").manual_comment = "Mind the sign."
    book.db.commit()
"""


@pytest.fixture(scope="module", params=range(int(os.environ.get("NBGRADER_ROUNDS", 1))))
def course(request, tmp_path_factory):
    peer, folder = peers.nbgrader(), tmp_path_factory.mktemp("course")
    course = generate(folder, request.param, 6, peer)
    peer.run("nbgrader", "autograde", "hw", cwd=folder)
    course.peer = peer
    course.theirs = json.loads(peer.run("python", "-c", AUTOMATIC_SCORES, cwd=folder))
    return course


def automatic_scores(course, out):
    course.out = course.folder / out
    rows = course.grade(None, "--out", out)
    return {
        student: {id: float(rows[student][id]) if rows[student][id] else None for id in theirs}
        for student, theirs in course.theirs.items()
    }


def test_every_cell_scores_as_in_nbgrader(course):
    assert len({str(scores) for scores in course.theirs.values()}) == len(course.theirs)
    assert automatic_scores(course, "first") == course.theirs
    assert "differs from what nbgrader released" not in course.last.stdout


def test_autotests_are_expanded_where_there_is_no_database(course, tmp_path):
    shutil.move(course.folder / "gradebook.db", tmp_path)
    try:
        assert automatic_scores(course, "alone") == course.theirs
    finally:
        shutil.move(tmp_path / "gradebook.db", course.folder)


def test_the_exported_sheet_has_nbgraders_marks_extensions_and_penalties(course):
    folder, peer = course.folder, course.peer
    peer.run("python", "-c", MARKING, cwd=folder)
    peer.run("nbgrader", "autograde", "hw", "--student=s3", "--force", cwd=folder)
    peer.run("nbgrader", "export", cwd=folder)
    before = (folder / "gradebook.db").read_bytes()
    automatic_scores(course, "marked")
    course.run("export", "marked", "--to", "nbgrader")

    def table(path):
        header, *rows = read_csv(path)
        # nbgrader fixes a penalty before the marking, so a late student keeps their manual marks.
        rows = [row for row in rows if row[3] != "s2"]
        return header, sorted([*row[:7], *map(float, row[7:])] for row in rows)

    assert table(folder / "marked/export/grades.csv") == table(folder / "grades.csv")
    assert course.totals()["s2"] == "0" and "Mind the sign." in course.feedback("s0")
    assert (folder / "gradebook.db").read_bytes() == before
