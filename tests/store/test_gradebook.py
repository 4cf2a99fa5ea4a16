"""Reruns grade only what changed, and nothing is lost however a run ends."""

import contextlib
import json
import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import time
from datetime import UTC, datetime

import pytest

from autograder import grade
from autograder.model.settings import LatePolicy
from autograder.scoring.late import Allowances
from tests.helpers.course import (
    CHECKS,
    COMMAND,
    DOUBLE,
    ESSAY,
    HALF_RIGHT,
    RIGHT,
    RUBRIC,
    Course,
    with_essay,
    write,
)
from tests.helpers.decisions import decide
from tests.helpers.downloads import NEEDS_HELPER
from tests.helpers.slow_class import expected_totals, recorded, slow_class

CLASS = {"ada.ipynb": RIGHT, "bo.ipynb": HALF_RIGHT}


def regrade(course, **options):
    return grade(course.assignment, course.folder / "class", out=course.out, **options)


def test_a_rerun_grades_only_what_changed(tmp_path):
    checks = "from shared.numbers import N\n" + CHECKS.replace("(7)", "(N)")
    course = Course(tmp_path, checks=checks)
    write(tmp_path, {"solutions/shared/numbers.py": "N = 7"})
    write(tmp_path / "class", CLASS)
    assert [regrade(course).graded for _ in range(2)] == [2, 0]

    write(tmp_path / "class", {"ada.ipynb": HALF_RIGHT})
    run = regrade(course)
    assert (run.graded, run.changes) == (1, {"ada": (3, 2)})

    write(tmp_path, {"solutions/shared/numbers.py": "N = 1"})
    assert "bo: 2 → 3 (+1)" in course.run("grade", "hw", "class").stdout
    for change in (
        {"assignment.toml": "seed = 5"},
        {"assignment.toml": "seed = 5\n[limits]\nmemory_mb = 999"},
        {"test_hw.py": checks + "EDITED = True"},
        {"hw.ipynb": (course.assignment / "hw.ipynb").read_bytes().replace(b"2 * x", b"x + x")},
    ):
        write(course.assignment, change)
        assert regrade(course).graded == 2
    assert regrade(course, sandbox=False).graded == 2


def test_a_changed_check_needs_no_download(course):
    course.grade(CLASS | {"cy/hw.ipynb": NEEDS_HELPER, "cy/helpers.py": DOUBLE})
    shutil.rmtree(course.folder / "class")
    write(course.assignment, {"test_hw.py": CHECKS.replace("(7)", "(1)")})
    done = course.run("grade", "hw")
    assert (done.returncode, done.stdout.split("\n")[0]) == (0, "Graded 3 submissions for hw.")
    assert course.totals() == {"ada": "3", "bo": "3", "cy": "3"}


def test_what_cannot_change_a_grade_causes_no_regrade(course):
    course.grade(CLASS)
    master = json.loads((course.assignment / "hw.ipynb").read_text())
    master["metadata"]["saved_by"] = "another editor"
    for cell in master["cells"]:
        cell["source"] = cell["source"].replace("Answer double.", "Now answer double.")
        cell.update({"execution_count": 5} if cell["cell_type"] == "code" else {})
    changes = {
        "hw.ipynb": json.dumps(master).encode(),
        "test_hw.py": f"# A comment.\n{CHECKS}",
        "notes.md": "For next year.",
    }
    write(course.assignment, changes)
    assert regrade(course).graded == 0


def test_the_old_download_does_not_undo_a_replacement(course):
    course.grade(CLASS)
    write(course.folder, {"late/bo.ipynb": RIGHT})
    course.run("grade", "hw", "late")
    assert course.grade({})["bo"]["total"] == "3"
    assert "Passed over, as replaced since: bo." in course.last.stdout
    course.run("grade", "hw", "class", "late")
    assert course.grade({})["bo"]["status"] == "ambiguous"
    write(course.folder, {"late/ada.ipynb": RIGHT})
    course.run("grade", "hw", "late")
    assert course.totals()["bo"] == "3"
    course.run("grade", "hw", "class/bo.ipynb")
    assert course.totals()["bo"] == "2"


def test_a_repaired_file_keeps_its_senders_name_and_time(tmp_path):
    late = "[late]\ndue = 2027-03-04T12:00:00Z\npercent_per_day = 50"
    course = Course(tmp_path, settings=late)
    course.grade({f"Lab_{id}_attempt_2027-03-05-09-00-00_hw.ipynb": "{" for id in ("ada", "bo")})
    write(tmp_path, {"bo.ipynb": RIGHT})
    course.run("grade", "hw", "bo.ipynb")
    assert course.totals()["bo"] == course.grade({})["bo"]["total"] == "1.5"


def test_a_student_may_hand_in_an_earlier_version_again(course):
    for attempt, (data, total) in enumerate([(RIGHT, "3"), (HALF_RIGHT, "2"), (RIGHT, "3")]):
        files = {"ada_1001_5000_hw.ipynb": RIGHT, f"bo_1002_600{attempt}_hw.ipynb": data}
        course.run("grade", "hw", write(course.folder / f"download{attempt}", files))
        assert course.totals()["1002"] == total


def test_a_file_can_be_changed_back_where_it_lies(course):
    totals = [
        course.grade(CLASS | {"bo.ipynb": nb})["bo"]["total"] for nb in (RIGHT, HALF_RIGHT) * 2
    ]
    assert totals == ["3", "2", "3", "2"]


