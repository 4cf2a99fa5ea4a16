"""new, build and verify, as an instructor uses them."""

import os
import re
import shlex
import sys
import zlib

import pytest
from numpy.random import default_rng

from tests.helpers.course import (
    CHECKS,
    COMMAND,
    DOUBLE,
    ESSAY,
    RIGHT,
    ROOT,
    RUBRIC,
    SQUARE,
    Course,
    cell,
    notebook,
    question,
    write,
)


def test_the_tutorial_works_as_written(tmp_path):
    course = Course(tmp_path)
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/instructors.md").read_text(), re.S)
    commands = [shlex.split(line) for block in blocks for line in block.splitlines()]
    assert len(commands) >= 5
    for command in commands:
        done = course.run(*command, command=[sys.executable, "-m"])
        assert done.returncode == 0, done.stdout + done.stderr
    _, *rows = (tmp_path / "results/trial/scores.csv").read_text().splitlines()
    assert rows == ["hw1,0,0,0,4,graded,,0,,"]


def test_a_rebuild_changes_no_byte_and_a_stale_handout_is_noticed(tmp_path):
    course = Course(tmp_path, config="files: [data/points.csv]")
    write(course.assignment, {"data/points.csv": "1,2"})
    assert course.run("build", "hw", "--check").returncode == 1
    course.run("build", "hw")
    handout = tmp_path / "assignments/hw"
    assert (handout / "data/points.csv").read_text() == "1,2"
    assert "2 * x" not in (handout / "hw.ipynb").read_text()
    assert "up to date" in course.run("build", "hw").stdout
    write(course.assignment, {"data/points.csv": "3,4"})
    assert course.run("build", "hw", "--check").returncode == 1


def raw(text):
    return cell(text, "raw")


def answer_cell(source):
    begin = raw("# BEGIN QUESTION\nname: extra\npoints: 1")
    return [begin, raw("# BEGIN SOLUTION"), source, raw("# END SOLUTION"), raw("# END QUESTION")]


LONG = "    return sorted(values, key=lambda value: (len(value), value))[0]"
MODEL_ANSWER = cell("Doubling twice is linear in x, and squaring is quadratic.", "markdown")
SAVED = cell("double(2)", outputs=[{"output_type": "stream", "name": "stdout", "text": "4"}])


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"extra": answer_cell("answer = 42")}, "cell 16, line 1: This answer cell has no"),
        ({"extra": answer_cell("a = 1  # SOLUTION\nb = 2  # solution")}, "in capitals"),
        ({"extra": ["answer = 42  # SOLUTION"]}, "outside a solution block"),
        ({"extra": ["# HIDDEN\nassert double(2) == 4"]}, "outside a tests block"),
        (
            {"extra": [*question("f", 1, f"def f(values):\n{LONG}"), f"def g(values):\n{LONG}"]},
            "also appears",
        ),
        ({"extra": [*ESSAY[:3], MODEL_ANSWER, *ESSAY[4:], MODEL_ANSWER]}, "also appears"),
        ({"config": "files: [test_hw.py]"}, "would publish test_hw.py"),
        ({"config": "files: [demo.ipynb]"}, "with saved output"),
    ],
)
def test_build_refuses_a_leak(tmp_path, options, complaint):
    course = Course(tmp_path, **options)
    write(course.assignment, {"demo.ipynb": notebook(SAVED)})
    done = course.run("build", "hw")
    assert (done.returncode, (tmp_path / "assignments").exists()) == (2, False)
    assert complaint in done.stderr


def test_build_never_writes_over_a_master(course):
    inside = course.folder / "assignments/hw/hw"
    inside.parent.mkdir(parents=True)
    course.assignment.rename(inside)
    assert "would overwrite the master" in course.run("build", inside).stderr
    assert (inside / "test_hw.py").exists()


def test_a_master_without_a_kernel_is_told_so(course):
    master = course.assignment / "hw.ipynb"
    master.write_text(master.read_text().replace("kernelspec", "other"))
    assert "The master names no kernel" in course.run("build", "hw").stderr


def test_a_master_may_install_packages_and_keep_binary_answers(tmp_path):
    course = Course(tmp_path, extra=["%pip install numpy"])
    write(course.assignment, {"answers.npy": b"\x93NUMPY\xff"})
    assert "ok   The reference earns all 3 points" in course.run("verify", "hw").stdout


