"""A check gets what it would if the student's code ran beside it, and at no cost to the grader."""

from textwrap import indent

import pytest

from tests.helpers.course import DOUBLE, Course, notebook, question, write

MODEL = """
class Model:
    def __init__(self, k=0): self.k = k
    def fit(self, k): self.k = k
model = Model()
"""
RECORDER = """
class Recorder:
    calls = 0
    def __call__(self): self.calls += 1
"""


def course_with(folder, solution, check, *, helpers="", **options):
    checks = (
        f"import pytest\n{helpers}\n@pytest.mark.question('q')\n@pytest.mark.points(1)\n"
        f"def test_q(student, reference):\n{indent(check, '    ')}"
    )
    return Course(folder, cells=[MODEL, *question("q", 1, solution)], checks=checks, **options)


def totals(course, **answers):
    course.grade({f"{name}.ipynb": notebook(MODEL, code) for name, code in answers.items()})
    return course.totals()


def test_the_reference_calls_a_callback_for_every_submission(tmp_path):
    right = "def twice(f):\n    f(), f()\n    return 2"
    check = (
        "ours, theirs = Recorder(), Recorder()\n"
        "reference.twice(ours), student.twice(theirs)\n"
        "assert theirs.calls == ours.calls"
    )
    course = course_with(tmp_path, right, check, helpers=RECORDER)
    assert totals(course, right=right, never="twice = lambda f: 2") == {"never": "0", "right": "1"}


def test_the_references_objects_are_read_afresh(tmp_path):
    check = "reference.model.fit(student.pick())\nassert reference.model.k % 2 == 0"
    course = course_with(tmp_path, "def pick():\n    return 2", check)
    got = totals(course, odd="pick = lambda: 3", even="pick = lambda: 4")
    assert got == {"even": "1", "odd": "0"}


def test_a_call_may_bind_a_name_anew(tmp_path):
    check = "for k in (1, 2):\n    student.train(k)\n    assert student.model.k == k"
    got = totals(
        course_with(tmp_path, "def train(k):\n    model.fit(k)", check),
        declared="def train(k):\n    global model\n    model = Model(k)",
        indexed="def train(k):\n    names = globals()\n    names['model'] = Model(k)",
        local="def train(k):\n    model = Model(k)",
    )
    assert got == {"declared": "1", "indexed": "1", "local": "0"}


def test_threads_may_share_a_callback(tmp_path):
    check = "assert student.apply(lambda x: -x, range(200)) == [-x for x in range(200)]"
    course = course_with(tmp_path, "def apply(f, xs):\n    return [*map(f, xs)]", check)
    pooled = (
        "from concurrent.futures import ThreadPoolExecutor\n"
        "apply = lambda f, xs: list(ThreadPoolExecutor(4).map(f, xs))"
    )
    assert totals(course, pooled=pooled) == {"pooled": "1"}


def test_threads_may_outlive_their_call(tmp_path):
    check = "for n in range(20):\n    assert student.first(lambda x: x >= n, range(300)) == n"
    course = course_with(tmp_path, "def first(f, xs):\n    return next(filter(f, xs))", check)
    pooled = (
        "from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(4)\n"
        "first = lambda f, xs: next(x for x, ok in zip(xs, pool.map(f, xs)) if ok)"
    )
    assert totals(course, pooled=pooled) == {"pooled": "1"}


def test_a_tree_may_be_deep_or_point_to_its_parents(tmp_path):
    course = course_with(tmp_path, "tree = {'v': 1}", "assert student.tree['v'] == 1")
    got = totals(
        course,
        deep="tree = None\nfor _ in range(500): tree = {'v': 1, 'next': tree}",
        cyclic="tree = {'v': 1}\nfor side in 'lmr': tree[side] = {'parent': tree}",
        graph="nodes = [{'v': 1} for _ in range(30)]\ntree = nodes[0]\n"
        "for node in nodes: node['near'] = list(nodes)",
    )
    assert got == {"cyclic": "1", "deep": "1", "graph": "1"}


def test_an_answer_that_no_hint_can_be_compared_with_is_still_graded(tmp_path):
    course = course_with(tmp_path, DOUBLE, "assert student.double(5000) == 10000")
    mistake = "@mistake('double')\ndef same(x):\n    'It is unchanged.'\n    return x"
    write(course.assignment, {"answers.py": f"from autograder import mistake\n{mistake}"})
    assert totals(course, huge="double = lambda x: 10**x") == {"huge": "0"}


def test_the_grader_does_not_hoard_large_replies(tmp_path):
    check = (
        "replies = [weakref.ref(student.double(numpy.ones(1))) for _ in range(20)]\n"
        "kept = [array for reply in replies if (array := reply()) is not None]\n"
        "assert sum(array.nbytes for array in kept) <= 150 << 20"
    )
    limits = "[limits]\nmemory_mb = 300"
    course = course_with(tmp_path, DOUBLE, check, helpers="import numpy, weakref", settings=limits)
    assert totals(course, large="double = lambda x: x.repeat(2_500_000)") == {"large": "1"}


@pytest.mark.parametrize("last", ["5", "x.repeat(2_500_000)"])
def test_a_wrong_type_after_large_replies_is_still_the_students(tmp_path, last):
    solution = "def split(x, last):\n    return (x, x) if last else x"
    check = "for n in range(20): student.split(numpy.ones(1), 0)\na, b = student.split(ONE, 1)"
    helpers, limits = "import numpy\nONE = numpy.ones(1)", "[limits]\nmemory_mb = 300"
    course = course_with(tmp_path, solution, check, helpers=helpers, settings=limits)
    answer = f"split = lambda x, last: {last} if last else x.repeat(2_500_000)"
    assert totals(course, large=answer) == {"large": "0"}


def test_the_reference_outlasts_the_time_limit_of_one_submission(tmp_path):
    solution = (
        "def age(f):\n    import time\n    until = time.process_time() + 0.4\n"
        "    while time.process_time() < until: pass\n    return time.process_time()"
    )
    check = "student.age(len)\nassert reference.age(lambda: 0) < 3.5"
    course = course_with(tmp_path, solution, check, settings="[limits]\ntotal_seconds = 2")
    course.grade({f"{n}.ipynb": notebook("age = callable") for n in range(10)}, "--jobs", 1)
    assert set(course.totals().values()) == {"1"}


SHARED_FIXTURE = """
import pytest

pytestmark = pytest.mark.points(1)

@pytest.fixture(scope="module")
def four(student):
    return student.double(2)

@pytest.mark.question("first")
def test_first(four): assert four == 4

@pytest.mark.question("second")
def test_second(four): assert four == 4
"""


@pytest.mark.parametrize(("strict", "free"), [("first", "second"), ("second", "first")])
def test_a_shared_fixture_follows_each_questions_rules(tmp_path, strict, free):
    cells = [*question("first", 1, DOUBLE), *question("second", 1, "other = 1")]
    settings = f"[questions.{strict}]\nforbid = ['statistics']"
    course = Course(tmp_path, cells=cells, checks=SHARED_FIXTURE, settings=settings)
    answer = notebook("import statistics\ndouble = lambda x: statistics.mean([2 * x])")
    row = course.grade({"a.ipynb": answer})["a"]
    assert (row[strict], row[free]) == ("0", "1")
