"""Guards the interpreter's own state while student code runs in it."""

import contextlib
import gc
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from types import FrameType

from autograder.execution.protocol.script import OUT_OF_MEMORY_STATUS

_WORTH_MEASURING = 0.005
_RECURSION_LIMIT = 3000
_SWITCH_SECONDS = 1e-4
_NUMPY_ERRORS = {"divide": "warn", "over": "warn", "under": "ignore", "invalid": "warn"}


class OutOfTime(BaseException):
    """The grader's request to stop. Code that ignores it is killed."""


_interruptible = False


def _out_of_time(number: int, frame: FrameType | None) -> None:
    if _interruptible:
        raise OutOfTime


def _listen_for_interrupts() -> None:
    if hasattr(signal, "SIGXCPU"):
        signal.signal(signal.SIGXCPU, _out_of_time)


def allow_interrupts(allowed: bool) -> None:
    """Only student code may be interrupted: a message cut in half would end the process."""
    global _interruptible
    _interruptible = allowed


def _kernel_seconds() -> float:
    times = os.times()
    return times.system + times.children_system


@contextlib.contextmanager
def student_code() -> Iterator[None]:
    pid, before = os.getpid(), _kernel_seconds()
    try:
        allow_interrupts(True)
        yield
    except MemoryError:
        os._exit(OUT_OF_MEMORY_STATUS)  # Whatever filled the memory may still be reachable.
    finally:
        allow_interrupts(False)
        if os.getpid() != pid:
            os._exit(0)  # A bare os.fork() must not go on to answer the grader.
        # Filling memory or disk is the kernel's work. This signal has the warden measure the tree
        # before anything else runs, so that an excess is blamed on this code.
        if _kernel_seconds() - before > _WORTH_MEASURING and sys.platform == "linux":
            os.kill(0, 0)
        if sys.getrecursionlimit() < _RECURSION_LIMIT:
            sys.setrecursionlimit(_RECURSION_LIMIT)


def prepare(*, expects_sigint: bool) -> None:
    _listen_for_interrupts()
    # A SIGINT from outside must end the process, where it is seen, and not just fail one statement.
    signal.signal(signal.SIGINT, signal.default_int_handler if expects_sigint else signal.SIG_DFL)
    sys.setrecursionlimit(_RECURSION_LIMIT)


def settle() -> None:
    """Undo what the cells left behind that could fail a right answer."""
    _listen_for_interrupts()
    sys.settrace(None)
    sys.setprofile(None)
    gc.enable()
    warnings.simplefilter("ignore")
    if np := sys.modules.get("numpy"):
        np.seterr(**_NUMPY_ERRORS)
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_REAL, 0)
    if threading.active_count() > 1:
        # A thread that never ends would otherwise hold up each call that lets go of the GIL.
        sys.setswitchinterval(_SWITCH_SECONDS)
