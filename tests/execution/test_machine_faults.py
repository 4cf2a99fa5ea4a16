"""Trouble with the grader's machine is a fault of the grader's, and is tried again."""

import os
import shutil
import signal
import subprocess
import time

import psutil
import pytest

from tests.helpers.course import COMMAND, HALF_RIGHT, RIGHT, Course, write
from tests.helpers.probes import probe

WAITS = probe("open('busy', 'w').write(str(os.getpid()))\n__import__('time').sleep(1)")
HUNGRY = probe("__import__('numpy').ones(100_000_000)")


class Run:
    """`grade`, in the background, with a temporary folder of its own."""

    def __init__(self, course, *options):
        self.temp = course.folder / "temp"
        self.temp.mkdir(exist_ok=True)
        self.process = psutil.Popen(
            [*COMMAND, "grade", "hw", "class", *options],
            cwd=course.folder,
            env=os.environ | {"TMPDIR": str(self.temp)},
            stdout=subprocess.DEVNULL,
            preexec_fn=lambda: [signal.signal(n, signal.SIG_DFL) for n in (1, 2)],
        )

    def busy_student(self):
        """Wait until a student's process is inside its call, or the run is over."""
        while self.process.poll() is None:
            for file in self.temp.glob("*/*/work/busy"):
                if pid := file.read_text():
                    file.unlink()
                    return psutil.Process(int(pid))
            time.sleep(0.02)
        return None


@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL", "SIGINT", "SIGHUP", "SIGXCPU", "SIGSTOP"])
def test_a_signal_from_outside_costs_nothing(tmp_path, name):
    course = Course(tmp_path, settings="[limits]\ncall_seconds = 2")
    write(course.folder / "class", {"a.ipynb": WAITS})
    run = Run(course)
    run.busy_student().send_signal(signal.Signals[name])
    assert run.process.wait() == 0
    assert course.totals() == {"a": "3"}


@pytest.mark.parametrize("generations_up", [1, 2, 3], ids=["fork server", "warden", "worker"])
def test_the_loss_of_any_other_process_costs_nothing(course, generations_up):
    write(course.folder / "class", {"a.ipynb": WAITS})
    run = Run(course)
    run.busy_student().parents()[generations_up - 1].kill()
    assert run.process.wait() == 0
    assert course.totals() == {"a": "3"}


@pytest.mark.parametrize("options", [[], ["--no-sandbox"]], ids=["confined", "unconfined"])
def test_a_signal_on_every_try_leaves_no_score_until_the_rerun(course, options):
    write(course.folder / "class", {"a.ipynb": WAITS})
    run = Run(course, *options)
    while student := run.busy_student():
        student.terminate()
    row = course.scores()["a"]
    assert (row["total"], row["status"]) == ("", "grader fault")
    assert "SIGTERM from outside" in row["remark"]
    assert course.grade({}, *options)["a"]["total"] == "3"


def test_a_signal_of_the_students_own_is_their_fault(course):
    files = {f"{n}.ipynb": probe(f"os.kill(os.getpid(), {n})") for n in (9, 15)}
    rows = course.grade(files)
    assert {(row["total"], row["status"]) for row in rows.values()} == {("2", "graded")}


@pytest.mark.parametrize(
    ("name", "options"),
    [("SIGINT", []), ("SIGTERM", []), ("SIGHUP", []), ("SIGTERM", ["--no-sandbox"])],
)
def test_a_run_that_is_stopped_clears_up(tmp_path, name, options):
    course = Course(tmp_path, config="files: [data]")
    sleeps = probe("open('busy', 'w').write(str(os.getpid()))\n__import__('time').sleep(50)")
    write(course.assignment, {"data": "1"})
    write(course.folder / "class", {"a.ipynb": sleeps})
    run = Run(course, *options)
    run.busy_student()
    family = run.process.children(recursive=True)
    run.process.send_signal(signal.Signals[name])
    assert run.process.wait(30) == 130
    psutil.wait_procs(family, 5)
    assert [p for p in family if p.is_running() and p.status() != "zombie"] == []
    assert list(run.temp.iterdir()) == []


def test_a_soft_ulimit_changes_nothing(course):
    command = ["prlimit", "--as=900000000:unlimited", "--nofile=64:", *COMMAND]
    assert course.grade({"a.ipynb": HUNGRY}, command=command)["a"]["total"] == "3"


def test_a_hard_ulimit_is_a_fault_only_where_it_may_have_mattered(course):
    files = {"hungry.ipynb": HUNGRY, "right.ipynb": RIGHT, "wrong.ipynb": HALF_RIGHT}
    rows = course.grade(files, command=["prlimit", "--as=900000000", *COMMAND])
    assert course.totals() == {"hungry": "", "right": "3", "wrong": "2"}
    assert "ulimit -v" in rows["hungry"]["remark"]
    assert course.grade({})["hungry"]["total"] == "3"


def test_a_full_disk_is_a_fault_even_once_the_space_is_free_again(course):
    (small := course.folder / "small").mkdir()
    mounts = f'mount -t tmpfs -o size=20m none {small} && TMPDIR={small} exec "$@"'
    command = ["unshare", "-rm", "sh", "-c", mounts, "sh"]
    if not shutil.which("unshare") or subprocess.run([*command, "true"], check=False).returncode:
        pytest.skip("needs a user namespace, to mount a small disk")
    files = {
        "tidy.ipynb": probe("__import__('tempfile').TemporaryFile().write(bytes(40 << 20))"),
        "by_shell.ipynb": probe("os.system('head -c 40M /dev/zero > f || rm f'); open('f')"),
        "wrong.ipynb": HALF_RIGHT,
    }
    rows = course.grade(files, "--jobs", 1, command=[*command, *COMMAND])
    assert course.totals() == {"by_shell": "", "tidy": "", "wrong": "2"}
    assert f"The disk that holds {small}" in rows["tidy"]["remark"]
    course.grade({})
    assert course.totals() == {"by_shell": "3", "tidy": "3", "wrong": "2"}
