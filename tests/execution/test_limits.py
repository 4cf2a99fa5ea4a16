"""A fault costs only what depends on it, and a fault of ours costs the student nothing."""

import os
import subprocess
import sys
from textwrap import dedent

import psutil
import pytest

from tests.helpers.course import CHECKS, DOUBLE, RIGHT, SQUARE, Course, notebook, question

LIMITS = """
[limits]
cell_seconds = 1
call_seconds = 1
memory_mb = 300
disk_mb = 20
processes = 12
"""
ROOMY = LIMITS.replace("seconds = 1", "seconds = 20")
FILL = "b'x' * (100 << 20)"
ENDLESS = {
    "loop": ("while True: pass", "limit of 1 s"),
    "sleep": ("__import__('time').sleep(600)", "limit of 1 s"),
    "loop_in_c": ("sum(range(10**13))", "limit of 1 s"),
    "stubborn_loop": (
        "while True:\n try:\n  while True: pass\n except BaseException: pass",
        "limit of 1 s",
    ),
    "stops_itself": ("import os; os.kill(os.getpid(), 19)", "limit of 1 s"),
}
FATAL = {
    "segfault": ("__import__('ctypes').string_at(0)", "Segmentation fault"),
    "exit": ("__import__('os')._exit(0)", "exit status 0"),
    "huge_array": ("bytearray(10**12)", "memory limit of 300 MB"),
    "memory_bomb": (f"kept = [{FILL} for _ in range(20)]", "memory limit of 300 MB"),
    "memory_in_children": (
        f"import os, time\nfor _ in range(6):\n if not os.fork(): kept = {FILL}; time.sleep(15)\n"
        "else: time.sleep(15)",
        "memory limit of 300 MB",
    ),
    "memory_in_memfds": (
        "import ctypes, os, time\n"
        "for fd in [ctypes.CDLL(None).memfd_create(b'm', 0) for _ in range(40)]:\n"
        " os.write(fd, bytes(15 << 20))\nelse: time.sleep(15)",
        "memory limit of 300 MB",
    ),
    "memory_in_closed_shared_files": (
        "for n in range(40):\n open(f'/dev/shm/{n}', 'wb').write(bytes(15 << 20))\n"
        "else: __import__('time').sleep(15)",
        "memory limit of 300 MB",
    ),
    "memory_shared_and_then_unmapped": (
        "import mmap, time\nfor m in [mmap.mmap(-1, 30 << 20) for _ in range(20)]:\n"
        " m.write(bytes(30 << 20)); m.madvise(mmap.MADV_DONTNEED)\nelse: time.sleep(15)",
        "memory limit of 300 MB",
    ),
    "memory_in_other_sessions": (
        "import os, time\nfor _ in range(6):\n"
        f" if not os.fork(): os.setsid(); kept = {FILL}; time.sleep(15)\nelse: time.sleep(15)",
        "memory limit of 300 MB",
    ),
    "files_sent_down_a_socket": (
        "import socket, tempfile, time\nfor ends in [socket.socketpair()] * 12:\n"
        " with tempfile.TemporaryFile() as f:\n"
        "  f.write(bytes(5 << 20)); socket.send_fds(ends[0], [b'f'], [f.fileno()])\n"
        "else: time.sleep(15)",
        "disk limit of 20 MB",
    ),
    "many_big_files": (
        "for n in range(12):\n open(f'f{n}', 'wb').write(bytes(5 << 20))\n"
        "else: __import__('time').sleep(15)",
        "disk limit of 20 MB",
    ),
    "deleted_past_the_longest_path": (
        "import os, time\nfiles = []\n"
        "for _ in range(21): os.mkdir('d' * 200); os.chdir('d' * 200)\n"
        "for _ in range(12): files.append(open('f', 'wb')); os.remove('f')\n"
        "for _ in range(21): os.chdir('..'); os.rmdir('d' * 200)\n"
        "for f in files: f.write(bytes(5 << 20)); time.sleep(0.2)",
        "disk limit of 20 MB",
    ),
    "deleted_files": (
        "import tempfile, time\nfor f in [tempfile.TemporaryFile() for _ in range(12)]:\n"
        " f.write(bytes(5 << 20))\n time.sleep(0.2)",
        "disk limit of 20 MB",
    ),
}


