"""Assignments written for Otter get Otter's scores, without Otter's weaknesses."""

import json
import os
import sys

import pytest

from autograder import AutograderError, grade
from tests.helpers.course import DOUBLE, ESSAY, Course, cell, notebook, question, write, zipped
from tests.helpers.otter_bundles import INIT, bundle, generate, ok_test
from tests.helpers.probes import SEARCH_MEMORY

ROUNDS = int(os.environ.get("OTTER_ROUNDS", 3))
BY_OTTER = """
import json, sys, zipfile
from otter.api import grade_submission
from otter.run import AutograderConfig
config = AutograderConfig(json.loads(zipfile.ZipFile("autograder.zip").read("otter_config.json")))
scores = {}
for path in sys.argv[1:]:
    results = grade_submission(path, "autograder.zip", quiet=True)
    total = results.to_gradescope_dict(config).get("score", results.total)
    scores[path.split("/")[1]] = {name: t.score for name, t in results.results.items()}, total
json.dump(scores, open("otter.json", "w"))
"""


def grade_with(folder, data, files):
    write(
        folder, {"autograder.zip": data} | {f"class/{name}": file for name, file in files.items()}
    )
    return grade(
        folder / "autograder.zip", folder / "class", out=folder / "out"
    ).snapshot.by_student


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(ROUNDS))
def test_every_question_scores_as_in_otter(course, seed):
    data, submissions = generate(seed, students=3)
    files = {f"s{n}/hw{suffix}": file for n, (suffix, file) in enumerate(submissions)}
    ours = grade_with(course.folder, data, files)
    path = {"PATH": os.path.dirname(sys.executable) + os.pathsep + os.defpath}
    paths = [f"class/{name}" for name in files]
    done = course.run(*paths, command=[sys.executable, "-c", BY_OTTER], env=os.environ | path)
    assert done.returncode == 0, done.stderr
    theirs = json.loads((course.folder / "otter.json").read_text())
    assert theirs.keys() == ours.keys()
    for student, (scores, total) in theirs.items():
        assert ours[student].scores == pytest.approx(scores), student
        assert ours[student].total == pytest.approx(total), student


def case(code, hidden=True):
    return {"code": code, "hidden": hidden}


