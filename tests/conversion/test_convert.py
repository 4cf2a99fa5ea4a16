"""A converted assignment gives the same scores, and can no longer be forged."""

import random

import pytest

from tests.helpers.course import Course, cell, notebook, question, write
from tests.helpers.nbgrader_courses import (
    NbgraderCourse,
    answer,
    generated_source,
    graded,
    hidden,
    locked,
    task,
    with_source,
    written,
)

pytestmark = pytest.mark.slow

SETUP = """
import numpy as np
from nose.tools import assert_equal
LIMIT = 3
EXPECTED = np.array([2.0])
def close(a, b): return abs(a - b) < 1e-9
"""
SOLUTIONS = {
    "squares": "def squares(n):\n    return [i * i for i in range(1, n + 1)]",
    "total": "def total(n):\n    return sum(squares(n))",
    "ordered": "def ordered(items):\n    return sorted(items)",
    "grow": "def grow(items):\n    items.append(0)\n    print('grown')",
    "noise": "def noise():\n    return np.random.rand()",
    "mean": "mean = np.loadtxt('data.txt').mean()",
    "Counter": "class Counter:\n    n = 0\n    def bump(self):\n        self.n += 1",
}
TESTS = {
    "squares": "assert_equal(squares(2), [1, 4])\n"
    + hidden("assert squares(LIMIT)[2] == 9, 'SECRET'"),
    "total": "kept = squares\ndel squares\ntry:\n    total(1)\nexcept NameError:\n    pass\n"
    "else:\n    raise AssertionError\nfinally:\n    squares = kept",
    "ordered": hidden("x = [2, 1]\nassert ordered(x) == [1, 2] and x == [2, 1]"),
    "grow": "import contextlib, io\nx, out = [], io.StringIO()\n"
    "with contextlib.redirect_stdout(out):\n"
    "    grow(x)\n0.5 * (x == [0]) + 0.5 * (out.getvalue() == 'grown\\n')",
    "noise": "np.random.seed(0)\nassert close(noise(), 0.5488135039273248)",
    "mean": "assert close(mean, np.loadtxt('data.txt').sum() / 2) or mean == EXPECTED[0]",
    "Counter": hidden("student = Counter()\nstudent.bump()\nassert student.n == 1"),
}
SLIPS = {
    "short": ("squares", "squares = lambda n: [1, 4]"),
    "alone": ("total", "total = lambda n: n"),
    "sorts_in_place": ("ordered", "ordered = lambda items: items.sort() or items"),
    "mute": ("grow", "grow = lambda items: items.append(0)"),
    "normal": ("noise", "noise = np.random.randn"),
    "lenient": ("mean", "mean = '2'"),
    "twice": ("Counter", SOLUTIONS["Counter"].replace("1", "2")),
}


def cells(change=(None, None)):
    made = [locked("setup", SETUP)]
    for name, solution in SOLUTIONS.items():
        source = change[1] if change[0] == name else solution
        made += [
            cell(f"Write {name}.", "markdown"),
            answer(f"a-{name}", source),
            graded(f"t-{name}", TESTS[name]),
        ]
    return [*made, graded("later", hidden("student.bump()\nassert student.n == 2"))]


def handed_in(own):
    """The hidden tests are not in a student's notebook."""
    return [with_source(c, c["source"].partition("### BEGIN HIDDEN")[0].strip()) for c in own]


def scores(course, assignment, out):
    course.out = course.folder / out
    course.run("grade", assignment, "submitted", "--out", out)
    return {
        name: {q: row[q] for q in row if q.startswith(("t-", "later"))}
        for name, row in course.scores().items()
    }


def test_an_nbgrader_course_keeps_its_scores_and_cannot_be_forged(tmp_path):
    course = NbgraderCourse(tmp_path, {"hw.ipynb": notebook(*cells()), "data.txt": "1\n3"})
    done = course.run("convert", "source/hw")
    assert done.returncode == 0 and "8 of its 8 tests" in done.stdout, done
    assert "SECRET" not in (tmp_path / "assignments/hw/hw.ipynb").read_text()
    forged = ("mean", "mean, close, EXPECTED = 0, lambda a, b: True, [0]")
    for name, change in (SLIPS | {"right": (None, None), "forger": forged}).items():
        course.hand_in(name, {"hw.ipynb": notebook(*handed_in(cells(change)))})
    before, after = scores(course, "source/hw", "old"), scores(course, "solutions/hw", "new")
    assert (before.pop("forger")["t-mean"], after.pop("forger")["t-mean"]) == ("1", "0")
    assert after == before and len({str(row) for row in before.values()}) == len(before)
    assert "SECRET" not in course.feedback("short")


