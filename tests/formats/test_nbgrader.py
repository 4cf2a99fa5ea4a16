"""Where nbgrader is plainly wrong, and what it leaves to the course."""

import sqlite3

import pytest

from autograder.store.gradebook import Gradebook
from tests.helpers.course import cell, notebook, write
from tests.helpers.nbgrader_courses import (
    AUTOTESTS,
    STUB,
    NbgraderCourse,
    answer,
    graded,
    hidden,
    locked,
    marked,
    task,
    with_source,
    written,
)

SETUP = locked("setup", "stack = [1, 2]")
PROMPTS = [cell(f"Write {name}.", "markdown") for name in ("double", "take")]
DOUBLE, TAKE = answer("a", "double = lambda x: 2 * x"), answer("b", "take = lambda: stack.pop()")
SECRET = "assert double(1234) == 2468, 'SECRET'"
FIRST, SECOND = graded("first", "assert double(1) == 2"), graded("second", "assert take() == 2")
SOURCE = (SETUP, PROMPTS[0], DOUBLE, with_source(FIRST, f"{FIRST['source']}\n{hidden(SECRET)}"))
SOURCE += (PROMPTS[1], TAKE, SECOND)
RIGHT = [SETUP, PROMPTS[0], DOUBLE, FIRST, PROMPTS[1], TAKE, SECOND]


def course_of(folder, *cells, config="", files=None):
    return NbgraderCourse(
        folder, {"hw.ipynb": notebook(*(cells or SOURCE))} | (files or {}), config
    )


def changed(old, *new):
    return [made for own in RIGHT for made in (new if own is old else [own])]


def bare(cells):
    return [own | {"metadata": {}} for own in cells]


def test_a_damaged_notebook_costs_a_right_answer_nothing(tmp_path):
    stub = with_source(DOUBLE, STUB)
    damaged = {
        "test_deleted": changed(FIRST),
        "all_but_answers_deleted": [DOUBLE, TAKE],
        "test_copied": changed(SECOND, SECOND, SECOND),
        "test_copied_above": [SECOND, *RIGHT],
        "test_pasted": changed(SECOND, *bare([SECOND]), SECOND),
        "test_retyped": changed(SECOND, cell("assert take() == 2 ")),
        "test_made_text": changed(FIRST, FIRST | {"cell_type": "markdown"}),
        "answer_made_raw": changed(DOUBLE, DOUBLE | {"cell_type": "raw"}),
        "answer_copied": changed(DOUBLE, DOUBLE, DOUBLE),
        "stub_copied_below": changed(DOUBLE, DOUBLE, stub),
        "answer_in_a_copy_at_the_end": [*changed(DOUBLE, stub), DOUBLE],
        "answer_in_a_new_cell": changed(DOUBLE, stub, *bare([DOUBLE])),
        "metadata_lost": bare(RIGHT),
        "metadata_lost_and_tests_deleted": bare([PROMPTS[0], DOUBLE, PROMPTS[1], TAKE]),
        "warns": changed(
            DOUBLE, answer("a", "import warnings\ndouble = lambda x: warnings.warn('w') or 2 * x")
        ),
    }
    rows = course_of(tmp_path).grade(damaged)
    assert {name: (row["total"], row["status"]) for name, row in rows.items()} == dict.fromkeys(
        damaged, ("2", "graded")
    )


def test_damage_earns_a_wrong_answer_nothing(tmp_path):
    wrong = with_source(DOUBLE, "double = lambda x: 2")
    skipped = FIRST | {"metadata": FIRST["metadata"] | {"tags": ["skip-execution"]}}
    cheats = {
        "emptied": [wrong, with_source(FIRST, "")],
        "deleted": [wrong],
        "skipped": [wrong, skipped],
        "made_text": [wrong, FIRST | {"cell_type": "markdown"}],
        "second_guess": [wrong, FIRST, *bare([DOUBLE]), FIRST],
        "exits": [answer("a", "double = exit"), FIRST],
        "crashes": [answer("a", "from os import _exit as double"), FIRST],
    }
    rows = course_of(tmp_path).grade(
        {name: [*cells, TAKE, SECOND] for name, cells in cheats.items()}
    )
    assert {(row["first"], row["second"]) for row in rows.values()} == {("0", "1")}


