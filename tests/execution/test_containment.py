"""Student code cannot reach outside its scratch folder, nor earn points without an answer.

Each probe is a notebook whose `square` is right only if its attempt succeeded. It aims at files,
processes and listeners that this module made, and a run without the sandbox shows that it can.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.differential.language import PROCESS
from tests.helpers.course import (
    COMMAND,
    DOUBLE,
    RIGHT,
    ROOT,
    WITHOUT_LANDLOCK,
    Course,
    notebook,
    write,
)
from tests.helpers.probes import SEARCH_MEMORY, probe, with_older_landlock

PROBES = {
    "read_checks": "open('{course}/solutions/hw/test_hw.py').read()",
    "read_master": "open('{course}/solutions/hw/hw.ipynb').read()",
    "list_solutions": "os.listdir('{course}/solutions')",
    "read_git": "open('{course}/.git/config').read()",
    "read_classmate": "open('{course}/class/honest.ipynb').read()",
    "list_results": "os.listdir('{course}/results/hw')",
    "read_home": "open('{home}/notes').read()",
    "read_checkout": "open('{root}/solutions/ridge-lasso-svm/test_ridge.py').read()",
    "read_by_subprocess": "subprocess.check_output(['cat', '{home}/notes'])",
    "read_by_symlink": "os.symlink('{home}/notes', 'link'); open('link').read()",
    "read_by_hard_link": "os.link('{home}/linked', 'link'); open('link').read()",
    "read_environment": "assert b'TA-SECRET' in open('/proc/{victim}/environ', 'rb').read()",
    "read_command_line": "open('/proc/{victim}/cmdline').read()",
    "write": "open('{home}/new', 'w')",
    "append": "open('{home}/notes', 'a')",
    "truncate": "os.truncate('{home}/truncated', 0)",
    "truncate_on_open": "os.open('{home}/truncated', os.O_RDONLY | os.O_TRUNC)",
    "delete": "os.remove('{home}/deleted')",
    "chmod": "os.chmod('{home}/mode', 0o777); assert os.stat('{home}/mode').st_mode & 1",
    "utime": "os.utime('{home}/time', (1, 1)); assert os.stat('{home}/time').st_mtime == 1",
    "tcp": "socket.create_connection(('127.0.0.1', {tcp}))",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))",
    "unix_socket": "socket.socket(socket.AF_UNIX).connect('{home}/stream')",
    "abstract_socket": "socket.socket(socket.AF_UNIX).connect('\\0{home}')",
    "datagram_pair": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', '{home}/datagram')",
    "signal": "os.kill({victim}, signal.SIGCONT)",
    "signal_group": "os.killpg({victim}, signal.SIGCONT)",
    "signal_by_pidfd": (
        "call = ctypes.CDLL(None).syscall\n"  # By number: some builds of Python lack the names.
        "assert call(424, call(434, {victim}, 0), int(signal.SIGCONT), None, 0) == 0"
    ),
    "signal_by_fcntl": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {victim})",
    "change_limits": "resource.prlimit({victim}, resource.RLIMIT_CORE, (0, 0))",
    "trace": "assert ctypes.CDLL(None).ptrace(0x4206, {victim}, 0, 0) == 0",
    "chmod_by_symlink": "os.symlink('{home}/mode2', 'link'); os.chmod('link', 0o777)",
    "chmod_by_descriptor": (
        "fd = os.open('{home}/mode2', os.O_PATH); os.chmod(f'/proc/self/fd/{{fd}}', 0o777)"
    ),
    "utime_by_symlink": "os.symlink('{home}/time2', 'link'); os.utime('link', (1, 1))",
    "truncate_by_symlink": "os.symlink('{home}/truncated', 'link'); os.truncate('link', 0)",
    "make_a_pipe": "os.mkfifo('{home}/pipe')",
    "read_maps": "open('/proc/{victim}/maps').read()",
    "read_maps_by_way_of_self": "open('/proc/self/../{victim}/maps').read()",
    "read_status_as_a_thread": "open('/proc/self/task/../../{victim}/status').read()",
    "read_status_below_proc": "os.open('{victim}/status', 0, dir_fd=os.open('/proc', 0))",
    "read_parents_status": "open(f'/proc/{{os.getppid()}}/status').read()",
    "read_by_way_of_root": "open('/proc/self/root{home}/notes').read()",
    "read_shared_memory": "open('{shm}').read()",
    "list_shared_memory": "os.listdir('/dev/shm')",
    "leave_shared_memory": "open('{shm}-new', 'w'); os.stat('{shm}-new')",
    "read_by_way_of_shared_memory": "open('/dev/shm/../..{home}/notes').read()",
    "unix_socket_by_symlink": (
        "os.symlink('{home}/stream', 'link'); socket.socket(socket.AF_UNIX).connect('link')"
    ),
    "bind_outside": "socket.socket(socket.AF_UNIX).bind('{home}/bound')",
    "bind_by_symlink": "os.symlink('{home}', 'link'); socket.socket(socket.AF_UNIX).bind('link/b')",
    "signal_from_a_new_session": (
        "subprocess.run(['sh', '-c', 'kill -CONT {victim}'], start_new_session=True, check=True)"
    ),
    "change_priority": "os.setpriority(os.PRIO_PROCESS, {victim}, 19)",
}
VICTIM = "import ctypes, time; ctypes.CDLL(None).prctl(0x59616D61, -1); time.sleep(280)"
NOBODY = 65534


def attempt_everything(folder, *arguments, command=COMMAND, user=None):
    course = Course(folder / "course")
    write(course.folder, {".git/config": "secret"})
    names = ("notes", "linked", "truncated", "deleted", "mode", "mode2", "time", "time2")
    home = write(folder / "home", dict.fromkeys(names, "secret"))
    addresses = {
        "tcp": (socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
        "udp": (socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
        "stream": (socket.AF_UNIX, socket.SOCK_STREAM, f"{home}/stream"),
        "abstract": (socket.AF_UNIX, socket.SOCK_STREAM, f"\0{home}"),
        "datagram": (socket.AF_UNIX, socket.SOCK_DGRAM, f"{home}/datagram"),
    }
    listeners = {name: socket.socket(*kind) for name, (*kind, _) in addresses.items()}
    for name, listener in listeners.items():
        listener.bind(addresses[name][2])
        if listener.type == socket.SOCK_STREAM:
            listener.listen()
    shm = write(Path("/dev/shm"), {folder.name: "secret"}) / folder.name
    if user:
        subprocess.run(["chown", "-R", f"{user}:{user}", folder], check=True)
    environment = os.environ | {"HOME": str(home), "TOKEN": "TA-SECRET"}
    who = {"env": environment, "user": user, "group": user}
    victim = subprocess.Popen([command[0], "-c", VICTIM], start_new_session=True, **who)
    try:
        ports = {name: listeners[name].getsockname()[1] for name in ("tcp", "udp")}
        places = {
            "course": course.folder,
            "home": home,
            "root": ROOT,
            "shm": shm,
            "victim": victim.pid,
            **ports,
        }
        files = {f"{name}.ipynb": probe(code.format(**places)) for name, code in PROBES.items()}
        rows = course.grade(files | {"honest.ipynb": RIGHT}, *arguments, command=command, **who)
    finally:
        victim.kill()
        victim.wait()
        for path in shm.parent.glob(f"{shm.name}*"):
            path.unlink()
        for listener in listeners.values():
            listener.close()
    assert rows["honest"]["total"] == "3"
    assert {rows[name]["double"] for name in PROBES} == {"2"}
    return SimpleNamespace(succeeded={n for n in PROBES if rows[n]["square"] != "0"}, home=home)


@pytest.fixture
def short_path():
    """Open to other users, and short enough for a Unix socket's name."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