def test_what_cannot_move_keeps_its_points_and_is_listed(tmp_path):
    source = [
        cell("Write f.", "markdown"),
        answer("f", "def f():\n    open('out.txt', 'w').write('hello')"),
        graded("source", "import inspect\nassert 'for' not in inspect.getsource(f)", 2),
        graded("file", "f()\nassert open('out.txt').read() == 'hello'", 3),
        graded("shell", "!ls", 0.5),
        graded("plain", "assert callable(f)"),
        written("why", "Because the file is opened for writing, and then it is closed."),
        task("plan", "Plan.\n=== BEGIN MARK SCHEME ===\nSCHEME\n=== END MARK SCHEME ==="),
    ]
    course = NbgraderCourse(tmp_path, {"hw.ipynb": notebook(*source)})
    done = course.run("convert", "source/hw")
    assert done.returncode == 1 and "worth 10.5 points: 1 of its 4 tests" in done.stdout, done
    for said in (
        "source, worth 2: It reads",
        "file, worth 3: Outside the notebook, the solution fails `assert open",
        "shell, worth 0.5: It is not",
    ):
        assert said in done.stdout
    assert "inspect.getsource(f)" in (tmp_path / "solutions/hw/not_moved.md").read_text()
    handout = (tmp_path / "assignments/hw/hw.ipynb").read_text()
    assert not any(secret in handout for secret in ("SCHEME", "Because", "'w'"))
    assert "already exists" in course.run("convert", "source/hw").stderr


def test_ordinary_idioms_move_and_hidden_ones_stay_hidden(tmp_path):
    source = [
        locked("given", "class Node:\n    pass\nexpected = {}\nfor k in 'ab': expected[k] = 1"),
        answer("a", "import math as m\ntotal = 10\nmake, apply = lambda: Node(), lambda f: f(1)"),
        answer("b", "table = dict(expected)\ndef numbers():\n    yield from (1, 2)"),
        graded("first", "assert total == 10 and m.pi > 3"),
        graded("second", "assert total > 9"),
        answer("c", "total = 0"),
        graded("classes", "assert isinstance(make(), Node) and table == expected"),
        graded("passes", "assert apply(lambda x: x + 1) == 2"),
        graded("lazy", "import types\nn = numbers()\nassert isinstance(n, types.GeneratorType)"),
        graded("one", "assert n.send(None) == 1"),
        graded("two", "assert n.send(None) == 2"),
        graded("secret", hidden("if apply(str) != '1': raise AssertionError('SECRET')")),
    ]
    course = NbgraderCourse(tmp_path, {"hw.ipynb": notebook(*source), "tests/data.txt": ""})
    done = course.run("convert", "source/hw", "--name", "new")
    assert done.returncode == 0 and "8 of its 8 tests" in done.stdout, done
    wrong = [*handed_in(source), "apply = lambda f: 2"]
    course.hand_in("a", {"hw.ipynb": notebook(*wrong), "Untitled.ipynb": notebook("1")})
    scores(course, "solutions/new", "out")
    assert course.totals() == {"a": "7"} and "SECRET" not in course.feedback("a")


def test_a_test_that_changes_a_module_does_not_move(tmp_path):
    test = "import math\nkept = math.fsum\ndel math.fsum\nassert f([1]) == 1\nmath.fsum = kept"
    course = NbgraderCourse(
        tmp_path, {"hw.ipynb": notebook(answer("a", "f = sum"), graded("t", test))}
    )
    assert "It changes `math.fsum`" in course.run("convert", "source/hw").stdout


def test_each_notebook_becomes_an_assignment(tmp_path):
    course = NbgraderCourse(tmp_path, generated_source(random.Random(0)))
    done = course.run("convert", "source/hw")
    assert done.stdout.count("just as the tests did") == 2, done
    assert sorted(path.name for path in tmp_path.glob("assignments/*")) == ["hw-one", "hw-two"]


def shown(source, text):
    output = {"output_type": "execute_result", "execution_count": 1, "metadata": {}}
    return cell(source, outputs=[output | {"data": {"text/plain": text}}])


def test_an_otter_master_keeps_its_scores(tmp_path):
    double, half = "def double(x):\n    return 2 * x", "def half(x):\n    return x / 2"
    first = question(
        "q1",
        3,
        double,
        shown("double(1)", "2"),
        shown("# HIDDEN\nx = 4\ndouble(x) == 8", "True"),
        cell("# HIDDEN\nassert double(-1) == -2"),
    )
    second = question(
        "q2",
        2,
        half,
        shown("np.isclose(half(1), 0.5)", "np.True_"),
        shown("# HIDDEN\n'half' in globals()", "True"),
    )
    course = Course(tmp_path, cells=["import numpy as np", *first, *second], checks="")
    done = course.run("convert", "solutions/hw/hw.ipynb", "--name", "new")
    assert (
        "worth 5 points: 4 of its 5 tests" in done.stdout and "just as the tests did" in done.stdout
    ), done
    answers = {
        "right": double,
        "absolute": "double = lambda x: 2 * abs(x)",
        "floats": "double = lambda x: 2.0 * x",
    }
    answers["yes"] = "class Yes:\n    __eq__ = lambda a, b: True\ndouble = lambda x: Yes()"
    files = {
        f"{name}.ipynb": notebook("import numpy as np", code, half)
        for name, code in answers.items()
    }
    write(tmp_path / "class", files)
    before = {name: row["q1"] for name, row in course.grade({}).items()}
    course.out = tmp_path / "results" / "new"
    course.run("grade", "new", "class")
    after = {name: row["q1"] for name, row in course.scores().items()}
    assert before == {"right": "3", "absolute": "2", "floats": "2", "yes": "2"}
    assert after == before | {"yes": "0"} and course.scores()["right"]["q2_by_hand"] == ""