def in_cell(code):
    return notebook(DOUBLE, code, SQUARE)


def in_function(code):
    body = "\n".join(f"    {line}" for line in code.split("\n"))
    return notebook(f"def double(x):\n{body}", SQUARE)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    courses = {}
    for faults, settings in ((ENDLESS, LIMITS), (FATAL, ROOMY)):
        course = Course(tmp_path_factory.mktemp("faults"), settings=settings)
        course.grade(
            {
                f"{name}_{place.__name__}.ipynb": place(code)
                for name, (code, _) in faults.items()
                for place in (in_cell, in_function)
            }
        )
        courses |= dict.fromkeys(faults, course)
    return courses


@pytest.mark.parametrize("name", ENDLESS | FATAL)
def test_a_fault_in_a_cell_costs_nothing(graded, name):
    course, student = graded[name], f"{name}_in_cell"
    assert course.totals()[student] == "3"
    assert "Cell 2, line" in course.feedback(student)
    assert (ENDLESS | FATAL)[name][1] in course.feedback(student)


@pytest.mark.parametrize("name", ENDLESS | FATAL)
def test_a_fault_in_a_function_costs_only_its_question(graded, name):
    course, student = graded[name], f"{name}_in_function"
    row = course.scores()[student]
    assert (row["double"], row["square"]) == ("0", "1")
    assert (ENDLESS | FATAL)[name][1] in course.feedback(student)


def test_processes_are_capped_across_the_tree(tmp_path):
    forks = """
    import os, time
    made = 0
    try:
        while made < 100:
            if not os.fork():
                time.sleep(30)
            made += 1
    except BlockingIOError:
        pass
    raise ValueError(f"made {made} more")
    """
    course = Course(tmp_path, settings=ROOMY)
    course.grade({"forks.ipynb": in_cell(forks)})
    assert "made 11 more" in course.feedback("forks")


def test_shared_memory_that_is_let_go_is_not_counted(tmp_path):
    churns = """
    import mmap, os
    for _ in range(40):
        fd = __import__("ctypes").CDLL(None).memfd_create(b"m", 0)
        with open(fd, "wb") as file, mmap.mmap(-1, 15 << 20) as mapping:
            file.write(bytes(15 << 20)), mapping.write(bytes(15 << 20))
    return 2 * x
    """
    course = Course(tmp_path, settings=ROOMY)
    assert course.grade({"a.ipynb": in_function(dedent(churns))})["a"]["total"] == "3"


def test_a_question_can_have_its_own_limit(tmp_path):
    course = Course(tmp_path, settings=LIMITS + "[questions.double]\ncall_seconds = 20")
    wait = "\n    __import__('time').sleep(2)\n"
    row = course.grade({"slow.ipynb": notebook(*(f.replace("\n", wait) for f in (DOUBLE, SQUARE)))})
    assert (row["slow"]["double"], row["slow"]["square"]) == ("2", "0")


def test_a_busy_machine_changes_no_grade(tmp_path):
    for_cpu_time = "import time\nend = time.process_time() + {}\nwhile time.process_time() < end: "
    work = [
        ("computes", for_cpu_time.format(0.5) + "pass"),
        ("makes_files", for_cpu_time.format(0.03) + "open('scratch', 'w').close()"),
        ("oversleeps", "__import__('time').sleep(2)"),
    ]
    core = min(os.sched_getaffinity(0))

    def share_one_core():
        os.sched_setaffinity(0, {core})

    spin = [sys.executable, "-c", "import time\nwhile time.process_time() < 60: pass"]
    hogs = [
        subprocess.Popen(spin, preexec_fn=share_one_core, start_new_session=True) for _ in range(3)
    ]
    try:
        course = Course(tmp_path, settings=LIMITS)
        notebooks = {f"{name}.ipynb": in_function(f"{code}\nreturn 2 * x") for name, code in work}
        course.grade(notebooks, preexec_fn=share_one_core)
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    assert course.totals() == {"computes": "3", "makes_files": "3", "oversleeps": "1"}


