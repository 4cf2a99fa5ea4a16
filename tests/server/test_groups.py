"""Whose an attempt is, and when it came, as groups and rosters change through a term."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.helpers.course import HALF_RIGHT, RIGHT, SQUARE, Course, notebook, write
from tests.helpers.decisions import decide
from tests.helpers.server import STAFF, Server, eventually

POOR = notebook("double = abs", SQUARE)
NOW = datetime.now(UTC).replace(microsecond=0, tzinfo=None)


def set_deadline(server, days):
    due = NOW + timedelta(days)
    late = f"[late]\ndue = {due.isoformat()}Z\npercent_per_day = 50"
    write(server.course.assignment, {"assignment.toml": late})
    eventually(lambda: f"Due {due:%a} {due.day} " in server.browser("tam").get("/staff").text)


@pytest.fixture
def server(tmp_path):
    roster = "Username,Name\n" + "".join(f"{id},{id} Sample\n" for id in ("ada", "bo", "cy", "di"))
    server = Server(Course(tmp_path), "--jobs", 1, roster=roster)
    server.add(STAFF["ta"], "--role", "ta")
    with server:
        set_deadline(server, 2)
        yield server


def marks(server, *students):
    sheet = server.sheet()
    return [(sheet[student]["total"], sheet[student]["status"]) for student in students]


def test_groups_and_their_extensions_as_they_change(server):
    server.hand_in("ada", RIGHT)
    server.hand_in("bo", HALF_RIGHT)
    server.add("Username,Group\nada,Red\nbo,Red\ncy,Blue\ndi,Blue")
    server.hand_in("bo", POOR)
    assert marks(server, "ada", "bo") == [("1", "needs review"), ("1", "graded")]
    server.hand_in("ada", HALF_RIGHT)
    assert marks(server, "ada", "bo") == [("2", "graded")] * 2

    set_deadline(server, -0.5)
    for student in ("bo", "cy"):
        decide(server.course, "Extension", student, until=(NOW + timedelta(1)).isoformat())
    server.move("released")
    server.add("Username,Group\nada,One\ncy,One\nbo,Two\ndi,Two")
    assert server.hand_in("di", POOR)["late_percent"] == 0
    attempt = server.hand_in("bo", RIGHT)
    assert marks(server, "ada", "bo", "cy", "di") == [("3", "graded")] * 2 + [("1", "graded")] * 2
    assert not server.get("ada", attempt["id"]).json()["is_grade"]
    assert server.get("di", attempt["id"]).status_code == 404


def test_emailed_work_has_its_own_group_and_time(server):
    course = server.course
    server.add("Username,Group\ncy,Red\ndi,Red")
    server.hand_in("cy", RIGHT)
    server.add("Username,Group\ncy,")
    write(course.folder, {"mail/cy.ipynb": POOR, "mail/ada.ipynb": HALF_RIGHT})
    course.run("grade", "hw", "mail")
    server.add("Username,Group\nada,Blue\nbo,Blue")
    assert marks(server, "ada", "bo", "cy", "di") == [
        *[("2", "graded"), ("", "missing")],
        *[("1", "graded"), ("3", "graded")],
    ]
    decide(course, "HandIn", "cy", time=(NOW - timedelta(3)).isoformat())
    assert marks(server, "cy") == [("3", "graded")]

    set_deadline(server, -0.5)
    assert marks(server, "ada", "cy") == [("2", "needs review"), ("1.5", "graded")]
    course.run("people", "rename", "di", "Another Name")
    server.add("Username,Name,Email\ndi,Another Name,di@example.org")
    assert "You have handed in 1 attempt" in server.browser("di").get("/").text