def test_a_submission_that_is_set_aside_counts_for_nothing(course):
    course.grade(CLASS)
    decide(course, "Override", "bo", score=1)
    decide(course, "SetAside", "bo")
    row = course.scores()["bo"]
    assert (row["total"], row["points_so_far"], row["status"]) == ("", "", "set aside")


def test_a_total_that_is_lost_is_reported_as_lost(tmp_path):
    course = Course(tmp_path, extra=ESSAY, settings=RUBRIC)
    course.grade({"ada.ipynb": with_essay("Linear.")})
    decide(course, "Mark", "ada", "essay", item="Says linear")
    write(
        course.assignment,
        {"assignment.toml": "[questions.essay]\nrubric = [{ text = 'Is right', points = 3 }]"},
    )
    assert regrade(course).changes == {"ada": (5, None)}
    assert "Says linear" in course.scores()["ada"]["remark"]


def test_broken_checks_leave_the_results_as_they_were(course):
    before = course.grade(CLASS)
    write(course.assignment, {"test_hw.py": CHECKS + "    assert False"})
    assert course.run("grade", "hw", "class").returncode == 2
    assert course.scores() == before


def test_moving_the_deadline_runs_nothing(tmp_path):
    late = "[late]\ndue = 2027-03-0{}T12:00:00Z\npercent_per_day = 20\nmax_percent = 50"
    course = Course(tmp_path, settings=late.format(1))
    course.grade({"ada/hw/hw.ipynb": RIGHT, "ada/hw/timestamp.txt": "2027-03-05 11:00:00 UTC"})
    assert course.totals() == {"ada": "1.5"}
    write(course.assignment, {"assignment.toml": late.format(4)})
    assert (regrade(course).graded, course.totals()) == (0, {"ada": "2.4"})


@pytest.mark.parametrize(
    ("handed_in", "extension", "percent"),
    [
        (datetime(2027, 3, 27, 12, 15), None, 0),
        (datetime(2027, 3, 27, 12, 16), None, 10),
        (datetime(2027, 3, 28, 13, 0), None, 10),  # The clocks went forward, so this is 24 hours.
        (datetime(2027, 3, 28, 12, 1, tzinfo=UTC), None, 20),
        (datetime(2027, 4, 30), None, 25),
        (datetime(2027, 4, 30), datetime(2027, 4, 29, 12), 10),
    ],
)
def test_late_penalty(handed_in, extension, percent):
    policy = LatePolicy(datetime(2027, 3, 27, 12), "Europe/London", 15, 10, 25)
    assert Allowances().lateness(policy, (), handed_in, extension).percent == percent


def start(course, *, until_recorded=None, **options):
    command = [*COMMAND, "grade", "hw", "class"]
    run = subprocess.Popen(command, cwd=course.folder, stdout=subprocess.DEVNULL, **options)
    while until_recorded and recorded(course) < until_recorded and run.poll() is None:
        time.sleep(0.01)
    return run


@pytest.mark.slow
def test_runs_killed_at_random_points_lose_nothing(course):
    write(course.folder / "class", slow_class(60))
    (scratch := course.folder / "scratch").mkdir()
    chance, kept = random.Random(1), 0
    for number in [signal.SIGKILL, signal.SIGKILL, signal.SIGINT] * 3:
        target = kept + 1 if chance.random() < 0.7 else None
        run = start(course, until_recorded=target, env=os.environ | {"TMPDIR": str(scratch)})
        time.sleep(chance.uniform(0, 0.3))
        run.send_signal(number)
        run.wait()
        assert recorded(course) >= kept
        kept = recorded(course)
    assert 0 < kept < 60
    assert regrade(course).graded == 60 - kept
    assert course.totals() == expected_totals(60)
    assert list(scratch.iterdir()) == []


def test_a_run_that_cannot_write_carries_on_later(course):
    write(course.folder / "class", slow_class(30))

    course.run("grade", "hw", "class", "--out", "whole")
    most = (course.folder / "whole/gradebook.sqlite").stat().st_size - 8192

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (most, resource.RLIM_INFINITY))

    done = course.run("grade", "hw", "class", preexec_fn=little_room)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert 0 < regrade(course).graded < 30
    assert course.totals() == expected_totals(30)


def test_two_runs_cannot_share_a_folder(course):
    write(course.folder / "class", slow_class(20))
    first = start(course, until_recorded=1)
    first.send_signal(signal.SIGSTOP)
    second = course.run("grade", "hw", "class")
    first.send_signal(signal.SIGCONT)
    assert (first.wait(), second.returncode) == (0, 2)
    assert "Another run" in second.stderr
    assert course.totals() == expected_totals(20)


def test_another_assignment_cannot_mix_in(course):
    before = course.grade(CLASS)
    course.run("new", "other")
    assert (
        "holds the results of hw"
        in course.run("grade", "other", "class", "--out", course.out).stderr
    )
    assert course.scores() == before


def test_a_gradebook_from_a_newer_release_is_left_alone(course):
    course.grade(CLASS)
    with contextlib.closing(sqlite3.connect(course.out / "gradebook.sqlite")) as db:
        db.execute("PRAGMA user_version = 999")
    assert "newer autograder" in course.run("grade", "hw", "class").stderr
