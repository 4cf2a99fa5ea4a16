"""Guards the interpreter's own state while student code runs in it."""

import contextlib
import ctypes
import gc
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from types import FrameType

from autograder.channel.script import OUT_OF_MEMORY_STATUS

_WORTH_MEASURING = 0.005
_RECURSION_LIMIT = 3000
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
        sys.settrace(None)
        sys.setprofile(None)
        if sys.getrecursionlimit() < _RECURSION_LIMIT:
            sys.setrecursionlimit(_RECURSION_LIMIT)


def prepare() -> None:
    _listen_for_interrupts()
    sys.setrecursionlimit(_RECURSION_LIMIT)


def settle() -> None:
    """Undo what the cells left behind that could fail a right answer."""
    _listen_for_interrupts()
    gc.enable()
    warnings.simplefilter("ignore")
    if np := sys.modules.get("numpy"):
        np.seterr(**_NUMPY_ERRORS)
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_REAL, 0)
    if threading.active_count() > 1 and hasattr(time, "pthread_getcpuclockid"):
        _stop_busy_threads()


def _stop_busy_threads() -> None:
    """A spinning thread would use up each call's time. Idle ones may be serving the answer."""

    def cpu_times() -> dict[int, float]:
        others = set(threading.enumerate()) - {threading.current_thread()}
        return {
            thread.ident: time.clock_gettime(time.pthread_getcpuclockid(thread.ident))
            for thread in others
            if thread.ident and thread.is_alive()
        }

    with contextlib.suppress(OSError):
        before = cpu_times()
        time.sleep(0.1)
        for ident, used in cpu_times().items():
            if used - before.get(ident, 0) > 0.002:
                stop = ctypes.py_object(SystemExit)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(ident), stop)