def test_saved_output_of_the_master_is_not_published(tmp_path):
    Course(tmp_path, extra=[SAVED]).run("build", "hw")
    assert "stdout" not in (tmp_path / "assignments/hw/hw.ipynb").read_text()


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (
            {"checks": CHECKS.replace('n("square")', 'n("sqare")')},
            r"test_hw.py:12: .*mean `square`",
        ),
        ({"checks": CHECKS.replace("points(2)", "points(5)")}, r"test_hw.py:5: .*add up to 5"),
        ({"checks": CHECKS + "import not_here"}, r"test_hw.py:17: .*not_here"),
        ({"checks": CHECKS + "def ("}, r"test_hw.py:17: SyntaxError"),
        ({"checks": CHECKS + "    assert False"}, r"test_hw.py:17: The reference fails"),
        ({"checks": CHECKS + "def test_more(): pass"}, r"test_hw.py:17: .*needs"),
        ({"config": "config_file: test_hw.py"}, "test_hw.py:7: This is not valid YAML"),
        ({"extra": ["1 / 0"]}, r"hw.ipynb, cell 14, line 1: .*ZeroDivisionError"),
        ({"settings": "\n[limits]\ncel_seconds = 1"}, r"assignment.toml:3: .*`cell_seconds`"),
        ({"settings": "\nsede = 1"}, r"assignment.toml:2: .*`seed`"),
        ({"settings": "\nseed = 'one'"}, r"assignment.toml:2: Expected `int`"),
        ({"settings": "[questions.doble]"}, r"assignment.toml:1: .*`double`"),
        ({"settings": "[late]\ndue = 2027-01-01T00:00:00"}, r"assignment.toml:2: .*time zone"),
        ({"extra": ESSAY, "settings": RUBRIC.replace("= 2", "= 5")}, "adds up to 6, not 3"),
        ({"settings": "packages = ['numpy<0']"}, "needs numpy<0"),
    ],
)
def test_an_authors_mistake_stops_the_run_before_any_student(tmp_path, options, complaint):
    course = Course(tmp_path, **options)
    write(tmp_path, {"a.ipynb": RIGHT})
    done = course.run("grade", "hw", "a.ipynb", env=os.environ | {"UV_OFFLINE": "1"})
    assert (done.returncode, (course.out / "scores.csv").exists()) == (2, False)
    assert re.search(complaint, done.stderr), done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["grade", "hww", "empty"], "no assignment `hww` under ./solutions. Did you mean `hw`?"),
        (["grade", "hw", "empty"], "no submissions in empty."),
        (["grade", "hw", "nowhere"], "nowhere does not exist."),
        (["export", "empty", "--to", "canvas"], "holds no results"),
        (["new", "hw"], "already exists"),
    ],
)
def test_a_wrong_command_gets_one_clear_line(course, arguments, complaint):
    (course.folder / "empty").mkdir()
    done = course.run(*arguments)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert complaint in done.stderr


def test_verify_finds_every_kind_of_weakness(tmp_path):
    weak = CHECKS.replace("student.square(7) == reference.square(7)", "student.square(7) > 0")
    weak += "    assert student.square(7) > 0 and rng.integers(2**32) != UNLUCKY\n"
    weak = weak.replace("test_square(student, reference)", "test_square(student, rng)")
    unlucky = default_rng([1, zlib.crc32(b"test_hw.py::test_square")]).integers(2**32)
    answers = """
    from autograder import alternative, mistake

    @alternative("double")
    def not_right(x):
        return x

    @mistake("square")
    def not_caught(x):
        '''A hint.'''
        return x + x
    """
    cells = [
        *question("double", 2, DOUBLE, "assert double(1) == 2"),
        *question("square", 1, SQUARE),
    ]
    course = Course(tmp_path, cells=cells, checks=f"{weak}UNLUCKY = {unlucky}")
    write(course.assignment, {"answers.py": answers})
    done = course.run("verify", "hw")
    assert done.returncode == 1
    for finding in (
        "-    return x * x\n         +    return x / x",
        "not_right is not given its marks",
        "not_right fails the test at ",
        "not_caught keeps full marks",
        "The reference fails test_square on seed 1",
    ):
        assert finding in done.stdout


def test_verify_notices_points_for_a_blank_handout(tmp_path):
    course = Course(tmp_path, checks=CHECKS.replace("student.square(7) ==", "49 =="))
    assert "square: earns 1." in course.run("verify", "hw").stdout


def test_help_and_the_plugin_load_nothing_heavy(course):
    code = "import sys, autograder.cli, autograder.checks.plugin; print(*sys.modules)"
    loaded = course.run("-c", code, command=COMMAND[:1]).stdout.split()
    assert "autograder.cli" in loaded
    assert not {"numpy", "nbformat", "otter", "IPython", "jinja2"} & set(loaded)
