"""A student's process under --no-sandbox: a fresh interpreter, on any operating system."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

import psutil

from autograder.execution.backends.interpreter import Containment, furnish, start_python
from autograder.execution.backends.preload import Preload
from autograder.execution.backends.process import Exit, Process

_EXIT_SECONDS = 5


class UnconfinedBackend:
    def __init__(self, containment: Containment, preload: Preload, support: str | None) -> None:
        self._containment, self._preload, self._support = containment, preload, support
        self._home = Path(tempfile.mkdtemp(prefix="autograder-")).resolve()

    def wait_until_ready(self) -> None:
        """Nothing is started ahead."""

    def launch(self, files: Mapping[str, bytes], sources: Iterable[str]) -> Process:
        root = Path(tempfile.mkdtemp(dir=self._home))
        folder, temp = root / "work", root / "tmp"
        folder.mkdir()
        temp.mkdir()
        furnish(folder, self._support, files)
        modules = [*self._preload.base, *self._preload.wanted_by(sources, files)]
        options = {"confined": False, "preload": modules}
        child = start_python(
            self._containment, options, folder, temp, subprocess.PIPE, subprocess.PIPE
        )
        return _UnconfinedProcess(child, root)

    def close(self) -> None:
        """A process that is still running may be a fork's, so it is known by its folder."""
        for process in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.Error):
                if Path(process.environ().get("TMPDIR", "")).is_relative_to(self._home):
                    process.kill()
        shutil.rmtree(self._home, ignore_errors=True)


class _UnconfinedProcess:
    def __init__(self, child: "subprocess.Popen[bytes]", scratch: Path) -> None:
        assert child.stdin and child.stdout
        self._child = child
        self._scratch = scratch
        self.read_fd, self.write_fd = child.stdout.fileno(), child.stdin.fileno()

    def _tree(self) -> list[psutil.Process]:
        try:
            leader = psutil.Process(self._child.pid)
            return [leader, *leader.children(recursive=True)]
        except psutil.Error:
            return []

    def activity(self) -> tuple[float, bool]:
        seconds, busy = 0.0, False
        for process in self._tree():
            with contextlib.suppress(psutil.Error):
                seconds += sum(process.cpu_times()[:4])
                busy |= process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        # Other systems call a sleeping process "running".
        return seconds, busy and psutil.LINUX

    def interrupt(self) -> None:
        if hasattr(os, "killpg"):
            with contextlib.suppress(OSError):
                os.killpg(self._child.pid, signal.SIGXCPU)

    def kill(self) -> None:
        for process in self._tree():
            with contextlib.suppress(psutil.Error):
                process.kill()
        if hasattr(os, "killpg"):
            with contextlib.suppress(OSError):
                os.killpg(self._child.pid, signal.SIGKILL)

    def close(self, *, dying: bool) -> Exit:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(_EXIT_SECONDS if dying else 0)
        was_running = self._child.returncode is None
        with self._child:
            self.kill()
        shutil.rmtree(self._scratch, ignore_errors=True)
        return Exit(self._child.returncode, was_running=was_running)
