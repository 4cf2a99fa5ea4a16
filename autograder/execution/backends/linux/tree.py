"""One submission's processes, as the warden watches them."""

import contextlib
import os
import shutil
import signal
from typing import Any

from autograder.execution.backends.linux.gate import Gate
from autograder.execution.backends.linux.usage import Usage, state_of
from autograder.execution.backends.linux.workspace import Workspace
from autograder.model.limits import MAX_FILES, Limits

_FULL_DISK_BYTES = 1 << 20
_MOST_LOOKS_IN_TRANSIT = 20
_STOP_SIGNALS = {signal.SIGSTOP, signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU}


class Tree:
    def __init__(
        self, leader: int, workspace: Workspace, limits: Limits, given: tuple[int, int]
    ) -> None:
        """`given` is the bytes and the number of the files that it starts with, which are free."""
        self.leader, self.workspace = leader, workspace
        self.gate = Gate(leader, workspace, limits.processes, self.measure)
        self._memory_limit, self._disk_limit = limits.memory_mb << 20, limits.disk_mb << 20
        self._given_bytes, self._given_files = given
        self._cpu_seen = 0.0
        self._measurements = self._looks_in_transit = 0
        self._exceeded = ""
        self._paused = self._disk_was_full = False

    def watch(self) -> bool:
        """Measure it if it has been at work, and return whether it is still running."""
        state, usage = state_of(self.leader), Usage(self.leader)
        if state == "T" and not self.gate.signals_sent & _STOP_SIGNALS:
            self._paused = True
        active = usage.busy or usage.cpu_seconds != self._cpu_seen or usage.tasks > 1
        if active or self._looks_in_transit:
            self._cpu_seen = usage.cpu_seconds
            in_transit = usage.has_files_in_transit
            self._looks_in_transit = self._looks_in_transit + 1 if in_transit else 0
            self.measure(usage)
        return state != "Z"

    def measure(self, usage: Usage | None = None) -> None:
        usage = usage or Usage(self.leader)
        self._measurements += 1
        self._look_at_disk()
        memory = self.gate.shared_memory
        shared = memory.size(usage.anonymous_mappings if memory.has_anonymous else 0)
        if usage.exceeds_memory(self._memory_limit, shared):
            self._exceeded = "memory"
        elif self._exceeds_disk(usage):
            self._exceeded = "disk"
        if self._exceeded:
            self.kill()

    def _exceeds_disk(self, usage: Usage) -> bool:
        size = self.workspace.size(MAX_FILES + self._given_files)
        if size is None or self._looks_in_transit > _MOST_LOOKS_IN_TRANSIT:
            return True
        thorough = self._measurements % 8 == 0
        size += usage.deleted_files(self.workspace, self._disk_limit, thorough=thorough)
        return size > self._disk_limit + self._given_bytes

    def _look_at_disk(self) -> None:
        self._disk_was_full |= shutil.disk_usage(self.workspace.temp).free < _FULL_DISK_BYTES

    def kill(self) -> None:
        """Any process that has left the group falls to the warden, which ends what it adopts."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.leader, signal.SIGKILL)

    def end(self) -> dict[str, Any]:
        """Kill it, and return the fields of an `Exit`, but for its status."""
        was_running = state_of(self.leader) != "Z"
        self._look_at_disk()
        self.kill()
        self.gate.shared_memory.close()
        return {
            "exceeded": self._exceeded,
            "was_running": was_running,
            "own_signals": sorted(self.gate.signals_sent),
            "paused": self._paused,
            "disk_was_full": self._disk_was_full,
        }
