"""Hints for wrong answers that nobody declared, on a subject that the framework does not know."""

import re

import numpy as np
import pytest

from autograder import grade
from tests.helpers.course import Course, cell, notebook, question, write

SOLUTION = "def blend(a, b, share):\n    return a + share * (b - a)"
CHECKS = """
import numpy as np, pytest
from autograder import assert_close

def own(calls):
    if all((call.output == 42).all() for call in calls):
        return "That is the answer to something else."
    raise ValueError("A diagnosis that fails must cost nothing.")

pytestmark = [pytest.mark.question("blend"), pytest.mark.diagnose(using=own), pytest.mark.points(1)]

@pytest.fixture
def check(student, reference, rng, small):
    def check(shape, dtype=float):
        shape = np.minimum(shape, 3) if small and shape[0] > shape[1] else shape
        a, b = (rng.normal(size=(2, *shape)) * 20).round(1).astype(dtype)
        share = round(rng.uniform(0.1, 0.9), 2)
        assert_close(student.blend(a, b, share), reference.blend(a, b, share))
    return check

def test_tall(check): check((9, 4))
def test_taller(check): check((12, 5))
def test_wide(check): check((2, 5))
def test_wider(check): check((2, 6))
def test_integers(check): check((7, 4), int)
"""
RIGHT = "r = a + share * (b - a)"
WRONG = {
    "2.5 times the right one": "r * 2.5",
    "divided by `len(a)`": "r / len(a)",
    "too small by 1 throughout": "r - 1",
    "wrong sign": "-r",
    "transpose": "r.T",
    "fractions cut off": "r.astype(int)",
    "never to go below 0": "r.clip(0)",
    "Only the last entry": "np.append(r.flat[:-1], 0.123).reshape(r.shape)",
    "Changing `share` made no difference": "(a + b) / 2",
    "same numbers as integers": "a + (share * (b - a)).astype(a.dtype)",
    "each time that `a` has more columns than rows": "r if len(a) > 2 else r + a * b",
    "the answer to something else": "np.full(a.shape, 42)",
    "": "r * np.sin(a + share)",
}


def answer(result):
    return f"import numpy as np\ndef blend(a, b, share):\n    {RIGHT}\n    return {result}"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    cells = [cell("## 1. Blending", "markdown"), *question("blend", 5, SOLUTION)]
    course = Course(tmp_path_factory.mktemp("course"), cells=cells, checks=CHECKS)
    files = {f"s{n}.ipynb": notebook(answer(result)) for n, result in enumerate(WRONG.values())}
    files["raises.ipynb"] = notebook(answer("r + missing_name"))
    write(course.folder / "class", files | {"right.ipynb": notebook(answer("r"))})
    course.standings = grade(
        course.assignment, course.folder / "class", out=course.out
    ).snapshot.by_student
    return course


@pytest.mark.parametrize(("number", "hint"), list(enumerate(WRONG)))
def test_each_slip_gets_its_own_hint_and_an_odd_one_gets_none(course, number, hint):
    standing = course.standings[f"s{number}"]
    found = standing.result.question("blend").hint
    assert (hint in found, bool(found), standing.is_final) == (True, bool(hint), True), found


@pytest.mark.parametrize(("number", "result"), list(enumerate(WRONG.values())))
def test_the_example_runs_and_really_fails(course, number, result):
    *code, last = re.split(
        r"(?m)^(?=blend\()", course.standings[f"s{number}"].result.question("blend").example
    )

    def output(source):
        exec("\n".join([source, *code]), names := {})
        return eval(last, names)

    got, wanted = output(answer(result)), output(SOLUTION)
    assert got.shape != wanted.shape or not np.allclose(got, wanted)
    assert "# Yours gives" in last


def test_the_page_opens_with_a_summary_and_quotes_the_students_line(course):
    assert not course.standings["right"].result.question("blend").example
    page = course.feedback("raises")
    assert re.search(
        r"(?s)full marks in 0 of 1 question.*1\. Blending.*return r \+ missing_name", page
    )


def test_a_check_on_fixed_inputs_gives_no_example(tmp_path):
    course = Course(tmp_path)
    course.grade({"ada.ipynb": notebook("def double(x): return x", "def square(x): return x")})
    assert "double(" in course.feedback("ada")
    assert "square(" not in course.feedback("ada")
