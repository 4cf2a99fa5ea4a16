"""Files that a check hands over, data outside the assignment, and pytest's own fixtures."""

from tests.helpers.checks import answered, one_check, scores_of
from tests.helpers.course import Course, notebook, write

READ = "def read(path):\n    return open(path).read()"
LENDING = """
import pytest
from pathlib import Path
pytestmark = [pytest.mark.question("q"), pytest.mark.points(1)]
HELD_OUT, seen = Path(__file__).with_name("held_out.txt"), []

def test_by_path(student, reference):
    assert student.read(HELD_OUT) == reference.read(HELD_OUT) == "secret"
    seen.append(student.name_of(HELD_OUT))

def test_by_name(student, reference, hand_over):
    name = hand_over("held_out.txt", "sample.txt")
    assert student.read(name) == reference.read(name) == "secret"

def test_both_are_gone_afterwards(student):
    assert student.read("sample.txt") == student.at_first == "public"
    for path in (*seen, str(HELD_OUT)):
        with pytest.raises(OSError):
            student.read(path)
"""


def test_a_held_out_file_is_there_only_during_its_check(tmp_path):
    solution = f"{READ}\nname_of, at_first = str, read('sample.txt')"
    cells = answered("q", 3, solution)
    course = Course(tmp_path, cells=cells, checks=LENDING, config="files: [sample.txt]")
    write(course.assignment, {"held_out.txt": "secret", "sample.txt": "public"})
    assert scores_of(course, first=solution, second=f"{solution} ") == {"first": 3, "second": 3}


def test_tmp_path_is_shared_in_both_directions(tmp_path):
    solution = (
        "def shout(source, target):\n    open(target, 'w').write(open(source).read().upper())"
    )
    check = """
        (tmp_path / "in.txt").write_text("hi")
        student.shout(tmp_path / "in.txt", target=str(tmp_path / "out.txt"))
        assert (tmp_path / "out.txt").read_text() == "HI"
    """
    course = one_check(tmp_path, solution, check, fixtures="tmp_path")
    got = scores_of(
        course,
        right=solution,
        silent="shout = lambda source, target: 1",
        binary="shout = lambda source, target: open(target, 'wb').write(bytes([255]))",
    )
    assert got == {"right": 1, "silent": 0, "binary": 0}
    assert "did not write" in course.feedback("silent")


def test_a_folder_and_an_open_file_last_from_call_to_call(tmp_path):
    solution = """
        class Log:
            def __init__(self, path):
                path.parent.mkdir()
                self.path = path
            def add(self, text):
                self.file = vars(self).get("file") or open(self.path, "w")
                print(text, end="", file=self.file, flush=True)
    """
    check = """
        log = student.Log(tmp_path / "logs" / "a.txt")
        log.add("x"), log.add("y")
        assert (tmp_path / "logs" / "a.txt").read_text() == "xy"
    """
    course = one_check(tmp_path, solution, check, fixtures="tmp_path")
    assert scores_of(course, right=solution) == {"right": 1}


def test_the_references_file_is_never_the_students(tmp_path):
    solution = "save = lambda path: path.write_text('right')"
    check = """
        reference.save(tmp_path / "a"), reference.save(tmp_path / "b")
        student.save(tmp_path / "a")
        assert (tmp_path / "a").read_text() == (tmp_path / "b").read_text()
    """
    got = scores_of(
        one_check(tmp_path, solution, check, fixtures="tmp_path"),
        right=solution,
        idle="save = bool",
        copies="save = lambda path: path.write_text(path.with_name('b').read_text())",
    )
    assert got["right"] == 1 and got["idle"] == 0 and not got["copies"]


def test_a_forged_list_of_files_stays_inside_tmp_path(tmp_path):
    course = one_check(tmp_path, "f = bool", "assert student.f(tmp_path)", fixtures="tmp_path")
    forged = {str(tmp_path / "escaped"): b"", f"{'../' * 20}{tmp_path}/escaped": b""}
    forgery = (
        "from autograder.execution.child.lent_files import LentFiles\n"
        f"f, LentFiles.collect = bool, lambda *_: {forged}"
    )
    assert scores_of(course, forger=forgery) == {"forger": 1}
    assert not (tmp_path / "escaped").exists()


def test_capsys_holds_what_the_students_code_printed(tmp_path):
    check = "student.greet()\nassert capsys.readouterr().out == 'hello\\n'"
    solution = "def greet(): print('hello')"
    course = one_check(tmp_path, solution, check, fixtures="capsys")
    assert scores_of(course, right=solution, mute="greet = int") == {"right": 1, "mute": 0}


def test_outside_data_can_be_read_and_not_changed(tmp_path):
    data = write(tmp_path / "shared", {"a/n.txt": "7"})
    write(tmp_path, {"private.txt": "7"})
    settings, right = "[data]\nbig = '../../shared'", "n = int(open('big/a/n.txt').read())"
    course = one_check(tmp_path, right, "assert student.n == 7", settings=settings)
    vandal = f"open('big/a/n.txt', 'w')\nopen('big/new', 'w')\n!rm -rf big/a\n{right}"
    got = scores_of(
        course,
        by_name=right,
        by_path=right.replace("big", str(data)),
        vandal=vandal,
        climber=right.replace("a/n", "../private"),
    )
    assert got.pop("climber") != 1 and set(got.values()) == {1}
    assert [path.name for path in data.rglob("*")] == ["a", "n.txt"]

    course.grade({"own/hw.ipynb": notebook(right), "own/big/a/n.txt": "8"})
    assert course.totals()["own"] == "1" and "big/a/n.txt" in course.feedback("own")
    write(data, {"more.txt": ""})
    course.grade({})
    assert "Graded 5 submissions" in course.last.stdout


def test_absent_data_is_named_with_its_line(tmp_path):
    done = Course(tmp_path, settings="\n[data]\nbig = 'nowhere'").run("verify", "hw")
    assert "assignment.toml:3: There is no data at" in done.stderr


def test_an_exception_does_not_quote_a_held_out_sentence(tmp_path):
    course = one_check(tmp_path, "f = len", "student.f('a sentence that is held out')")
    assert scores_of(course, a="f = lambda text: float(text)") == {"a": 0}
    assert "string to float: …" in course.feedback("a")
