"""The server through crashes, full disks, changed files and endless notebooks."""

import contextlib
import itertools
import random
import resource
import shutil
import sqlite3
import threading
import time
import zipfile

import psutil
import pytest
import requests

from tests.helpers.course import CHECKS, DOUBLE, HALF_RIGHT, RIGHT, SQUARE, Course, notebook, write
from tests.helpers.dask_cluster import Cluster
from tests.helpers.server import Server, eventually, scores


@pytest.fixture
def server(course):
    server = Server(course, settings='assignments = ["hw"]\n[feedback]\ntimes = 1000')
    server.add_staff()
    return server


def rows(course, query):
    with contextlib.closing(sqlite3.connect(course.out / "gradebook.sqlite", timeout=60)) as db:
        return db.execute(query).fetchall()


def test_after_any_kill_each_accepted_attempt_is_graded_once(course, server):
    accepted, numbers, chance = [], itertools.count(), random.Random(0)

    def keep_sending(student):
        with contextlib.suppress(requests.RequestException):
            for number in itertools.islice(numbers, 25):
                response = server.post(student, notebook(DOUBLE, SQUARE, f"# {number}"))
                accepted.append((student, response.json()["id"]))

    for _ in range(3):
        server.start()
        senders = [threading.Thread(target=keep_sending, args=[id]) for id in ("ada", "bo", "cy")]
        helpers, so_far = psutil.Process(server.process.pid).children(recursive=True), len(accepted)
        for sender in senders:
            sender.start()
        eventually(lambda so_far=so_far: len(accepted) > so_far + 3)
        time.sleep(chance.uniform(0, 0.2))
        server.process.kill()
        server.stop()
        for sender in senders:
            sender.join()
        eventually(lambda own=helpers: all(map(has_ended, own)))

    with server:
        assert {tuple(scores(server.outcome(*pair))) for pair in accepted} == {(2, 1)}
        counts = "SELECT (SELECT count(*) FROM results WHERE attempt = attempts.id) FROM attempts"
        eventually(lambda: (0,) not in rows(course, counts))
    assert set(rows(course, counts)) == {(1,)}
    assert len({id for _, id in accepted}) == len(accepted)


def has_ended(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_a_full_disk_refuses_clearly_and_spoils_nothing(course, server):
    with server:
        server.hand_in("ada", RIGHT)
        server.sheet()
        room = (course.out / "gradebook.sqlite").stat().st_size + 20_000
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
        for size in (200_000, 900_000):  # The larger does not even fit in a temporary file.
            response = server.post("ada", notebook("double = square = abs", "#" * size))
            assert (response.status_code, "disk is full" in response.text) == (507, True)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert server.sheet()["ada"]["total"] == "3"
        assert scores(server.hand_in("ada", HALF_RIGHT)) == [2, 0]


def test_a_backup_taken_while_it_runs_is_a_whole_course(course, server, tmp_path_factory):
    with server:
        attempt = server.hand_in("ada", HALF_RIGHT)
        server.sheet()
        server.move("released")
        assert "served already" in course.run("serve", "--port", 0).stderr
        assert course.run("backup", "copy.zip").returncode == 0
    assert "not a backup" in course.run("backup", "course.toml").stderr
    course.folder = tmp_path_factory.mktemp("restored")
    zipfile.ZipFile(course.assignment.parents[1] / "copy.zip").extractall(course.folder)
    shutil.rmtree(course.assignment.parents[1])
    with server:
        assert server.get("ada", attempt["id"]).json()["total"] == 2
        sent = server.browser("ada").get("/assignments/hw/attempts/1/files")
        assert sent.content == HALF_RIGHT
        server.move("open")
        assert scores(server.hand_in("bo", RIGHT)) == [2, 1]


def test_changed_checks_are_loaded_and_broken_ones_are_not(course, server):
    with server:
        staff = server.browser("tam")
        server.hand_in("ada", HALF_RIGHT)
        write(course.assignment, {"test_hw.py": CHECKS.replace("reference.square(7)", "50")})
        eventually(lambda: "last good version is still in service" in staff.get("/staff").text)
        assert "hw/test_hw.py:" in staff.get("/staff").text
        for worker in psutil.Process(server.process.pid).children():
            worker.kill()
        assert scores(server.hand_in("bo", RIGHT)) == [2, 1]
        assert server.sheet()["ada"]["total"] == "2"

    with server:  # With no good version at hand, it still takes attempts.
        waiting = server.post("cy", RIGHT).json()
        assert waiting["status"] == "queued"
        assert requests.get(f"{server.address}/health").status_code == 503
        write(course.assignment, {"test_hw.py": CHECKS.replace("(7)", "(1)")})
        assert scores(server.outcome("cy", waiting["id"])) == [2, 1]
        assert server.sheet()["ada"]["total"] == "3"
        write(course.folder, {"course.toml": "assignment = []"})
        staff = server.browser("tam")
        eventually(lambda: "Did you mean <code>assignments</code>" in staff.get("/staff").text)
    assert course.totals()["ada"] == "3"


def test_endless_notebooks_hold_up_only_their_own_student(tmp_path):
    with Server(Course(tmp_path), "--jobs", 1) as server:
        endless = [notebook(DOUBLE, SQUARE, f"while True: {number}") for number in range(8)]
        ids = [server.post("ada", data).json()["id"] for data in endless]
        assert scores(server.hand_in("bo", RIGHT)) == [2, 1]
        statuses = [server.get("ada", id).json()["status"] for id in ids]
        assert statuses == ["grading"] + ["queued"] * 7
        server.process.kill()


def test_a_grader_fault_costs_no_feedback_and_tells_only_staff(tmp_path):
    faulty = CHECKS.replace(
        "assert student.square(7) ==", "assert 1 // bool(student.square(7)) and 49 =="
    )
    server = Server(Course(tmp_path, checks=faulty))
    server.add_staff()
    with server:
        attempt = server.hand_in("ada", notebook(DOUBLE, "square = lambda x: 0"))
        assert (attempt["status"], scores(attempt)) == ("grader fault", [None, None])
        assert attempt["feedback_left"] == 30
        assert "Practice for ada" in server.browser("tam").get("/staff").text
    assert "Received attempt 1 of hw from 'ada'" in (tmp_path / "results/server.log").read_text()


@pytest.mark.slow
def test_it_grades_on_a_cluster(course, tmp_path_factory):
    with contextlib.ExitStack() as stack:
        cluster = Cluster(tmp_path_factory.mktemp("cluster"), stack)
        cluster.add_worker("one")
        server = stack.enter_context(Server(course, "--scheduler", cluster.address))
        server.add_staff()
        assert scores(server.hand_in("ada", HALF_RIGHT)) == [2, 0]
        write(course.assignment, {"test_hw.py": CHECKS.replace("(7)", "(1)")})
        eventually(lambda: server.sheet()["ada"]["total"] == "3")