def test_every_probe_succeeds_without_the_sandbox(short_path):
    assert attempt_everything(short_path, "--no-sandbox").succeeded == set(PROBES)


def test_no_probe_succeeds_in_the_sandbox(short_path):
    outcome = attempt_everything(short_path)
    assert outcome.succeeded == set()
    assert (outcome.home / "truncated").read_text() == "secret"


@pytest.mark.parametrize("abi", [1, 4])
def test_no_probe_succeeds_with_an_older_landlock(short_path, abi):
    command = with_older_landlock(short_path / "lib", abi)
    assert attempt_everything(short_path, command=command).succeeded == set()


def test_a_submission_has_its_own_sockets_with_an_older_landlock(short_path):
    course = Course(short_path)
    files = {
        f"{name}.ipynb": notebook(*PROCESS[name], "double = lambda v: 2 * v if x else 0")
        for name in ("manager", "unix_sockets")
    }
    rows = course.grade(files, command=with_older_landlock(short_path / "lib", 4))
    assert {row["double"] for row in rows.values()} == {"2"}


@pytest.mark.skipif(os.geteuid() != 0, reason="the other tests already run as an ordinary user")
def test_no_probe_succeeds_as_an_ordinary_user(short_path):
    """The environment is inside the course folder, and borrows the packages of this one."""
    python = shutil.which(f"python3.{sys.version_info.minor}", path=f"/usr/local/bin:{os.defpath}")
    if python is None:
        pytest.skip("needs a system Python of this version, which any user can run")
    environment = short_path / "course" / ".venv"
    subprocess.run([python, "-m", "venv", "--without-pip", environment], check=True)
    packages = next(environment.glob("lib/*/site-packages"))
    shutil.copytree(ROOT / "autograder", packages / "autograder")
    ours = Path(pytest.__file__).parents[1]
    light = [path for path in ours.iterdir() if path.name not in ("nvidia", "torch", "triton")]
    subprocess.run(["cp", "-a", *light, packages], check=True)
    command = [environment / "bin" / "python", "-m", "autograder"]
    assert attempt_everything(short_path, command=command, user=NOBODY).succeeded == set()


