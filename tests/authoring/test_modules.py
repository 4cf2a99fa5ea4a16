"""Assignments that are written in modules beside the notebook."""

import io
import tarfile

import pytest

from tests.helpers.checks import one_check
from tests.helpers.course import Course, cell, notebook, question, write, zipped

SECRET = "return sum(value * 2 for value in [number] if value is not None)"
MODULE = f"def double(number):\n    # BEGIN SOLUTION\n    {SECRET}\n    # END SOLUTION\n"
NOTEBOOK = notebook("from impl import double\nimport helper", "four = double(2)")
MISTAKE = """
from autograder import mistake, reference

@mistake("double", question="q")
def twice(number):
    "That doubles it twice."
    return 2 * reference.double(number)
"""


@pytest.fixture
def course(tmp_path):
    check = "assert_close([student.double(5), student.four], [reference.double(5), 4])"
    setup, config = "from impl import double", "files: [impl.py, helper.py]"
    course = one_check(tmp_path, "four = double(2)", check, setup=setup, config=config)
    write(course.assignment, {"impl.py": MODULE, "helper.py": "x = 1\n", "answers.py": MISTAKE})
    return course


def test_the_handout_has_the_module_without_its_solution(course):
    assert course.run("build", "hw").returncode == 0
    handout = course.folder / "assignments" / "hw"
    assert (handout / "impl.py").read_text() == "def double(number):\n    ...\n"
    assert "files=['impl.py']" in (handout / "hw.ipynb").read_text()


def test_the_students_own_module_is_graded(course):
    modules = {
        "right/impl.py": "double = lambda n: n + n",
        "elsewhere/code/impl (1).py": "double = lambda n: n + n",
        "twice/impl.py": "double = lambda n: 4 * n",
        "raises/impl.py": "def double(n):\n    return 1 / 0",
    }
    names = ["right", "elsewhere", "twice", "raises", "absent"]
    rows = course.grade(modules | {f"{name}/hw.ipynb": NOTEBOOK for name in names})
    assert [rows[name]["q"] for name in names] == ["1", "1", "0", "0", "0"]
    assert "That doubles it twice." in course.feedback("twice")
    assert "in impl.py, line 2" in course.feedback("raises")
    assert rows["absent"]["status"] == "needs review" and "impl.py" in rows["absent"]["remark"]
    assert "Importing it failed. NotImplementedError: impl.py was not" in course.feedback("absent")


def test_verify_mutates_the_module(course):
    assert course.run("verify", "hw").returncode == 0
    checks = course.assignment / "test_hw.py"
    checks.write_text(checks.read_text().replace("assert_close(", "assert all("))
    checks.write_text(checks.read_text().replace(", [reference.double(5), 4]", ""))
    assert "impl.py:3" in course.run("verify", "hw").stdout


def test_staff_and_student_hear_of_a_file_that_was_replaced(course):
    helpers = {"same": "x = 1\r\n", "edited": "x = 2", "lost": "x = 3"}
    files = {f"{name}/helper.py": text for name, text in helpers.items()}
    files |= {f"{name}/hw.ipynb": NOTEBOOK for name in helpers}
    files |= {
        f"{name}/impl.py": f"double = lambda n: {2 - (name == 'lost')} * n" for name in helpers
    }
    rows = course.grade(files)
    assert "helper.py replaced a different one from edited" in course.last.stdout
    assert ["helper.py" in course.feedback(name) for name in helpers] == [False, True, True]
    assert [rows[name]["status"] for name in helpers] == ["graded", "graded", "needs review"]


def test_a_master_with_otter_tests_grades_the_students_module_too(tmp_path):
    cells = [
        "from impl import double",
        *question("q", 1, "two = 2", cell("assert double(5) == 10")),
    ]
    course = Course(tmp_path, cells=cells, checks="", config="files: [impl.py]")
    write(course.assignment, {"impl.py": MODULE})
    own = notebook("from impl import double")
    files = {"a/impl.py": "double = lambda n: 2 * n", "b/impl.py": "double = abs"}
    course.grade(files | {"a/hw.ipynb": own, "b/hw.ipynb": own})
    assert course.totals() == {"a": "1", "b": "0"}


def tarred(name, text):
    buffer, entry = io.BytesIO(), tarfile.TarInfo(name)
    entry.size = len(text)
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        tar.addfile(entry, io.BytesIO(text.encode()))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("notes.txt", f"Try this: {SECRET}"),
        ("old.py", "x = 1  # solution\n"),
        ("impl.py.bak", MODULE),
        ("extra.ipynb", notebook("x = 1  # SOLUTION")),
        ("code.zip", zipped({"inner.zip": zipped({"impl.py": MODULE})})),
        ("code.tar.gz", tarred("impl.py", MODULE)),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_no_published_file_may_hold_a_solution(tmp_path, name, data):
    course = Course(tmp_path, config="files: [impl.py, extras]")
    write(course.assignment, {"impl.py": MODULE, f"extras/{name}": data})
    done = course.run("build", "hw")
    assert done.returncode == 2 and name in done.stderr
    assert not (tmp_path / "assignments").exists()