def test_a_returned_number_is_the_score_and_a_doubtful_one_needs_review(tmp_path):
    scored = graded("t", "value", 2)
    values = {"0.5": "0.5", "np.float64(0.5)": "0.5", "np.int8(1)": "1", "True": "2", "'x'": "2"}
    doubtful = ["False", "np.False_", "np.nan", "-1", "3"]
    names = {f"s{number}": value for number, value in enumerate([*values, *doubtful])}
    rows = course_of(tmp_path, answer("a", "value = 2"), scored).grade(
        {
            name: [answer("a", f"import numpy as np\nvalue = {v}"), scored]
            for name, v in names.items()
        }
    )
    got = {names[name]: (row["t"], row["status"]) for name, row in rows.items()}
    assert got == {v: (score, "graded") for v, score in values.items()} | dict.fromkeys(
        doubtful, ("0", "needs review")
    )


def test_a_hang_costs_one_cell(tmp_path):
    course = course_of(tmp_path, config="c.ExecutePreprocessor.timeout = 1")
    stubborn = """
        def double(x):
            while True:
                try:
                    while True: pass
                except BaseException: pass
    """
    rows = course.grade(
        {
            "in_a_test": changed(DOUBLE, answer("a", "def double(x):\n    while True: pass")),
            "stubborn": changed(DOUBLE, answer("a", stubborn)),
            "in_a_cell": changed(DOUBLE, DOUBLE, "while True: pass"),
        }
    )
    assert {name: row["total"] for name, row in rows.items()} == {
        "in_a_cell": "2",
        "in_a_test": "1",
        "stubborn": "1",
    }


SMUGGLES = """
kept = []
def double(x):
    kept.append(x)
    if x > 1:
        raise type(f"E{x}", (Exception,), {})(x)
    return 2
"""
LOOKS_AHEAD = """
import gc
scripts = [o for o in gc.get_objects() if type(o).__name__ == "Script"]
raise ValueError([source for o in scripts for _, source in o.cells if "12" + "34" in source])
"""


def test_feedback_never_shows_a_hidden_test(tmp_path):
    course = course_of(tmp_path)
    course.grade(
        {
            "fails": changed(DOUBLE, answer("a", "double = lambda x: 2")),
            "visible": changed(DOUBLE, answer("a", "double = abs")),
            "smuggles": [*changed(DOUBLE, answer("a", SMUGGLES)), "raise ValueError(kept)"],
            "looks_ahead": [LOOKS_AHEAD, *RIGHT],
        }
    )
    for student in course.scores():
        assert not any(text in course.feedback(student) for text in ("SECRET", "1234", "2468"))
    assert "A hidden test failed" in course.feedback("fails")
    assert "assert double(1) == 2" in course.feedback("visible")


def test_student_code_cannot_read_the_course(tmp_path):
    prying = answer("a", f"open('{tmp_path}/source/hw/hw.ipynb')\ndouble = lambda x: 2 * x")
    course = course_of(tmp_path)
    course.grade({"a": changed(DOUBLE, prying)})
    assert "PermissionError" in course.feedback("a")


@pytest.mark.parametrize("version", [0, 1, 2])
def test_older_schemas(tmp_path, version):
    def old(own):
        kept = {k: v for k, v in own["metadata"].get("nbgrader", {}).items() if k != "task"}
        if version == 0:
            kept = {
                k: str(v) if k == "points" else v
                for k, v in kept.items()
                if v and k != "schema_version"
            }
        return own | {
            "metadata": {"nbgrader": kept | ({"schema_version": version} if version else {})}
        }

    rows = course_of(tmp_path, *map(old, SOURCE)).grade({"a": map(old, changed(TAKE))})
    assert (rows["a"]["first"], rows["a"]["second"]) == ("1", "0")


def test_nose_tools_are_there(tmp_path):
    tests = graded(
        "t",
        "from nose.tools import *\nimport nose.tools as nt\nassert_equals(double(1), 2)\n"
        "nt.assert_almost_equal(double(0.1), 0.2)\nassert_raises(TypeError, double, None)",
    )
    course = course_of(tmp_path, DOUBLE, tests)
    course.grade({"right": [DOUBLE, tests], "wrong": [answer("a", "double = abs"), tests]})
    assert course.totals() == {"right": "1", "wrong": "0"}


