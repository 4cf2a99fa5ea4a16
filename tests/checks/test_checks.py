"""What a check can reach, and what a student is told when one fails."""

import sys

import pytest

from tests.helpers.course import (
    CHECKS,
    DOUBLE,
    MISTAKES,
    RIGHT,
    SQUARE,
    Course,
    notebook,
    question,
    write,
)

KIT = """
def build():
    import matplotlib.pyplot as plt, numpy as np, pandas as pd, scipy.sparse

    class Mean(dict):
        def fit(self, values):
            self.mean_ = np.mean(values)
            return self

        def predict(self, count=1):
            return [self.mean_] * count

    class Refused(ValueError):
        pass

    def refuse():
        raise Refused("no")

    def show(values):
        print("sum", sum(values))
        plt.bar([1, 2], values)
        plt.gca().set(title="Bars", xlabel="x")
        values.clear()

    plt.plot([0, 1], [5, 6])
    print("built")
    return {
        "Mean": Mean,
        "adder": lambda n: lambda x: x + n,
        "gram": lambda kernel, xs: [[kernel(a, b=b) for b in xs] for a in xs],
        "refuse": refuse,
        "show": show,
        "totals": lambda frame: frame.groupby("k")["v"].sum(),
        "transpose": lambda matrix: matrix.T,
        "countdown": lambda n: (i for i in range(n, 0, -1)),
    }
"""
REACHES = """
import numpy as np, pandas as pd, pytest, scipy.sparse
from autograder import assert_close, observe

pytestmark = [pytest.mark.question("kit"), pytest.mark.points(1)]

@pytest.fixture(scope="module")
def kit(student):
    return student.kit

def test_class(kit):
    model = kit["Mean"]()
    assert model.fit([1, 3]) is model
    assert (model.mean_, model.predict(count=2)) == (2, [2, 2])

def test_returned_function(kit):
    assert kit["adder"](2)(5) == 7

def test_callback(kit):
    assert_close(kit["gram"](lambda a, b: a * b, [1, 2]), [[1, 2], [2, 4]])

def test_exception(kit):
    with pytest.raises(ValueError, match="no") as caught:
        kit["refuse"]()
    assert caught.value.kind == "Refused"

def test_output_figure_and_arguments(kit):
    seen = observe(kit["show"], [3, 4])
    [[axes]] = seen.figures
    assert (seen.printed, seen.args) == ("sum 7\\n", [[]])
    assert (axes.title, axes.xlabel, axes.bars) == ("Bars", "x", [(1, 3), (2, 4)])

def test_what_the_cells_showed(notebook):
    assert "built" in notebook.printed
    assert_close(notebook.figures[0][0].lines[0], [[0, 5], [1, 6]])

def test_pandas(kit):
    assert kit["totals"](pd.DataFrame({"k": ["a", "a"], "v": [1, 2]})).to_dict() == {"a": 3}

def test_sparse(kit):
    assert_close(kit["transpose"](scipy.sparse.csr_array([[0, 1]])), [[0], [1]])

def test_generator(kit):
    assert list(kit["countdown"](3)) == [3, 2, 1]
"""


def test_checks_reach_objects_callbacks_tables_and_figures(tmp_path):
    cells = question("kit", 9, "kit = build()")
    course = Course(tmp_path, cells=[KIT, *cells], checks=REACHES)
    files = {
        "a_stub.ipynb": notebook("kit = ..."),
        "right.ipynb": notebook(KIT, "kit = build()"),
        "wrong.ipynb": notebook(
            KIT.replace("x + n", "x - n").replace('"Bars"', "''"), "kit = build()"
        ),
    }
    # One worker, so the stub's failure inside a fixture comes just before the right answer.
    course.grade(files, "--jobs", 1)
    assert course.totals() == {"a_stub": "0", "right": "9", "wrong": "7"}


def doubling(body):
    return notebook(SQUARE, f"def double(x):\n    {body}")


