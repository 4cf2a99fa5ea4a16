"""Starts students' processes: confined forks, through a warden, or plain interpreters."""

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
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import platformdirs

from autograder.errors import AutograderError
from autograder.execution.backends import support
from autograder.execution.backends.machine import MachineFault, lift_soft_limits
from autograder.execution.backends.preload import Preload
from autograder.execution.backends.process import Exit, Process
from autograder.execution.protocol import control
from autograder.model.limits import Limits

_BOOT = Path(__file__).with_name("boot.py")
_BORROWED = ("autograder", "py_landlock", "pyseccomp")
_INHERITED_VARIABLES = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "SYSTEMROOT")
_THREAD_POOLS = ("OMP", "OPENBLAS", "MKL", "NUMEXPR")
_BLOCK_BYTES = 4096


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
    def __init__(
        self, containment: Containment, limits: Limits, preload: Preload, support: str | None
    ) -> None:
        """`support` is the folder of files that every process finds beside its own."""
        if containment.sandbox and sys.platform != "linux":
            raise NoSandbox(f"this is {sys.platform}, not Linux")
        self._containment, self._preload, self._support = containment, preload, support
        self._support_names = os.listdir(support) if support else []
        specs = filter(None, map(importlib.util.find_spec, _BORROWED))
        self._options = {
            "borrowed": {spec.name: spec.origin for spec in specs},
            "confined": containment.sandbox,
            "limits": asdict(limits),
            "secret": containment.secret,
            "spare_users": containment.spare_users,
            "support": support,
        }
        lift_soft_limits(limits)
        self._home = Path(tempfile.mkdtemp(prefix="autograder-")).resolve()
        self._shares_files: bool | None = None
        if containment.sandbox:
            self._control, theirs = control.pair()
            with theirs:
                self._warden = self._python(self._home, self._home, [], theirs, subprocess.DEVNULL)

    def _python(
        self, folder: Path, temp: Path, modules: list[str], stdin: Any, stdout: Any
    ) -> "subprocess.Popen[bytes]":
        options = self._options | {"preload": [*self._preload.base, *modules]}
        return subprocess.Popen(
            [self._containment.python, "-P", str(_BOOT), json.dumps(options)],
            stdin=stdin,
            stdout=stdout,
            cwd=folder,
            env=_environment(self._containment.python, folder, temp),
            start_new_session=True,
        )

    def wait_until_ready(self) -> None:
        if self._containment.sandbox and self._shares_files is None:
            self._shares_files = self._reply()["shares_files"]

    def launch(self, files: Mapping[str, bytes], sources: Iterable[str]) -> Process:
        self.wait_until_ready()
        modules = self._preload.wanted_by(sources, [*files, *self._support_names])
        if not self._containment.sandbox:
            return self._launch_unconfined(files, modules)
        copied = None if self._shares_files else self._support
        size, count = support.size_of(copied) if copied else (0, 0)
        count += sum(1 + name.count("/") for name in files)
        size += sum(map(len, files.values())) + count * _BLOCK_BYTES
        ours, theirs = socket.socketpair()
        with theirs:
            started = self._ask({"modules": modules, "given": [size, count]}, theirs.fileno())
        process = _ConfinedProcess(self, started["leader"], ours.detach())
        try:
            folder = Path(started["folder"])
            _furnish(folder, copied, files)
            if not self._shares_files:  # The process has a user of its own.
                for path in folder.rglob("*"):
                    os.chown(path, folder.stat().st_uid, folder.stat().st_gid)
        except BaseException:
            process.close(dying=False)
            raise
        return process

    def _launch_unconfined(self, files: Mapping[str, bytes], modules: list[str]) -> Process:
        from autograder.execution.backends.unconfined import UnconfinedProcess

        root = Path(tempfile.mkdtemp(dir=self._home))
        folder, temp = root / "work", root / "tmp"
        folder.mkdir()
        temp.mkdir()
        _furnish(folder, self._support, files)
        child = self._python(folder, temp, modules, subprocess.PIPE, subprocess.PIPE)
        return UnconfinedProcess(child, root)

    def _ask(self, request: dict[str, Any], *fds: int) -> dict[str, Any]:
        with contextlib.suppress(ConnectionError):  # It may have said why before it went.
            control.send(self._control, request, fds)
        return self._reply()

    def _reply(self) -> dict[str, Any]:
        try:
            reply, _ = control.receive(self._control)
        except ConnectionError:
            raise MachineFault(f"The warden, on {self._containment.python}, stopped.") from None
        if "unavailable" in reply:
            raise NoSandbox(reply["unavailable"])
        if "failed" in reply:
            raise MachineFault(f"No process could be started in {self._home}: {reply['failed']}.")
        return reply

    def stop(self, leader: int) -> Exit:
        return Exit(**self._ask({"leader": leader}))

    @property
    def warden_pid(self) -> int:
        return self._warden.pid

    def close(self) -> None:
        if self._containment.sandbox:
            self._control.close()
            self._warden.terminate()
            self._warden.wait()
        shutil.rmtree(self._home, ignore_errors=True)


def _furnish(folder: Path, copied: str | None, files: Mapping[str, bytes]) -> None:
    """The assignment's files win, over one of the same name or one in the way."""
    try:
        if copied:
            support.copy_into(folder, copied)
        for name, data in files.items():
            with contextlib.suppress(FileExistsError, NotADirectoryError):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with open(folder / name, "xb") as file:
                    file.write(data)
    except OSError as error:
        raise MachineFault(f"A submission could not be written to {folder}: {error}.") from None


class _ConfinedProcess:
    def __init__(self, launcher: Launcher, leader: int, channel: int) -> None:
        self._launcher = launcher
        self._leader = leader
        self.read_fd = self.write_fd = channel

    def activity(self) -> tuple[float, bool]:
        from autograder.execution.backends.linux.usage import Usage, state_of

        usage = Usage(self._leader)
        # A process that is waiting at the gate is not asleep by its own choice.
        return usage.cpu_seconds, usage.busy or state_of(self._launcher.warden_pid) in "RD"

    def interrupt(self) -> None:
        self._signal(signal.SIGXCPU)

    def kill(self) -> None:
        self._signal(signal.SIGKILL)

    def _signal(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._leader, number)

    def close(self, *, dying: bool) -> Exit:
        try:
            return self._launcher.stop(self._leader)
        except (OSError, AutograderError):
            self.kill()
            raise
        finally:
            os.close(self.read_fd)


def _environment(python: str, home: Path, temp: Path) -> dict[str, str]:
    """Built from nothing, so that no secret of the TA's is ever in the student's memory."""
    return {
        **{name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ},
        **{f"{pool}_NUM_THREADS": "1" for pool in _THREAD_POOLS},
        "PATH": os.pathsep.join([str(Path(python).parent), os.defpath]),
        "HOME": str(home),
        "USERPROFILE": str(home),
        "TMPDIR": str(temp),
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",
        "PYTHONUSERBASE": site.getuserbase(),
        "MALLOC_ARENA_MAX": "2",
        "MPLBACKEND": "agg",
        "MPLCONFIGDIR": str(platformdirs.user_cache_path("autograder") / "matplotlib"),
        # A fresh interpreter for each job would not be seeded, and would soon fill the memory.
        "JOBLIB_MULTIPROCESSING": "0",
    }
