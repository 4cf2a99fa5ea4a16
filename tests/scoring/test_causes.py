"""A loss that may be the grader's doing, or the assignment's, waits for staff."""

import html
import re

import pytest

from tests.helpers.course import CHECKS, DOUBLE, HALF_RIGHT, RIGHT, SQUARE, Course, notebook, write
from tests.helpers.decisions import decide, snapshot
from tests.helpers.otter_bundles import bundle, ok_test

USES_K = "def square(x):\n    return x ** K"
WRONG = "def square(x):\n    return x"
OWN_PATH, NETWORK = "a path on another machine", "there is no network"
GUARDED = "try:\n    K = int(open('/Users/sample/k').read())\nexcept Exception:\n    K = 0"
HELD = {
    "package": (["from absent import K", USES_K], "`absent` cannot be imported"),
    "part_of_a_package": (["from json import K", USES_K], "`json.K` cannot be imported"),
    "star_import": (["from starred import *", USES_K], "`starred` cannot be imported"),
    "in_the_call": (["def square(x):\n    import inner\n    return inner.f(x)"], "`inner`"),
    "defined_above_it": ([USES_K, "from below import K"], "`below` cannot be imported"),
    "optional_package": (
        ["try:\n    import fast\nexcept ImportError:\n    fast = None", "square = fast.square"],
        "`fast` cannot be imported",
    ),
    "own_path": (["text = open('/Users/sample/k').read()", "K = int(text)", USES_K], OWN_PATH),
    "windows_path": ([r"K = int(open(r'C:\Users\sample\k').read())", USES_K], OWN_PATH),
    "silent_path": (["import glob\nK = len(glob.glob('/content/drive/*'))", USES_K], OWN_PATH),
    "swallowed": ([GUARDED, USES_K], OWN_PATH),
    "swallowed_in_the_call": (
        ["def square(x):\n    try: return int(open('k2').read())\n    except OSError: return 0"],
        "the file `k2` is missing",
    ),
    "file_not_handed_in": (
        ["import numpy as np\nK = np.loadtxt('k.txt')", USES_K],
        "the file `k.txt` is missing",
    ),
    "through_a_method": (
        ["w = []", "w.extend(open('w.txt'))", "square = lambda x: x ** len(w)"],
        "the file `w.txt` is missing",
    ),
    "through_a_global": (
        ["K = 0\ndef load():\n    global K\n    K = int(open('g.txt').read())", "load()", USES_K],
        "the file `g.txt` is missing",
    ),
    "into_a_class": (
        ["class C: k = 0", "C.k = int(open('c.txt').read())", "square = lambda x: x ** C.k"],
        "the file `c.txt` is missing",
    ),
    "by_keyword": (
        [
            "w = []\ndef load(into): into += open('l.txt')",
            "load(into=w)",
            "square = lambda x: x ** len(w)",
        ],
        "the file `l.txt` is missing",
    ),
    "through_an_alias": (
        ["d = {'w': []}\nw = d['w']", "w.extend(open('a.txt'))", "K = len(d['w'])", USES_K],
        "the file `a.txt` is missing",
    ),
    "through_the_folder": (
        ["%cd /Users/sample", "import glob\nK = len(glob.glob('*.num'))", USES_K],
        OWN_PATH,
    ),
    "a_script_elsewhere": (["K = 0", "%run /Users/sample/prepare.py", USES_K], OWN_PATH),
    "an_absent_program": (["out = !absent-program", "K = len(out)", USES_K], "absent-program"),
    "a_variable": (["import os\nK = len(os.environ['SAMPLE'])", USES_K], "SAMPLE is not set"),
    "in_a_helper": (
        [
            "%%writefile helper.py\n"
            "try:\n    from quicker import K\nexcept ImportError:\n    K = 0",
            "from helper import K",
            USES_K,
        ],
        "`quicker` cannot be imported",
    ),
    "network": (
        ["from urllib.request import urlopen\nK = urlopen('http://127.0.0.1:9').status", USES_K],
        NETWORK,
    ),
    "gpu": (
        ["def to_gpu(): raise RuntimeError('Found no NVIDIA driver')", "K = to_gpu()", USES_K],
        "there is no GPU",
    ),
    "keyboard": (["K = int(input())", USES_K], "there is no keyboard"),
    "denied_in_c": (
        ["import sqlite3\nK = len([sqlite3.connect('/usr/lib/k.db')])", USES_K],
        "the sandbox denied a call",
    ),
    "denied": (["import os\nK = len(os.openpty())", USES_K], "the sandbox denied a call"),
}
FINAL = {
    "unrelated": ["from google.colab import drive\ndrive.mount('/content/drive')", WRONG],
    "same_name_as_a_parameter": ["x = open('/Users/sample/x').read()", WRONG],
    "defined_again": ["from elsewhere import K", "K = 3", USES_K],
    "has_a_fallback": ["try:\n    from quick import K\nexcept ImportError:\n    K = 3", USES_K],
    "shares_only_a_module": [
        "import numpy as np\ndata = np.loadtxt('other.txt')\nnp.mean(data)",
        "square = np.abs",
    ],
    "own_error": ["K = 1 / 0", USES_K],
}


