"""Tells trouble with the grader's machine from a fault of the submission."""

import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator

from autograder.errors import AutograderError
from autograder.model.limits import MAX_FILES, OPEN_FILES, Limits

if sys.platform != "win32":
    import resource

_STACK_BYTES = 8 << 20
_ADDRESS_SPACE_FOR_LIBRARIES = 16 << 30
_OTHER_PROCESSES = 1024
"""`ulimit -u` counts all of a user's processes and threads, and not just the submission's."""
_SENT_BY_OTHERS = ("SIGHUP", "SIGINT", "SIGQUIT", "SIGKILL", "SIGTERM", "SIGUSR1", "SIGUSR2")
OUTSIDE_SIGNALS = {
    int(getattr(signal, name)) for name in (*_SENT_BY_OTHERS, "SIGXCPU") if hasattr(signal, name)
}
"""No bug raises one of these, so it came from outside unless the submission sent it."""


class MachineFault(AutograderError):
    """A submission lost points while the machine was in trouble. It is graded again."""


def full_disk() -> str:
    return f"The disk that holds {tempfile.gettempdir()} is full."


def _ulimits(limits: Limits) -> dict[str, tuple[int, float]]:
    """By `ulimit`'s option, each resource and how much of it a submission is promised."""
    if sys.platform == "win32":
        return {}
    memory = limits.memory_mb << 20
    return {
        "-v": (resource.RLIMIT_AS, memory + _ADDRESS_SPACE_FOR_LIBRARIES),
        "-d": (resource.RLIMIT_DATA, memory * 3),
        "-f": (resource.RLIMIT_FSIZE, limits.disk_mb << 20),
        "-n": (resource.RLIMIT_NOFILE, OPEN_FILES),
        "-s": (resource.RLIMIT_STACK, _STACK_BYTES),
        "-t": (resource.RLIMIT_CPU, limits.total_seconds),
        "-u": (resource.RLIMIT_NPROC, limits.processes + _OTHER_PROCESSES),
    }


def lift_soft_limits(limits: Limits) -> None:
    """The assignment's limits are the ones that count, and not those of the TA's shell."""
    if sys.platform != "linux":
        return
    for kind, _ in _ulimits(limits).values():
        _, hard = resource.getrlimit(kind)
        # Each thread is given a stack of this size, so it is fixed and not lifted.
        is_fixed = kind == resource.RLIMIT_STACK and not 0 <= hard < _STACK_BYTES
        resource.setrlimit(kind, (_STACK_BYTES if is_fixed else hard, hard))


def shortages(limits: Limits) -> Iterator[str]:
    """Say where this machine cannot give a submission what the assignment's limits allow it."""
    for option, (kind, promised) in _ulimits(limits).items():
        if 0 <= resource.getrlimit(kind)[1] < promised:
            yield f"`ulimit {option}` is lower than the assignment's limits need."
    temp = tempfile.gettempdir()
    if shutil.disk_usage(temp).free < limits.disk_mb << 20 or _is_short_of_inodes(temp):
        yield f"The disk that holds {temp} has less room than a submission may use."


def _is_short_of_inodes(folder: str) -> bool:
    if sys.platform == "win32":
        return False
    counts = os.statvfs(folder)
    return counts.f_files > 0 and counts.f_favail < MAX_FILES