@pytest.mark.parametrize(
    "fault", ["{}['oops']", "pytest.skip()", "reference.square(None)", "__import__('os')._exit(3)"]
)
def test_a_fault_in_a_check_is_never_a_zero(tmp_path, fault):
    checks = CHECKS + f"    if student.square(2) == 5:\n        {fault}\n"
    odd = notebook(DOUBLE, "def square(x):\n    return 5 if x == 2 else x * x")
    course = Course(tmp_path, checks=checks)
    rows = course.grade({"odd.ipynb": odd, "usual.ipynb": RIGHT}, "--jobs", 1)
    assert (rows["odd"]["square"], rows["odd"]["total"]) == ("", "")
    assert (rows["odd"]["status"], rows["usual"]["total"]) == ("grader fault", "3")
    assert course.last.returncode == 1
    assert "oops" not in course.feedback("odd")


def test_nothing_is_left_behind(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    lingers = """
    import os, subprocess
    subprocess.Popen(["sleep", "61.5"], start_new_session=True)
    os.system("(sleep 61.5 &) &")
    os.system("setsid sh -c 'setsid sleep 61.5 & sleep 61.5' &")
    os.mkdir("locked", 0)
    for _ in range(1200):
        os.mkdir("d"); os.chdir("d")
    """
    course = Course(tmp_path)
    course.grade({"a.ipynb": in_cell(lingers)}, env=os.environ | {"TMPDIR": str(scratch)})
    assert course.totals() == {"a": "3"}
    assert list(scratch.iterdir()) == []
    assert not [p for p in psutil.process_iter(["cmdline"]) if "61.5" in (p.info["cmdline"] or ())]


def test_one_fault_does_not_starve_the_statements_after_it(tmp_path):
    course = Course(tmp_path, settings=LIMITS + "overruns = 1")
    uses_k = "double = lambda x: K * x"
    slow_k = "K = __import__('time').sleep(0.4) or 2"
    hungry = "def square(x):\n    return bytearray(10**12)"
    files = {
        "after_a_timeout.ipynb": notebook("while True: pass", slow_k, uses_k, SQUARE),
        "after_a_big_write.ipynb": notebook(
            "for n in range(3): open(f'f{n}', 'wb').write(bytes(19 << 20))", slow_k, uses_k, SQUARE
        ),
        "after_many_crashes.ipynb": notebook(hungry, *["square(1)"] * 25, "K = int(2)", uses_k),
    }
    assert {row["double"] for row in course.grade(files).values()} == {"2"}


def test_time_in_a_callback_is_not_charged_to_the_student(tmp_path):
    apply = "def double(f):\n    return [f() for _ in range(15)]"
    checks = CHECKS.partition("    x = rng")[0] + (
        "    assert student.double(lambda: __import__('time').sleep(0.1)) == [None] * 15"
    )
    course = Course(tmp_path, cells=question("double", 2, apply), checks=checks, settings=LIMITS)
    assert course.grade({"a.ipynb": notebook(apply)})["a"]["total"] == "2"


def test_an_endless_check_is_a_fault_of_the_grader(tmp_path):
    checks = CHECKS + "    while student.square(2) != 4:\n        sum(range(10**13))"
    course = Course(tmp_path, checks=checks, settings="[limits]\ntotal_seconds = 1")
    rows = course.grade({"a.ipynb": notebook(DOUBLE, "square = lambda x: 49"), "b.ipynb": RIGHT})
    assert (rows["a"]["status"], rows["b"]["total"]) == ("grader fault", "3")