def otter_course(folder):
    tests = {
        "double": ok_test("double", [{"code": ">>> double(1)\n2", "points": 2}]),
        "square": ok_test("square", [{"code": ">>> square(7)\n49", "hidden": True}]),
    }
    course = Course(folder)
    write(folder, {"hw.zip": bundle(tests)})
    course.grade = lambda files: _grade_bundle(course, files)
    return course


def _grade_bundle(course, files):
    write(course.folder / "class", files)
    course.last = course.run("grade", "hw.zip", "class", "--out", course.out)
    return course.scores()


@pytest.fixture(scope="module", params=[Course, otter_course])
def graded(request, tmp_path_factory):
    course = request.param(tmp_path_factory.mktemp("causes"))
    cells = {name: own for name, (own, _) in HELD.items()} | FINAL
    course.grade({f"{name}.ipynb": notebook(DOUBLE, *own) for name, own in cells.items()})
    return course


@pytest.mark.parametrize("name", HELD)
def test_a_loss_that_depends_on_a_refusal_needs_review(graded, name):
    row = graded.scores()[name]
    assert (row["total"], row["status"]) == ("2", "needs review")
    assert "The loss in square may be due to" in row["remark"]
    assert HELD[name][1] in row["remark"]
    assert "This score is not final" in graded.feedback(name)


@pytest.mark.parametrize("name", FINAL)
def test_any_other_loss_is_final(graded, name):
    row = graded.scores()[name]
    assert (row["total"], row["status"], row["remark"]) == ("2", "graded", "")


def test_a_refusal_is_followed_through_a_shared_fixture(tmp_path):
    checks = CHECKS.replace("student.square(7)", "square(7)").replace(
        "(student, ref", "(square, student, ref"
    )
    checks += "@pytest.fixture(scope='module')\ndef square(student): return student.square"
    course = Course(tmp_path, checks=checks)
    rows = course.grade({"a.ipynb": notebook(DOUBLE, "from absent import K", USES_K)})
    assert "square may be due to: `absent`" in rows["a"]["remark"]


def statuses(course):
    return {student: row["status"] for student, row in course.scores().items()}


def test_staff_accept_a_whole_cause_at_once(course):
    files = {
        f"{name}.ipynb": notebook(DOUBLE, f"K = open('/Users/{name}/k')", USES_K) for name in "ab"
    }
    course.grade(files | {"c.ipynb": notebook(DOUBLE, "from absent import square")})
    decide(course, "AcceptCause", snapshot(course).holds[0].cause.key)
    assert statuses(course) == {"a": "graded", "b": "graded", "c": "needs review"}
    decide(course, "Override", "c", "square", score=1)
    course.grade({}, "--regrade")
    assert set(statuses(course).values()) == {"graded"}
    assert "Graded 3 submissions" in course.last.stdout


@pytest.mark.parametrize("make_course", [Course, otter_course])
@pytest.mark.parametrize(
    ("cells", "named"),
    [
        (["from coursetools import K", USES_K], "`coursetools` cannot be imported"),
        (["K = len(open('fruit.csv').readlines())", USES_K], "the file `fruit.csv` is missing"),
        (["import numpy\nK = numpy.old_name", USES_K], "has no attribute 'old_name'"),
        (["import numpy\nsquare = lambda x: numpy.old_name(x)"], "has no attribute 'old_name'"),
    ],
)
def test_what_much_of_the_class_fails_on_is_named_first(tmp_path, make_course, cells, named):
    course = make_course(tmp_path)
    files = {f"s{n}.ipynb": notebook(DOUBLE, *cells) for n in range(3)}
    course.grade(files | {"right.ipynb": RIGHT, "wrong.ipynb": HALF_RIGHT})
    waiting = dict.fromkeys(["s0", "s1", "s2"], "needs review")
    assert statuses(course) == waiting | {"right": "graded", "wrong": "graded"}
    assert course.last.returncode == 1
    assert named in course.last.stdout.partition("full marks")[0]
    top = (course.out / "report.html").read_text().partition("<h2>Scores")[0]
    assert named in html.unescape(re.sub("</?code>", "`", top))


def test_blank_answers_and_harmless_errors_hold_up_nobody(course):
    harmless = "from google.colab import drive"
    blank = notebook(harmless, DOUBLE, "def square(x):\n    ...", "square(2) + 1")
    files = {f"blank{n}.ipynb": blank for n in range(3)}
    files |= {f"deleted{n}.ipynb": notebook(harmless, DOUBLE, "square(2)") for n in range(4)}
    files |= {f"right{n}.ipynb": notebook(harmless, DOUBLE, SQUARE) for n in range(3)}
    assert {row["status"] for row in course.grade(files).values()} == {"graded"}
