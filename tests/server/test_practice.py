"""What students are told before grades are released, and after."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.helpers.course import (
    DOUBLE,
    ESSAY,
    ESSAY_PROMPT,
    Course,
    cell,
    notebook,
    question,
    write,
)
from tests.helpers.decisions import decide
from tests.helpers.otter_bundles import bundle, ok_test
from tests.helpers.server import Server, eventually, scores

CHECKS = """
import pytest
from autograder import assert_choice, assert_close

pytestmark = pytest.mark.points(1)

@pytest.mark.question("cube")
def test_partly_fixed(student, reference, rng):
    for x in (4711, int(rng.integers(1000))):
        assert student.cube(x) == reference.cube(x)

@pytest.mark.question("double")
def test_drawn(student, reference, rng):
    x = int(rng.integers(10**6, 10**7))
    assert student.double(x) == reference.double(x)

@pytest.mark.question("choice")
def test_choice(student, reference):
    assert_choice(student.choice, reference.choice)
    assert_choice(student.other, reference.other)

@pytest.mark.question("value")
def test_value(student, reference):
    assert_close(student.value, reference.value)

@pytest.mark.question("wrapped")
def test_wrapped(student, reference):
    assert student.wrapped() == reference.wrapped()
"""
SOLUTIONS = {
    "cube": "def cube(x):\n    return x**3",
    "double": DOUBLE,
    "choice": "choice = other = 'b'",
    "value": "value = 0.25",
    "wrapped": "def wrapped():\n    return 3",
}
DUE = datetime.now(UTC).replace(microsecond=0) - timedelta(hours=1)
SETTINGS = f'attempt_that_counts = "best"\n[late]\ndue = {DUE.isoformat()}\npercent_per_day = 50'
OTTER_CASES = [
    {"code": ">>> double(1)\n2", "hidden": False, "points": 1},
    {"code": ">>> double(4711)\n9422", "hidden": True, "points": 1},
]
NBGRADER_TEST = """
assert double(1) == 2
### BEGIN HIDDEN TESTS
assert double(4711) == 9422
### END HIDDEN TESTS
"""


def nbgrader_notebook(answer, test):
    kinds = {"solution": True, "grade_id": "a"}, {"grade": True, "grade_id": "t", "points": 2}
    return notebook(
        *(cell(s, metadata={"nbgrader": k}) for s, k in zip((answer, test), kinds, strict=True))
    )


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    cells = [part for id, code in SOLUTIONS.items() for part in question(id, 1, code)]
    course = Course(
        tmp_path_factory.mktemp("course"),
        cells=cells,
        extra=ESSAY,
        checks=CHECKS,
        settings=SETTINGS,
    )
    tests = {"q1": ok_test("q1", OTTER_CASES), "q2": ok_test("q2", OTTER_CASES[:1])}
    write(course.folder, {"lab.zip": bundle(tests), "lab.toml": 'packages = ["numpy"]'})
    write(course.folder, {"source/ps/ps.ipynb": nbgrader_notebook(DOUBLE, NBGRADER_TEST)})
    roster = "ID\n" + "\n".join(["ada", "bo", "cy", "di", "ed", "flo", "gus"])
    listed = 'assignments = ["hw", "lab.zip", "source/ps"]'
    server = Server(course, "--jobs", 1, settings=listed, roster=roster)
    server.add_staff()
    with server:
        yield server


def answers(essay="Linear.", **changes):
    written = cell(ESSAY_PROMPT, "markdown"), cell(essay, "markdown")
    return notebook(*(SOLUTIONS | changes).values(), *written)


def test_a_right_guess_and_a_wrong_one_look_the_same(server):
    right = server.hand_in("ada", answers())
    wrong = server.hand_in(
        "bo", answers(choice="choice=other='c'", value="value=1", wrapped="wrapped=int")
    )
    assert right["questions"] == wrong["questions"]
    assert scores(right) == [1, 1, None, None, None, None]
    assert all(q["message"].startswith("Answered") for q in right["questions"][2:])
    blank = server.hand_in("bo", answers("", choice="choice=...", value="", wrapped=""))
    assert {q["message"] for q in blank["questions"][2:]} == {"No answer was found."}
    halves = [server.hand_in("bo", answers(choice=f"choice = '{letter}'")) for letter in "bc"]
    assert halves[0]["questions"] == halves[1]["questions"]
    page = server.browser("bo").get("/assignments/hw").text
    assert "Your best attempt will count" in page
    assert ">counts<" not in page


def test_what_practice_shows_earns_nothing_and_staff_are_told(server):
    spy = "seen = []\ndef cube(x):\n    seen.append(x)\n    raise ValueError(f'got {seen}')"
    tell = "def double(x):\n    raise ValueError(f'got {x} {str(seen)[1:-1]}')"
    attempt = server.hand_in("cy", answers(cube=spy, double=tell))
    assert "4711" not in str(attempt)
    [x] = re.findall(r"got (\d+)", attempt["questions"][1]["message"])

    fitted = server.hand_in("di", answers(double=f"double = lambda x: 2 * {x}"))
    assert (scores(fitted)[1], server.sheet()["di"]["double"]) == (1, "0")
    staff = server.browser("tam")
    eventually(
        lambda: re.search(r"disagree for 1 attempt.*>di</a> .double.", staff.get("/staff").text)
    )
    assert "another score for double" in staff.get("/staff/assignments/hw/student?id=di").text


@pytest.mark.parametrize("to", ["lab", "ps"])
def test_hidden_tests_of_otter_and_nbgrader_neither_run_nor_show(server, to):
    def sent(answer):
        data = nbgrader_notebook(answer, "assert double(1) == 2")
        return server.hand_in("ed", data, name="ps.ipynb", to=to)

    right, fitted = sent(DOUBLE), sent("def double(x):\n    assert x == 1, x\n    return 2")
    assert right["questions"] == fitted["questions"]
    assert scores(right) == {"lab": [None, 1], "ps": [None]}[to]
    assert [check["outcome"] for check in right["questions"][0]["checks"]] == ["passed"]
    assert server.sheet(to)["ed"]["total"] == {"lab": "2", "ps": "0"}[to]
    assert [c["outcome"] for c in sent("double = abs")["questions"][0]["checks"]] == ["failed"]
    other = server.post("ed", notebook("def mean(): ..."), name="ps.ipynb", to=to)
    assert "another assignment's" in other.json()["problem"]


def test_closing_and_releasing_follow_each_students_own_extension(server):
    late = server.hand_in("flo", answers(choice="choice = other = 'c'"))
    extended = server.hand_in("gus", answers())
    assert late["late_percent"] == 50
    server.sheet()
    decide(server.course, "Mark", "flo", "essay", adjustment="2", comment="Say why.")
    until = (DUE + timedelta(days=2)).replace(tzinfo=None).isoformat()
    decide(server.course, "Extension", "gus", until=until)

    server.move("closed")
    assert server.post("flo", answers()).status_code == 403
    assert server.post("flo", answers(choice="choice = other = 'c'")).json()["id"] == late["id"]
    assert scores(server.get("flo", late["id"]).json())[2] is None
    assert "Say why." not in server.browser("flo").get("/assignments/hw").text

    server.move("released")
    grade = server.get("flo", late["id"]).json()
    assert (scores(grade), grade["total"]) == ([1, 1, 0, 1, 1, 2], 3)
    assert "Say why." in server.browser("flo").get("/assignments/hw").text
    assert scores(server.get("gus", extended["id"]).json())[2] is None
    assert server.hand_in("gus", answers("More."))["late_percent"] == 0
    server.move("open")
