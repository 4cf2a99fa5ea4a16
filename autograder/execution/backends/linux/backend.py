"""The worker's end of the warden. It imports nothing that needs Landlock or libseccomp."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from autograder.errors import AutograderError
from autograder.execution.backends import support
from autograder.execution.backends.interpreter import Containment, furnish, start_python
from autograder.execution.backends.machine import MachineFault
from autograder.execution.backends.preload import HANDOUT_FILE, Preload
from autograder.execution.backends.process import Exit, Process
from autograder.execution.protocol import control
from autograder.model.limits import Limits

_BLOCK_BYTES = 4096


class NoSandbox(AutograderError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"Student code cannot be confined here: {cause}. Grade on Linux 5.13 or later with "
            "libseccomp (a virtual machine, WSL 2 or a container will do), or pass --no-sandbox "
            "to run it with all of your own rights."
        )


class LinuxBackend:
    def __init__(
        self, containment: Containment, limits: Limits, preload: Preload, support: str | None
    ) -> None:
        self._containment, self._preload, self._support = containment, preload, support
        self._home = home = Path(tempfile.mkdtemp(prefix="autograder-")).resolve()
        self._shares_files: bool | None = None
        (home / HANDOUT_FILE).write_text(json.dumps(preload.handout))
        options = {
            "confined": True,
            "limits": asdict(limits),
            "preload": preload.base,
            "readable": containment.readable,
            "secret": containment.secret,
            "spare_users": containment.spare_users,
            "support": support,
        }
        self._control, theirs = control.pair()
        with theirs:
            self._warden = start_python(
                containment, options, home, home, theirs, subprocess.DEVNULL
            )

    def wait_until_ready(self) -> None:
        if self._shares_files is None:
            self._shares_files = self._reply()["shares_files"]

    def launch(self, files: Mapping[str, bytes], sources: Iterable[str]) -> Process:
        self.wait_until_ready()
        modules = self._preload.wanted_by(sources, files)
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
            furnish(folder, copied, files)
            if not self._shares_files:  # The process has a user of its own.
                for path in folder.rglob("*"):
                    os.chown(path, folder.stat().st_uid, folder.stat().st_gid)
        except BaseException:
            process.close(dying=False)
            raise
        return process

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
        self._control.close()
        self._warden.terminate()
        self._warden.wait()
        shutil.rmtree(self._home, ignore_errors=True)


class _ConfinedProcess:
    def __init__(self, backend: LinuxBackend, leader: int, channel: int) -> None:
        self._backend = backend
        self._leader = leader
        self.read_fd = self.write_fd = channel

    def activity(self) -> tuple[float, bool]:
        from autograder.execution.backends.linux.usage import Usage, state_of

        usage = Usage(self._leader)
        # A process that is waiting at the gate is not asleep by its own choice.
        is_warden_busy = state_of(self._backend.warden_pid) in "RD"
        return usage.cpu_seconds, usage.busy or (is_warden_busy and usage.may_be_at_gate)

    def interrupt(self) -> None:
        self._signal(signal.SIGXCPU)

    def kill(self) -> None:
        self._signal(signal.SIGKILL)

    def _signal(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._leader, number)

    def close(self, *, dying: bool) -> Exit:
        try:
            return self._backend.stop(self._leader)
        except (OSError, AutograderError):
            self.kill()
            raise
        finally:
            os.close(self.read_fd)