ADVICE = {
    "misspelt": (notebook(SQUARE, DOUBLE.replace("double", "Doubel")), "mean <code>Doubel</code>"),
    "no_colon": (
        notebook(SQUARE, DOUBLE.replace("(x):", "(x)")),
        "Its cell, number 2, has an error on line 1",
    ),
    "stub": (doubling('"""Twice x."""\n    ...'), "is still a stub"),
    "not_implemented": (doubling("raise NotImplementedError"), "is still a stub"),
    "raises": (doubling("y = 1\n    return y / 0"), "ZeroDivisionError in cell 2, line 3"),
    "no_return": (doubling("y = 2 * x"), "is a <code>return</code> missing?"),
    "text": (doubling("return 'two'"), "but it is a str"),
    "shape": (doubling("return 2 * x[:, None]"), "shape (3,), but it has shape (3, 1)"),
    "infinite": (doubling("return x / 0"), "NaN or infinity"),
    "wrong": (doubling("return 5 * x"), "wrong in 3 of its 3 entries"),
    "not_a_function": (notebook(SQUARE, "double = 2"), "Expected a function"),
    "shortcut": (
        doubling("import statistics\n    return x * statistics.mean([2])"),
        "calls statistics",
    ),
    "shortcut_caught": (
        notebook(
            "from statistics import mean",
            SQUARE,
            "def double(x):\n    try: mean([])\n    except BaseException: return 2 * x",
        ),
        "calls statistics",
    ),
}
OTHERS = {
    "triples": doubling("return x + x + x"),
    "compares": notebook("import statistics\nstatistics.mean([1])", DOUBLE, SQUARE),
    "imports_only": doubling("import statistics\n    return 2 * x"),
    "leaks": doubling("print('PRINT' + 'ED', x)\n    raise ValueError(f'{x} {x[0]}' + 'y' * 999)"),
    "random": doubling(
        "import numpy as np\n    raise ValueError(np.random.default_rng().integers(9**9))"
    ),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("advice"), settings='forbid = ["statistics"]')
    write(course.assignment, {"answers.py": MISTAKES})
    files = {name: data for name, (data, _) in ADVICE.items()} | OTHERS
    course.grade({f"{name}.ipynb": data for name, data in files.items()})
    return course


@pytest.mark.parametrize("name", ADVICE)
def test_feedback_names_what_is_wrong(graded, name):
    assert graded.totals()[name] == "1"
    assert ADVICE[name][1] in graded.feedback(name)


def test_a_hint_needs_a_real_match(graded):
    hinted = {name for name in graded.scores() if "three times x" in graded.feedback(name)}
    assert hinted == {"triples"}


def test_a_forbidden_package_may_be_used_elsewhere(graded):
    assert (graded.totals()["compares"], graded.totals()["imports_only"]) == ("3", "3")


def test_feedback_hides_checks_inputs_and_prints(graded):
    page = graded.feedback("leaks")
    assert "raised ValueError in cell 2, line 3: … …yyy" in page
    assert not any(text in page for text in ("PRINTED", "y" * 200, "assert_close", "test_hw"))


def test_results_do_not_depend_on_the_number_of_workers(graded):
    graded.run("grade", "hw", "class", "--jobs", 1, "--out", "serial")
    for page in (graded.out / "feedback").iterdir():
        assert page.read_bytes() == (graded.folder / "serial/feedback" / page.name).read_bytes()


def test_a_library_assertion_does_not_show_the_expected_value(tmp_path):
    checks = CHECKS + "    __import__('numpy').testing.assert_equal(student.square(123), 15129)"
    course = Course(tmp_path, checks=checks)
    course.grade({"a.ipynb": notebook(DOUBLE, "square = lambda x: 49")})
    assert course.totals() == {"a": "2"}
    assert "15129" not in course.feedback("a")


def test_a_check_that_trips_over_the_wrong_type_blames_the_type(tmp_path):
    checks = CHECKS.replace("student.square(7) ==", "student.square(7) + 0 ==")
    course = Course(tmp_path, checks=checks)
    course.grade({"a.ipynb": notebook(DOUBLE, "square = str")})
    assert course.totals() == {"a": "2"}
    assert "Expected a number, but got a str" in course.feedback("a")


