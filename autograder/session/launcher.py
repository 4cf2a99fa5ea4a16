"""Starts students' processes: confined forks of a warm parent, or plain interpreters."""

import contextlib
import importlib.util
import json
import os
import shutil
import signal
import site
import socket
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import platformdirs

from autograder.errors import AutograderError
from autograder.folders import write_files
from autograder.limits import Limits
from autograder.session.process import Exit, Process

_BOOT = Path(__file__).parents[1] / "runtime" / "boot.py"
_BORROWED = ("autograder", "py_landlock", "pyseccomp")
_INHERITED_VARIABLES = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "SYSTEMROOT")
_THREAD_POOLS = ("OMP", "OPENBLAS", "MKL", "NUMEXPR")
_LOW_DISK_BYTES = 1 << 20


class NoSandbox(AutograderError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"Student code cannot be confined here: {cause}. Grade on Linux 5.13 or later with "
            "libseccomp (a virtual machine, WSL 2 or a container will do), or pass --no-sandbox "
            "to run it with all of your own rights."
        )


@dataclass(frozen=True)
class Containment:
    """Where student code runs, and what is kept from it."""

    python: str = sys.executable
    sandbox: bool = True
    secret: tuple[str, ...] = ()
    """Paths to hide even where they lie inside the Python environment."""
    spare_users: bool = False
    """The machine is a throwaway container, where other users can stand in for Landlock."""


class Launcher:
    def __init__(self, containment: Containment, limits: Limits, preload: list[str]) -> None:
        if containment.sandbox and sys.platform != "linux":
            raise NoSandbox(f"this is {sys.platform}, not Linux")
        self._containment = containment
        specs = filter(None, map(importlib.util.find_spec, _BORROWED))
        self._options = {
            "borrowed": {spec.name: spec.origin for spec in specs},
            "confined": containment.sandbox,
            "limits": asdict(limits),
            "preload": preload,
            "secret": containment.secret,
            "spare_users": containment.spare_users,
        }
        self._home = Path(tempfile.mkdtemp(prefix="autograder-")).resolve()
        self._warming = containment.sandbox
        if self._containment.sandbox:
            self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                self._parent = self._python(self._home, stdin=theirs, stdout=subprocess.DEVNULL)

    def _python(self, folder: Path, **streams: Any) -> "subprocess.Popen[bytes]":
        command = [self._containment.python, "-P", str(_BOOT), json.dumps(self._options)]
        environment = _environment(self._containment.python, folder)
        return subprocess.Popen(
            command, cwd=folder, env=environment, start_new_session=True, **streams
        )

    def launch(self, files: Mapping[str, bytes]) -> Process:
        if self._warming:
            self._reply()
            self._warming = False
        scratch = Path(tempfile.mkdtemp(dir=self._home))
        for name, data in files.items():
            # A student's file may stand where the assignment has a folder, or the reverse.
            with contextlib.suppress(FileExistsError, IsADirectoryError, NotADirectoryError):
                write_files(scratch, {name: data})
        if not self._containment.sandbox:
            from autograder.session.unconfined import UnconfinedProcess

            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            return UnconfinedProcess(self._python(scratch, **pipes), scratch)
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self._control, [os.fsencode(scratch)], [theirs.fileno()])
        return _ConfinedProcess(self, self._reply()["leader"], ours.detach())

    def _reply(self) -> dict[str, Any]:
        if not (data := self._control.recv(4096)):
            raise AutograderError(f"The warm parent, on {self._containment.python}, stopped.")
        reply: dict[str, Any] = json.loads(data)
        if "unavailable" in reply:
            raise NoSandbox(reply["unavailable"])
        return reply

    def stop(self, leader: int) -> Exit:
        disk_is_full = shutil.disk_usage(self._home).free < _LOW_DISK_BYTES
        self._control.send(str(leader).encode())
        ended = Exit(**self._reply())
        if disk_is_full:  # The student's own writes may have failed for it.
            raise AutograderError(f"The disk that holds {self._home.parent} is full.")
        return ended

    def close(self) -> None:
        if self._containment.sandbox:
            self._control.close()
            self._parent.terminate()
            self._parent.wait()
        shutil.rmtree(self._home, ignore_errors=True)


class _ConfinedProcess:
    def __init__(self, launcher: Launcher, leader: int, channel: int) -> None:
        self._launcher = launcher
        self._leader = leader
        self.read_fd = self.write_fd = channel

    def activity(self) -> tuple[float, bool]:
        from autograder.sandbox.usage import Usage

        usage = Usage(self._leader)
        return usage.cpu_seconds, usage.busy

    def interrupt(self) -> None:
        self._signal(signal.SIGXCPU)

    def kill(self) -> None:
        self._signal(signal.SIGKILL)

    def _signal(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._leader, number)

    def close(self) -> Exit:
        try:
            return self._launcher.stop(self._leader)
        except (OSError, AutograderError):
            self.kill()
            raise
        finally:
            os.close(self.read_fd)


def _environment(python: str, home: Path) -> dict[str, str]:
    """Built from nothing, so that no secret of the TA's is ever in the student's memory."""
    return {
        **{name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ},
        **{f"{pool}_NUM_THREADS": "1" for pool in _THREAD_POOLS},
        "PATH": os.pathsep.join([str(Path(python).parent), os.defpath]),
        "HOME": str(home),
        "USERPROFILE": str(home),
        "TMPDIR": str(home),
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",
        "PYTHONUSERBASE": site.getuserbase(),
        "MALLOC_ARENA_MAX": "2",
        "MPLBACKEND": "agg",
        "MPLCONFIGDIR": str(platformdirs.user_cache_path("autograder") / "matplotlib"),
        "JOBLIB_MULTIPROCESSING": "0",
    }