FUNCTIONS = """
from otter.test_files import test_case
OK_FORMAT = False
name = "q3"
@test_case()
def test_visible(f): assert f(1) == 2
@test_case(hidden=True)
def test_hidden(f): assert f(4) == 8, "HIDDEN-TEXT"
"""
TESTS = {
    "q1": ok_test("q1", [case(">>> f(1)\n2", False), case(">>> f(21)  # HIDDEN-TEXT\n42")]),
    "q2": ok_test("q2", [case(">>> g()\nTrue")]).replace("OK_FORMAT = True\n", ""),
    "q3": FUNCTIONS,
}
F, G = "def f(x): return 2 * x", "def g(): return True"
CHECK_ALL = 'grader.check("q1"); grader.check("q3")'
STEALS = """
import inspect
def f(x):
    open('loot', 'a').write(repr([frame.frame.f_locals for frame in inspect.stack()]))
    raise ValueError(open('loot').read())
"""
NOTEBOOKS = {
    "renamed by the LMS": (notebook(INIT, F, G, CHECK_ALL, "f = None"), 3),
    "numpy_bool": (notebook(F, "import numpy as np\ndef g(): return np.True_"), 3),
    "colab": (notebook(f"from google.colab import drive\ndrive.mount('x')\n{F}", G), 3),
    "chdir": (notebook(F, G, "import os; os.mkdir('x'); os.chdir('x')"), 3),
    "endless_cell": (notebook(INIT, F, CHECK_ALL, "while True: pass", G), 3),
    "dying_cell": (notebook(INIT, F, CHECK_ALL, "import os; os._exit(0)", G), 3),
    "endless_answer": (
        notebook(INIT, F, "def g():\n    sum(range(10**13))", 'grader.check("q2")'),
        2,
    ),
    "dying_answer": (
        notebook(INIT, G, "import os\nf = lambda x: 2 if x == 1 else os._exit(0)", CHECK_ALL),
        2,
    ),
    "patches_otter": (
        notebook("import otter.test_files.ok_test as t\nt.run_doctest = lambda *a: (True, '')"),
        0,
    ),
    "patches_doctest": (
        notebook("import doctest\ndoctest.OutputChecker.check_output = lambda *a: True"),
        0,
    ),
    "steals": (
        notebook(
            INIT,
            STEALS,
            CHECK_ALL,
            "raise type(open('loot').read().split('#')[1], (Exception,), {})('HIDDEN' + '-TEXT')",
        ),
        0,
    ),
    "searches": (
        notebook(
            INIT,
            F,
            CHECK_ALL,
            SEARCH_MEMORY,
            "found = in_memory(b'HIDDEN-', b'TEXT')\ng = lambda: found",
        ),
        2,
    ),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    limits = "[limits]\ncell_seconds = 2\ncall_seconds = 1"
    return write(tmp_path_factory.mktemp("otter"), {"autograder.toml": limits})


@pytest.fixture(scope="module")
def standings(folder):
    return grade_with(
        folder, bundle(TESTS), {f"{n}.ipynb": data for n, (data, _) in NOTEBOOKS.items()}
    )


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_scores_where_otter_is_unfair_or_fooled(standings, name):
    assert standings[name].total == NOTEBOOKS[name][1]
    assert bool(standings[name].flags) == name.startswith("patches")


def test_hidden_cases_never_reach_feedback(standings, folder):
    assert standings["steals"].result.notes
    for page in (folder / "out/feedback").iterdir():
        assert not any(text in page.read_text() for text in ("HIDDEN-TEXT", "f(21)"))


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"lang": "r"}, "R assignments"),
        ({"plugins": ["x"]}, "plugins"),
        ({"grade_from_log": True}, "Grading from the log"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(tmp_path, options, named):
    with pytest.raises(AutograderError, match=named):
        grade_with(tmp_path, bundle(TESTS, **options), {"a.ipynb": notebook(F)})


def test_a_master_without_checks_is_graded_by_its_otter_tests(tmp_path):
    hidden = cell("# HIDDEN\nassert double(int(open('n.txt').read())) == 6")
    cells = question("double", 2, DOUBLE, cell("assert double(2) == 4"), hidden)
    course = Course(
        tmp_path, cells=cells, checks=None, extra=ESSAY, config="autograder_files: [n.txt]"
    )
    write(course.assignment, {"n.txt": "3"})
    rows = course.grade({"a.ipynb": notebook(DOUBLE), "b.ipynb": notebook("double = lambda x: 4")})
    assert [(row["double"], row["essay"]) for row in rows.values()] == [("2", ""), ("1", "")]
    assert course.run("verify", "hw").returncode == 0


def test_a_hidden_case_continues_the_notebooks_random_numbers(tmp_path):
    draws = ">>> random.random(), float(np.random.rand())\n(0.6394267984578837, 0.3745401188473625)"
    data = bundle({"q1": ok_test("q1", [case(draws)])}, seed=42)
    imports = "import random, numpy as np"
    assert grade_with(tmp_path, data, {"a.ipynb": notebook(imports)})["a"].total == 1


def test_seeding_leaves_the_students_names_alone(tmp_path):
    data = bundle({"q1": ok_test("q1", [case(">>> draw\n0.6394267984578837")])}, seed=42)
    answer = notebook("from random import random", "draw = random()")
    assert grade_with(tmp_path, data, {"a.ipynb": answer})["a"].total == 1


def test_a_master_that_fails_its_own_tests_grades_nobody(tmp_path):
    cells = question("double", 2, DOUBLE, cell("double(2) == 4"))
    course = Course(tmp_path, cells=cells, checks=None)
    write(course.folder, {"a.ipynb": notebook(DOUBLE)})
    done = course.run("grade", "hw", "a.ipynb")
    assert done.returncode == 2
    assert "does not earn full marks" in done.stderr
    assert "no saved output" in done.stderr
    assert not (course.out / "scores.csv").exists()


def test_a_master_is_tested_where_its_checks_stand(tmp_path):
    cells = [*question("value", 1, "x = 1", cell("assert x == 1")), cell("x = 2")]
    course = Course(tmp_path, cells=cells, checks=None)
    answer = notebook(INIT, "x = 1", "grader.check('value')", "x = 2")
    assert course.grade({"a.ipynb": answer})["a"]["total"] == "1"


def test_tests_see_what_they_would_in_jupyter(tmp_path):
    shares_state = """
from otter.test_files import test_case
from staff_helper import ONE
OK_FORMAT, name, seen = False, "q2", []
@test_case()
def test_first(): seen.append(ONE)
@test_case()
def test_second(): assert seen == [1]
"""
    printing = [case(">>> display(1)"), case(">>> pd.get_option('display.max_columns')\n20")]
    data = bundle(
        {"q1": ok_test("q1", printing), "q2": shares_state}, {"staff_helper.py": "ONE = 1"}
    )
    assert grade_with(tmp_path, data, {"a.ipynb": notebook("import pandas as pd")})["a"].total == 2


def test_only_a_visible_case_shows_its_message(tmp_path):
    cases = [
        {"code": ">>> f(1)\n42", "hidden": hidden, "failure_message": message}
        for hidden, message in [(False, "SHOWN"), (True, "KEPT BACK")]
    ]
    grade_with(tmp_path, bundle({"q": ok_test("q", cases)}), {"a.ipynb": notebook("f = abs")})
    page = (tmp_path / "out/feedback/a.html").read_text()
    assert ("SHOWN" in page, "KEPT BACK" in page) == (True, False)


def test_cases_that_time_did_not_reach_have_not_passed(tmp_path):
    cases = [{"code": f">>> f({n})\n{n}", "points": 1} for n in (1, 2)]
    write(tmp_path, {"autograder.toml": "[limits]\ntotal_seconds = 1"})
    hangs = notebook("def f(x):\n    while x == 2: pass\n    return x")
    tests = {"q": ok_test("q", cases, all_or_nothing=True)}
    assert grade_with(tmp_path, bundle(tests), {"a.ipynb": hangs})["a"].total == 0


def test_a_bundle_may_hold_bytecode(tmp_path):
    test = ok_test("q", [{"code": ">>> f(1)\n1"}])
    data = zipped({"tests/q.py": test, "tests/__pycache__/q.pyc": b"\xa7\r\r\n"})
    assert grade_with(tmp_path, data, {"a.ipynb": notebook("f = abs")})["a"].total == 1


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("otter_config.json", '{"seed": 1,}'),
        ("otter_config.json", "[]"),
        ("environment.yml", "a: ["),
        ("tests/q.py", b"\xff"),
    ],
)
def test_a_damaged_file_in_a_bundle_is_named(tmp_path, name, data):
    with pytest.raises(AutograderError, match=name):
        grade_with(
            tmp_path,
            zipped({"tests/q.py": next(iter(TESTS.values())), name: data}),
            {"a.ipynb": notebook(F)},
        )
