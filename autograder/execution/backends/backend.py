"""What the grader asks of any way of starting students' processes."""

import sys
from collections.abc import Iterable, Mapping
from typing import Protocol

from autograder.execution.backends.interpreter import Containment
from autograder.execution.backends.linux.backend import LinuxBackend, NoSandbox
from autograder.execution.backends.machine import lift_soft_limits
from autograder.execution.backends.preload import Preload
from autograder.execution.backends.process import Process
from autograder.model.limits import Limits


class Backend(Protocol):
    def wait_until_ready(self) -> None: ...

    def launch(self, files: Mapping[str, bytes], sources: Iterable[str]) -> Process:
        """Start a process among these files, with what the sources import already loaded."""

    def close(self) -> None: ...


def open_backend(
    containment: Containment, limits: Limits, preload: Preload, support: str | None
) -> Backend:
    """`support` is the folder of files that every process finds beside its own."""
    lift_soft_limits(limits)
    if not containment.sandbox:
        from autograder.execution.backends.unconfined import UnconfinedBackend

        return UnconfinedBackend(containment, preload, support)
    if sys.platform != "linux":
        raise NoSandbox(f"this is {sys.platform}, not Linux")
    return LinuxBackend(containment, limits, preload, support)