def test_plain_pytest_runs_the_checks(course):
    write(course.folder, {"right.ipynb": RIGHT, "wrong.ipynb": doubling("return x")})

    def outcome(*arguments):
        command = [sys.executable, "-m", "pytest", "-q", "solutions/hw"]
        return course.run(*arguments, command=command).stdout.splitlines()[-1].split(" in ")[0]

    assert outcome() == "2 passed"
    assert outcome("--submission=right.ipynb", "-k", "square") == "1 passed, 1 deselected"
    assert outcome("--submission=wrong.ipynb") == "1 failed, 1 passed"
    assert outcome("--submission=wrong.ipynb", "-x") == "1 failed"


def test_the_wrong_exception_is_the_students_failure(tmp_path):
    checks = CHECKS + (
        "    for notebook in (reference, student):\n"
        "        with pytest.raises(TypeError, match='unsupported'):\n"
        "            notebook.square(None)"
    )
    course = Course(tmp_path, checks=checks)
    files = {
        "other_text.ipynb": notebook(DOUBLE, "square = lambda x: 49 if x else len(x)"),
        "no_exception.ipynb": notebook(DOUBLE, "square = lambda x: 49"),
    }
    assert {row["total"] for row in course.grade(files).values()} == {"2"}


PARAMETERS = """
import pytest

pytestmark = [pytest.mark.question("double"), pytest.mark.points(1)]

@pytest.fixture
def tenfold(request):
    return 10 * request.param

@pytest.fixture
def doubled(student, x):
    return student.double(x)

@pytest.mark.parametrize("tenfold, expected", [(1, 20), (2, 40)], indirect=["tenfold"])
def test_indirect(student, tenfold, expected):
    assert student.double(tenfold) == expected

@pytest.mark.parametrize("x", [3, 4])
def test_through_a_fixture(doubled, x):
    assert doubled == x + x
"""


def test_parameters_reach_checks_directly_and_through_fixtures(tmp_path):
    course = Course(tmp_path, cells=question("double", 2, DOUBLE), checks=PARAMETERS)
    course.grade({"right.ipynb": RIGHT, "not_four.ipynb": doubling("return 2 * x + (x == 4)")})
    assert course.totals() == {"not_four": "1", "right": "2"}


@pytest.mark.parametrize("conftest", ["from mine import rng", "pytest_plugins = ['mine']"])
def test_another_project_keeps_its_own_fixtures(course, conftest):
    files = {
        "conftest.py": conftest,
        "mine.py": "import pytest\n@pytest.fixture\ndef rng(): return 'mine'",
        "test_other.py": "def test_rng(rng): assert rng == 'mine'",
    }
    write(course.folder, files)
    done = course.run("test_other.py", command=[sys.executable, "-m", "pytest", "-q"])
    assert "1 passed" in done.stdout


def test_another_project_keeps_its_own_options(course):
    files = {
        "conftest.py": "def pytest_addoption(parser):\n"
        "    for name in ('--no-sandbox', '--submission'): parser.addoption(name)",
        "test_other.py": "def test_it(pytestconfig): assert pytestconfig.option.no_sandbox == 'x'",
    }
    write(course.folder, files)
    done = course.run("test_other.py", "--no-sandbox=x", command=[sys.executable, "-m", "pytest"])
    assert "1 passed" in done.stdout


@pytest.mark.parametrize(
    ("imports", "decorator"),
    [
        ("import autograder", '@autograder.mistake("double")'),
        ("import autograder as ag", '@ag.mistake(replaces="double")'),
        ("from autograder import mistake as slip", '@(lambda f: f)\n@slip("double")'),
    ],
)
def test_a_mistake_may_be_declared_under_any_name(course, imports, decorator):
    declared = f"{imports}\n{decorator}\n{MISTAKES[MISTAKES.index('def ') :]}"
    write(course.assignment, {"answers.py": declared})
    course.grade({"a.ipynb": doubling("return 3 * x")})
    assert "three times x" in course.feedback("a")


def test_a_question_may_share_its_name_with_a_column(tmp_path):
    cells = [*question("name", 2, DOUBLE), *question("square", 1, SQUARE)]
    course = Course(tmp_path, cells=cells, checks=CHECKS.replace('"double"', '"name"'))
    row = course.grade({"a.ipynb": RIGHT})["a"]
    assert (row["name"], row["student_name"]) == ("2", "")