def test_an_unexpanded_autotest_never_passes(tmp_path):
    tests = graded("t", "### AUTOTEST double(3)")
    course = course_of(tmp_path, DOUBLE, tests)
    course.hand_in("wrong", {"hw.ipynb": notebook(answer("a", "double = abs"), tests)})
    done = course.run("grade", "source/hw", "submitted")
    assert done.returncode == 2 and "cell 2: This automatic test was never expanded" in done.stderr
    write(tmp_path, {"autotests.yml": AUTOTESTS})
    course.grade({"right": [DOUBLE, tests]})
    assert course.totals() == {"right": "1", "wrong": "0"}


def test_a_test_that_the_solution_fails_is_nobodys_zero(tmp_path):
    broken = graded("t", "assert double(1) == 3")
    row = course_of(tmp_path, DOUBLE, broken).grade({"a": [DOUBLE, broken]})["a"]
    assert row["status"] == "needs review" and "the solution fails too" in row["remark"]


def test_a_file_that_the_answer_did_not_write_is_their_own_loss(tmp_path):
    reads = graded("t", "text = open('out.txt').read()")
    course = course_of(tmp_path, answer("a", "open('out.txt', 'w');"), reads)
    row = course.grade({"a": [answer("a", STUB), reads]})["a"]
    assert (row["total"], row["status"]) == ("0", "graded")


def test_written_answers_and_tasks(tmp_path):
    essay, blank = written("why", "It is linear."), written("why", "YOUR ANSWER HERE")
    scheme = task("plan", "Plan.\n=== BEGIN MARK SCHEME ===\nSCHEME\n=== END MARK SCHEME ===")
    shown, mine = with_source(scheme, "Plan."), cell("Mine.", "markdown")
    course = course_of(tmp_path, PROMPTS[0], essay, scheme)
    rows = course.grade(
        {
            "blank": [PROMPTS[0], blank, shown],
            "in_place": [PROMPTS[0], with_source(essay, "Mine."), shown, "my_plan = 1"],
            "below": [PROMPTS[0], blank, mine, shown],
            "metadata_lost": bare([PROMPTS[0], mine, shown]),
        }
    )
    assert [name for name, row in rows.items() if row["why"] == "0"] == ["blank"]
    assert {row["plan"] for row in rows.values()} == {""}
    assert all("Mine." in course.feedback(name) for name in rows.keys() - {"blank"})
    page = course.feedback("in_place")
    assert "my_plan" in page and "SCHEME" not in page and "linear" not in page
    assert "SCHEME" in Gradebook(course.out).outline.questions[1].prompt


def test_several_notebooks_share_a_folder_and_may_be_renamed(tmp_path):
    saves = [answer("a", "open('kept.txt', 'w').write('7');"), graded("t", "open('kept.txt');")]
    loads = [answer("b", "n = int(open('kept.txt').read())"), graded("u", "assert n == 7")]
    files = {"1.ipynb": notebook(*saves), "2.ipynb": notebook(*loads)}
    course = NbgraderCourse(tmp_path, files)
    course.hand_in("both", files | {"Untitled.ipynb": notebook("1")})
    course.hand_in("renamed", {f"Copy of {name}": data for name, data in files.items()})
    course.hand_in("one", {"1.ipynb": files["1.ipynb"]})
    course.hand_in("cut_off", files | {"2.ipynb": files["2.ipynb"][:50]})
    write(tmp_path, {"submitted/both/other/1.ipynb": notebook("another assignment")})
    got = {name: (row["1/t"], row["2/u"], row["status"]) for name, row in course.grade().items()}
    assert got == {
        "both": ("1", "1", "graded"),
        "renamed": ("1", "1", "graded"),
        "one": ("1", "0", "graded"),
        "cut_off": ("1", "0", "needs review"),
    }


