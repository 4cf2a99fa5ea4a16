"""A grade depends on the submission and the assignment, and on nothing else."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from autograder import grade
from tests.helpers.course import Course, notebook, question, write

HEADER = """
import random, numpy as np, pytest
pytestmark = [pytest.mark.question("q"), pytest.mark.points(1)]
"""
STACK = """
class Stack:
    def __init__(self): self.items = []
    def peek(self): return self.items[-1]
    def push(self, x): self.items.append(x)
    def pop(self): self.items.pop()
    def size(self): return len(self.items)
"""
USES_A_STACK = """
def test_stack(student, reference):
    both = student.stack, reference.stack
    for stack in both: stack.push(1), stack.push(2)
    assert student.stack.peek() == reference.stack.peek()
    for stack in both: stack.pop(), stack.pop()
    assert student.stack.size() == reference.stack.size() == 0
"""


def graded(folder, cells, checks, answers, **files):
    course = Course(folder, cells=cells, checks=HEADER + checks)
    write(course.assignment, files)
    course.grade({f"{n}.ipynb": notebook(code) for n, code in enumerate(answers)}, "--jobs", 1)
    return "".join(course.totals().values())


def test_a_wrong_student_leaves_the_reference_clean(tmp_path):
    right = f"{STACK}\nstack = Stack()"
    answers = [right, right.replace("[-1]", "[0]"), right, right]
    cells = [STACK, *question("q", 1, "stack = Stack()")]
    assert graded(tmp_path, cells, USES_A_STACK, answers) == "1011"


@pytest.mark.parametrize(
    "counter",
    [
        "count = 0\ndef step():\n    global count\n    count += 1\n    return count",
        "seen = []\ndef step():\n    seen.append(0)\n    return len(seen)",
        "def step(seen=[]):\n    seen.append(0)\n    return len(seen)",
        "import itertools\nnumbers = itertools.count(1)\nstep = lambda: next(numbers)",
        "def step():\n    open('log', 'a').write('.')\n    return len(open('log').read())",
    ],
)
def test_the_references_state_follows_the_calls_made_for_this_student(tmp_path, counter):
    checks = (
        "def test_steps(student, reference):\n"
        "    for _ in range(student.skips): reference.step()\n"
        "    assert reference.step() == student.skips + 1"
    )
    cells = [counter, *question("q", 1, "skips = 2")]
    assert graded(tmp_path, cells, checks, [f"skips = {n}" for n in (0, 2, 1, 3)]) == "1111"


def test_a_students_value_may_change_a_reference_that_its_own_did_not(tmp_path):
    model = "S = {'k': 1}\ndef use(k): S['k'] = k\ndef scale(x): return S['k'] * x"
    checks = (
        "def test_scale(student, reference):\n"
        "    for side in (student, reference): side.use(student.k)\n"
        "    assert student.scale(3) == reference.scale(3)"
    )
    answers = [f"{model}\nk = 2", f"{model}\nk = 2\nscale = int"]
    assert graded(tmp_path, [model, *question("q", 1, "k = 1")], checks, answers) == "10"


def test_a_check_may_sort_its_parameters_in_place(tmp_path):
    checks = (
        "@pytest.mark.parametrize('values', [[3, 1, 2]])\n"
        "def test_order(student, values):\n"
        "    got = student.order(values)\n    values.sort()\n    assert got == values"
    )
    answers = ["order = sorted", "order = list", "order = list"]
    assert graded(tmp_path, question("q", 1, "order = sorted"), checks, answers) == "100"


@pytest.mark.parametrize(
    ("state", "draw"),
    [
        ("R = np.random.default_rng(0)", "R.normal()"),
        ("R = np.random.default_rng()", "R.normal()"),
        ("", "np.random.randn()"),
        ("", "random.random() - 0.5"),
        ("from helper import signs", "next(signs)"),
        ("F = open(__file__.replace('test_hw.py', 'signs.txt'), 'rb', 0)", "int(F.read(3))"),
        (
            "from concurrent.futures import ThreadPoolExecutor\nfrom helper import signs\n"
            "pool = ThreadPoolExecutor(1)\npool.submit(int).result()",
            "pool.submit(next, signs).result()",
        ),
    ],
)
def test_identical_notebooks_meet_identical_checks(tmp_path, state, draw):
    checks = f"{state}\ndef test_abs(student):\n    assert student.f({draw}) >= 0"
    files = {
        "helper.py": "import itertools\nsigns = itertools.cycle([1, -1])",
        "signs.txt": "+1 -1 " * 9,
    }
    scores = graded(tmp_path, question("q", 1, "f = abs"), checks, ["f = float"] * 8, **files)
    assert scores in ("0" * 8, "1" * 8)


@pytest.mark.parametrize(
    ("state", "spoils", "is_clean"),
    [
        ("seen = []", "seen.append(1)", "not seen"),
        ("class C: n = 0", "C.n = 1", "not C.n"),
        ("import functools\nkept = functools.cache(list)", "kept().append(1)", "not kept()"),
        ("", "np.seterr(all='raise')", "np.geterr()['divide'] == 'warn'"),
        ("", "np.spoilt = 1", "not hasattr(np, 'spoilt')"),
        ("import os", "os.environ['A'] = '1'", "'A' not in os.environ"),
    ],
)
def test_state_that_only_a_wrong_answer_changes_reaches_nobody(tmp_path, state, spoils, is_clean):
    checks = (
        f"{state}\ndef test_value(student):\n    assert {is_clean}\n"
        f"    if student.x != 1:\n        {spoils}\n        assert False"
    )
    answers = [f"x = {x}" for x in (1, 0, 1, 0, 1)]
    assert graded(tmp_path, question("q", 1, "x = 1"), checks, answers) == "10101"


MIXED_CHECKS = f"""
from autograder import assert_close
R = np.random.default_rng()
{USES_A_STACK}
def test_draw(student, reference):
    x = R.normal(size=2) + np.random.randn(2)
    assert_close(student.f(x), reference.f(x))