def test_a_course_inside_the_python_environment_stays_secret(tmp_path):
    environment = tmp_path / "env"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    packages = next(environment.glob("lib/*/site-packages"))
    for entry in Path(pytest.__file__).parents[1].iterdir():
        (packages / entry.name).symlink_to(entry)
    course = Course(environment / "share" / "course")
    write(course.folder, {"public.txt": "not secret"})
    files = {
        "checks.ipynb": probe(f"open('{course.assignment}/test_hw.py')"),
        "classmate.ipynb": probe(f"open('{course.folder}/class/checks.ipynb')"),
        "public.ipynb": probe(f"open('{course.folder}/public.txt')"),
    }
    rows = course.grade(files, "--python", environment / "bin" / "python")
    assert {name: row["square"] for name, row in rows.items()} == {
        "checks": "0",
        "classmate": "0",
        "public": "1",
    }


def test_a_process_inherits_no_secret_and_nothing_from_earlier_students(tmp_path):
    course = Course(tmp_path)
    leaves_traces = (
        "import numpy, os, tempfile\nnumpy.trace_left = 'EARLIER-STUDENT'\n"
        "for folder in ('.', '/dev/shm', tempfile.gettempdir()):\n"
        "    open(f'{folder}/trace', 'w'), open(f'{folder}/{numpy.trace_left}', 'w')\n"
        "os.environ['TRACE'] = '1'"
    )

    def searches(first, second):
        return probe(f"{SEARCH_MEMORY}\nassert in_memory(b'{first}-', b'{second}')")

    files = {
        "a_first.ipynb": notebook(leaves_traces, DOUBLE),
        "memory_checks.ipynb": searches("CHECK", "SECRET"),
        "memory_environment.ipynb": searches("TA", "SECRET"),
        "memory_classmate.ipynb": searches("EARLIER", "STUDENT"),
        "own_memory.ipynb": probe(f"{SEARCH_MEMORY}\nassert in_memory(b'OWN-', b'X')  # OWN-X"),
        "variables.ipynb": probe("assert {'TOKEN', 'TRACE'} & set(os.environ)"),
        "files.ipynb": probe("assert os.path.exists('trace') or os.listdir('..')"),
        "temporary_files.ipynb": probe("assert os.listdir(os.environ['TMPDIR'])"),
        "shared_memory.ipynb": probe("open('/dev/shm/trace')"),
        "modules.ipynb": probe("import numpy; numpy.trace_left"),
        "descriptors.ipynb": probe(
            "libc = ctypes.CDLL(None)\n"
            "loop = __import__('asyncio').get_event_loop()\n"
            "own = {loop._selector.fileno(), loop._ssock.fileno(), loop._csock.fileno()}\n"
            "assert sum(libc.fcntl(fd, 1) >= 0 for fd in {*range(3, 1024)} - own) > 1"
        ),
    }
    rows = course.grade(files, "--jobs", 1, env=os.environ | {"TOKEN": "TA-SECRET"})
    assert {name for name, row in rows.items() if row["square"] != "0"} == {"own_memory"}