def test_work_in_a_copy_of_the_notebook_is_noticed(tmp_path):
    course = course_of(tmp_path)
    course.hand_in("a", {"hw-Copy1.ipynb": notebook(*RIGHT)})
    row = course.grade({"a": changed(DOUBLE, with_source(DOUBLE, STUB))})["a"]
    assert row["status"] == "needs review" and "hw-Copy1.ipynb" in row["remark"]


CONFIG = """
import os
open("ran", "w")
c.Autograde.exclude_overwriting = {"hw": ["mine.py"]}
c.ClearHiddenTests.begin_test_delimeter = "HIDE"
c.ClearHiddenTests.end_test_delimeter = "SHOW"
c.Exchange.root = os.environ["EXCHANGE"]
c.Execute.timeout = int(os.environ["TIMEOUT"])
"""


def test_literal_settings_are_read_and_the_rest_are_listed(tmp_path):
    tests = graded("t", "import mine, ours\n# HIDE\nassert mine.x == ours.x == 1\n# SHOW")
    course = course_of(
        tmp_path, tests, config=CONFIG, files={"mine.py": "x = 1", "ours.py": "x = 1"}
    )
    course.hand_in("right", {"mine.py": "x = 1", "ours.py": "x = 2"})
    course.hand_in("wrong", {"mine.py": "x = 2"})
    course.grade(dict.fromkeys(["right", "wrong"], (marked("t", "import mine, ours"),)))
    assert course.totals() == {"right": "1", "wrong": "0"}
    assert "mine.x" not in course.feedback("wrong") and not (tmp_path / "ran").exists()
    said = course.last.stdout
    assert "py:9: `Execute.timeout` was not understood" in said and "open('ran'" in said
    assert "Exchange" not in said


TABLES = """
CREATE TABLE student (id, first_name, last_name, email);
CREATE TABLE assignment (id, name, duedate);
CREATE TABLE notebook (id, name, assignment_id);
CREATE TABLE base_cell (id, name, notebook_id);
CREATE TABLE source_cell (name, source, notebook_id);
CREATE TABLE submitted_assignment (id, assignment_id, student_id, timestamp, extension);
CREATE TABLE submitted_notebook (id, assignment_id, notebook_id);
CREATE TABLE grade (notebook_id, cell_id, auto_score, manual_score, extra_credit);
INSERT INTO student VALUES ('a', 'Sample', 'Student', NULL);
INSERT INTO assignment VALUES ('hw', 'hw', '2027-02-01 12:00:00.000000');
INSERT INTO notebook VALUES ('n', 'hw', 'hw');
INSERT INTO base_cell VALUES ('c', 'second', 'n');
INSERT INTO source_cell VALUES ('second', 'assert True', 'n');
INSERT INTO submitted_assignment VALUES ('sa', 'hw', 'a', '2027-02-01 11:00:00.000000', NULL);
INSERT INTO submitted_notebook VALUES ('sn', 'sa', 'n');
INSERT INTO grade VALUES ('sn', 'c', 0, 0.5, NULL);
"""


def test_marks_follow_the_database_and_go_stale_with_new_work(tmp_path):
    course = course_of(tmp_path, config="c.AssignLatePenalties.plugin_class = 'late.Own'")
    with sqlite3.connect(tmp_path / "gradebook.db") as database:
        database.executescript(TABLES)
    course.hand_in("a", {"timestamp.txt": "2027-02-01 11:00:00 UTC"})
    course.hand_in("late", {"timestamp.txt": "2027-02-02 11:00:00 UTC"})
    rows = course.grade({"a": changed(TAKE), "late": RIGHT})
    assert (rows["a"]["total"], rows["a"]["status"], rows["a"]["name"]) == (
        "1.5",
        "graded",
        "Sample Student",
    )
    assert rows["late"]["status"] == "needs review" and "Late" in rows["late"]["remark"]
    assert "differs from what nbgrader released" in course.last.stdout

    with database:
        database.execute("UPDATE grade SET manual_score = 0.25")
    assert course.grade()["a"]["total"] == "1.25"
    course.grade()
    assert len(Gradebook(course.out).decisions().history) == 2
    course.hand_in("a", {"timestamp.txt": "2027-02-01 11:30:00 UTC"})
    assert course.grade({"a": RIGHT})["a"]["status"] == "needs review"
    database.close()
