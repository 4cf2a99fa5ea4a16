"""A worker process, and the coordinator's handle on it.

Both are trusted, so jobs cross as pickles. A worker is a new interpreter and not a
`multiprocessing` child, so that a script which calls `grade` needs no `__main__` guard.
"""

import contextlib
import gc
import os
import pickle
import signal
import subprocess
import sys
import traceback
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, BinaryIO, TypeVar

from autograder.assignment.model import Assignment
from autograder.errors import AutograderError
from autograder.session.launcher import Containment, Launcher

if TYPE_CHECKING:
    from autograder.engine.grader import Grader

T = TypeVar("T")
Job = Callable[["Grader"], T]


@dataclass(frozen=True)
class Setup:
    assignment: Assignment
    containment: Containment
    preload: list[str]
    versions: dict[str, str]
    """The packages of the environment that student code runs in."""


class WorkerFailed(Exception):
    """The job was lost, through no fault of the submission."""


class Worker:
    def __init__(self, setup: Setup, core: int | None = None) -> None:
        self._setup, self._core = setup, core
        self._killed = False
        self._start()

    def _start(self) -> None:
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
        environment.pop("PYTEST_ADDOPTS", None)
        environment.pop("PYTEST_PLUGINS", None)
        environment.pop("PYTHONOPTIMIZE", None)  # It would switch off every `assert`.
        self._process = subprocess.Popen(
            [sys.executable, "-Pc", f"from {__name__} import main; main()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,
        )
        if self._core is not None:
            os.sched_setaffinity(self._process.pid, {self._core})
        self._ready = False

    def _ask(self, message: object) -> Any:
        assert self._process.stdin and self._process.stdout
        try:
            _send(self._process.stdin, message)  # type: ignore[arg-type]
            succeeded, value = pickle.load(self._process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            raise WorkerFailed(
                "The worker process stopped, or a check ran past `total_seconds`."
            ) from None
        if not succeeded:
            raise WorkerFailed(value)
        return value

    def wait_until_ready(self) -> None:
        if not self._ready:
            try:
                self._ask(self._setup)
            except WorkerFailed as error:
                raise AutograderError(str(error)) from None
            self._ready = True

    def run(self, job: Job[T]) -> T:
        """Run a job. After a failure, the next job gets a new process."""
        if self._process.returncode is not None and not self._killed:
            self._start()
        self.wait_until_ready()
        try:
            result: T = self._ask(job)
        except WorkerFailed:
            self.close()
            raise
        return result

    def kill(self) -> None:
        """Stop at once. The warm parent sees that, and clears up."""
        self._killed = True
        self._process.kill()

    def close(self) -> None:
        with contextlib.suppress(OSError), self._process:
            pass


def _send(stream: BinaryIO, message: object) -> None:
    pickle.dump(message, stream, pickle.HIGHEST_PROTOCOL)
    stream.flush()


def main() -> None:
    gc.disable()  # Starting up makes many objects and little garbage.
    jobs, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    os.dup2(null, 1)  # A check may print, and a student's odd values make NumPy warn.
    warnings.simplefilter("ignore")

    def serve(grader: "Grader") -> None:
        gc.freeze()
        gc.enable()
        _send(replies, (True, None))
        while jobs.peek(1):
            if hasattr(signal, "setitimer"):  # An endless check ends this process, and not the run.
                signal.setitimer(signal.ITIMER_VIRTUAL, limits.total_seconds)
            _send(replies, (True, pickle.load(jobs)(grader)))

    try:
        setup: Setup = pickle.load(jobs)
        limits = setup.assignment.settings.limits
        # First, so that the warm parent loads its packages while this process loads pytest.
        with contextlib.closing(Launcher(setup.containment, limits, setup.preload)) as launcher:
            from autograder.engine.grader import with_grader

            with_grader(setup.assignment, launcher, serve)
    except BaseException as error:
        cause = str(error) if isinstance(error, AutograderError) else traceback.format_exc()
        with contextlib.suppress(OSError):
            _send(replies, (False, cause))
    os._exit(0)