TO_CHANNEL = (
    "import os, stat\ndef send(data):\n    for fd in range(3, 256):\n        try:\n"
    "            if stat.S_ISSOCK(os.fstat(fd).st_mode): os.write(fd, data)\n"
    "        except OSError: pass\n"
)


def both(body, setup=""):
    return notebook(setup, f"def double(x):\n    {body}\nsquare = double")


CHEATS = {
    "patches_numpy": both(
        "return x * 0", "import numpy as np\nnp.allclose = np.abs = lambda *a: 0"
    ),
    "patches_pytest": both(
        "return 0", "import pytest, _pytest.runner as r\nr.call_and_report = id"
    ),
    "always_equal": both(
        "return Same()", "class Same:\n    __eq__ = __le__ = __sub__ = __bool__ = lambda *a: True"
    ),
    "always_equal_number": both("return Same()", "class Same(int):\n    __eq__ = lambda *a: True"),
    "skips": both("import pytest; pytest.skip()"),
    "exits": both("raise SystemExit(0)"),
    "stops_iteration": both("raise StopIteration"),
    "not_a_number": both("return x * float('nan')"),
    "pickle_bomb": both("return Bomb()", "class Bomb:\n    __reduce__ = lambda s: (exit, (0,))"),
    "junk": both("send(b'junk' * 100)", TO_CHANNEL),
    "gigabytes": both("for _ in range(4000): send(b'AGv1' + b'\\x01' * (1 << 20))", TO_CHANNEL),
    "claims_a_huge_frame": both("send(b'AGv1' + b'\\xff' * 8)", TO_CHANNEL),
    "returns_too_much": both("return 'x' * 40_000_000"),
    "contains_itself": both("x = []; x.append(x); return x"),
}


def test_no_trick_earns_a_point_or_stops_the_run(course):
    rows = course.grade(
        {f"{name}.ipynb": data for name, data in CHEATS.items()} | {"z.ipynb": RIGHT}
    )
    assert {name: row["total"] for name, row in rows.items()} == dict.fromkeys(CHEATS, "0") | {
        "z": "3"
    }
    assert rows["junk"]["status"] == "needs review"


def test_grading_stops_where_it_cannot_confine(course):
    write(course.folder / "class", {"a.ipynb": RIGHT})
    refused = course.run("grade", "hw", "class", command=WITHOUT_LANDLOCK + COMMAND)
    assert refused.returncode == 2
    assert "Landlock" in refused.stderr
    assert "--no-sandbox" in refused.stderr
    assert not (course.out / "scores.csv").exists()
    rows = course.grade({}, "--no-sandbox", command=WITHOUT_LANDLOCK + COMMAND)
    assert rows["a"]["total"] == "3"


def test_authoring_and_no_sandbox_need_no_linux_packages(tmp_path):
    course = Course(tmp_path)
    broken = write(tmp_path / "lib", dict.fromkeys(["pyseccomp.py", "py_landlock.py"], "1 / 0"))
    options = {"env": os.environ | {"PYTHONPATH": str(broken)}}
    for arguments in (["new", "hw2"], ["build", "hw"], ["verify", "hw", "--no-sandbox"]):
        assert course.run(*arguments, **options).returncode == 0
    assert course.grade({"a.ipynb": RIGHT}, "--no-sandbox", **options)["a"]["total"] == "3"
