"""A name under `forbid` either catches the answers that use it, or is refused."""

import pytest

from tests.helpers.course import (
    CHECKS,
    DOUBLE,
    RIGHT,
    SQUARE,
    Course,
    cell,
    notebook,
    question,
    write,
)

FORBIDDEN = [
    "os.path",
    "statistics.NormalDist.cdf",
    "scikit-learn",
    "math",
    "itertools",
    "heapq",
    "numpy.linalg.solve",
    "cvxpy_absent",
]


def square(set_up, expression):
    return notebook(DOUBLE, set_up, f"def square(x):\n    return {expression}")


CAUGHT = {
    "a_method": square("import statistics\nn = statistics.NormalDist()", "n.cdf(0) and x * x"),
    "under_another_name": square("from os.path import join", "join('a', 'b') and x * x"),
    "by_package_name": square(
        "from sklearn.metrics import mean_squared_error as mse", "mse([0], [x])"
    ),
    "imported_in_the_call": square(
        "", "__import__('sklearn.metrics').metrics.mean_squared_error([0], [x])"
    ),
    "fitted_earlier": square(
        "from sklearn.dummy import DummyRegressor\nmodel = DummyRegressor().fit([[0]], [49])",
        "model.predict([[x]])[0]",
    ),
    "in_a_thread": square(
        "from concurrent.futures import ThreadPoolExecutor\nfrom sklearn.metrics import max_error",
        "ThreadPoolExecutor().submit(max_error, [0], [x * x]).result()",
    ),
    "written_in_c": square("import math", "math.pow(x, 2)"),
    "c_under_another_name": square("from math import pow as power", "power(x, 2)"),
    "c_imported_in_the_call": notebook(
        DOUBLE, "def square(x):\n    from math import prod\n    return prod([x, x])"
    ),
    "c_class": square("import itertools as it", "sum(it.repeat(x, x))"),
    "c_behind_python": square("import heapq", "heapq.heappop([x * x])"),
    "one_function": square("import numpy as np", "np.linalg.solve([[1]], [x * x])[0]"),
}
ALLOWED = {
    "elsewhere": square(
        "import math, sklearn.metrics as m\nmath.sqrt(m.max_error([0], [1]))", "49"
    ),
    "a_constant": square("import math", "x * x if math.pi else 0"),
    "a_type_test": square("from itertools import chain", "0 if isinstance(x, chain) else x * x"),
    "inside_a_library": square("from fractions import Fraction", "int(Fraction(2 * x * x, 2))"),
    "what_it_imports": square(
        "import sklearn.utils\nfrom functools import partial", "partial(pow, x)(2)"
    ),
    "a_neighbour": square("import numpy as np", "round(np.linalg.det([[x * x]]))"),
    "imports_only": square("", "__import__('sklearn.cluster') and x * x"),
    "runs_at_full_speed": square(
        "import sys, sklearn", "0 if sys.gettrace() or sys.getprofile() else x * x"
    ),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    settings = f"packages = ['scikit-learn']\n[questions.square]\nforbid = {FORBIDDEN}"
    course = Course(tmp_path_factory.mktemp("forbid"), settings=settings)
    absent = square("import cvxpy_absent", "cvxpy_absent.square(x)")
    files = CAUGHT | ALLOWED | {"absent": absent}
    course.grade({f"{name}.ipynb": data for name, data in files.items()})
    return course


@pytest.mark.parametrize("name", CAUGHT)
def test_a_forbidden_call_costs_its_question(graded, name):
    assert graded.totals()[name] == "2"
    assert "which this question asks you not to use" in graded.feedback(name)


@pytest.mark.parametrize("name", ALLOWED)
def test_other_uses_cost_nothing(graded, name):
    assert graded.totals()[name] == "3"


def test_a_forbidden_package_that_is_absent_needs_no_review(graded):
    row = graded.scores()["absent"]
    assert (row["total"], row["status"]) == ("2", "graded")


def test_the_graders_own_use_of_a_module_is_not_the_students(tmp_path):
    apply = "def double(f):\n    return f(1)"
    checks = CHECKS.partition("    x = rng")[0] + "    assert student.double(lambda x: [x]) == [1]"
    cells = question("double", 2, apply)
    course = Course(tmp_path, cells=cells, checks=checks, settings="forbid = ['json', 'os']")
    assert course.grade({"a.ipynb": notebook(apply)})["a"]["total"] == "2"


def test_what_one_question_forbids_is_free_in_the_next(tmp_path):
    course = Course(tmp_path, settings="[questions.double]\nforbid = ['math', 'statistics']")
    answer = square("from math import pow\nfrom statistics import mean", "mean([pow(x, 2)])")
    assert course.grade({"a.ipynb": answer})["a"]["total"] == "3"


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("sklern", "Did you mean `sklearn`?"),
        ("Math", "Did you mean `math`?"),
        ("numpy.linalg.slove", "does not exist"),
        ("numpy.ndarray.sort", "can be watched"),
        ("sorted", "part of the language"),
    ],
)
def test_a_name_that_could_never_fire_is_refused(tmp_path, name, said):
    course = Course(tmp_path, settings=f"forbid = ['{name}']")
    write(course.folder, {"a.ipynb": RIGHT})
    done = course.run("grade", "hw", "a.ipynb")
    assert done.returncode == 2
    assert f"assignment.toml:1: `{name}`" in done.stderr
    assert said in done.stderr


def test_forbid_is_refused_beside_otter_tests(tmp_path):
    cells = question("square", 1, SQUARE, cell("assert square(2) == 4"))
    course = Course(tmp_path, cells=cells, checks=None, settings="forbid = ['math']")
    write(course.folder, {"a.ipynb": RIGHT})
    assert "`forbid` needs pytest checks" in course.run("grade", "hw", "a.ipynb").stderr