"""
RIGHT = f"{STACK}\nstack = Stack()\nf = abs"
TELLS = "\ndef f(x):\n    raise ValueError({})"
CLASS = {
    "right": RIGHT,
    "wrong_stack": RIGHT.replace("[-1]", "[0]"),
    "sometimes_right": RIGHT + "\nf = lambda x: x",
    "tells_its_input": RIGHT + TELLS.format("hash(x[0])"),
    "tells_a_random_number": RIGHT + TELLS.format("__import__('random').Random().getrandbits(30)"),
    "tells_its_cores": RIGHT + TELLS.format("__import__('os').sched_getaffinity(0)"),
    "tells_its_modules": RIGHT + TELLS.format("len(__import__('sys').modules)"),
    "tells_its_files": RIGHT + TELLS.format("sorted(__import__('os').listdir()), open('d').read()"),
    "imports_pyplot": RIGHT + "\nimport matplotlib.pyplot",
    "forgets_pyplot": RIGHT + "\nimport matplotlib\nf = matplotlib.pyplot and abs",
    "imports_the_forbidden": RIGHT + "\nimport scipy.special",
    "uses_the_forbidden": RIGHT + "\nimport scipy.linalg\nf = scipy.linalg.norm",
    "changes_files": RIGHT + "\nopen('d', 'a').write('!'), open('new', 'w')",
    "crashes": RIGHT + "\nf = lambda x: __import__('os')._exit(3)",
}


@pytest.fixture(scope="module")
def results_of(tmp_path_factory):
    course = Course(
        tmp_path_factory.mktemp("class"),
        cells=[STACK, *question("q", 2, "stack = Stack(); f = abs")],
        checks=HEADER + MIXED_CHECKS,
        settings="packages = ['matplotlib', 'scipy']\nforbid = ['scipy']",
        config="files: [d]",
    )
    write(course.assignment, {"d": "data"})

    def results(names, jobs):
        with tempfile.TemporaryDirectory() as temporary:
            files = {f"{n:02}/hw.ipynb": notebook(CLASS[name]) for n, name in enumerate(names)}
            folder = write(Path(temporary, "class"), files)
            run = grade(course.assignment, folder, out=Path(temporary, "out"), jobs=jobs)
            return [standing.result for standing in run.standings]

    return results


@pytest.fixture(scope="module")
def expected(results_of):
    return dict(zip(CLASS, results_of(CLASS, 1), strict=True))


@pytest.mark.slow
@settings(max_examples=6, phases=[Phase.generate])
@given(st.lists(st.sampled_from(list(CLASS)), min_size=5, max_size=16), st.integers(1, 3))
def test_any_order_any_classmates_and_any_jobs_give_the_same_results(
    results_of, expected, names, jobs
):
    assert results_of(names, jobs) == [expected[name] for name in names]


def test_a_classmates_import_mends_nobodys_notebook(expected):
    scores = {name: result.questions[0].score for name, result in expected.items()}
    assert (scores["imports_pyplot"], scores["forgets_pyplot"]) == (2, 2)
    assert "no attribute 'pyplot'" in expected["forgets_pyplot"].notes[0].text


@pytest.mark.slow
@pytest.mark.parametrize("packages", ["['torch']", "[]"], ids=["loaded ahead", "imported late"])
def test_pytorch_is_seeded(tmp_path, packages):
    course = Course(tmp_path, settings=f"packages = {packages}")
    draws = "def double(x):\n    import torch\n    raise ValueError(torch.randint(9**9, ()).item())"
    course.grade({f"{n}.ipynb": notebook(draws) for n in range(2)})
    assert "raised ValueError" in course.feedback("0")
    assert len({course.feedback(n).partition("</header>")[2] for n in "01"}) == 1
