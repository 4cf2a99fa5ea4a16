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
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NoReturn

import msgspec

from autograder.errors import AutograderError
from autograder.execution.backends.backend import Backend, open_backend
from autograder.execution.backends.interpreter import Containment
from autograder.execution.backends.preload import Preload
from autograder.execution.backends.support import staged
from autograder.folders import write_files
from autograder.model.assignment import Assignment

if TYPE_CHECKING:
    from autograder.service.grader import Grader

type Job[T] = Callable[[Grader], T]


@dataclass(frozen=True, eq=False)
class Setup:
    """All that a worker needs for one assignment. A service keeps workers warm for each."""

    assignment: Assignment
    containment: Containment
    preload: Preload
    versions: dict[str, str]
    """The packages of the environment that student code runs in."""
    support: str | None = None
    """The folder that holds the support files, once they are staged."""
    practises: bool = False
    """Its workers give practice feedback as well as grades."""

    @contextlib.contextmanager
    def on_this_machine(self) -> Iterator[Setup]:
        """Stage the support files, and yield a set-up that need not carry them to each worker."""
        with staged(self.assignment.support_files) as folder:
            light = msgspec.structs.replace(
                self.assignment, sources={}, support_files={}, records=None
            )
            yield replace(self, assignment=light, support=folder)

    def with_sources_in(self, home: Path) -> Setup:
        """Copy the checks there, out of reach of any later change to the originals."""
        write_files(home, self.assignment.sources)
        moved = msgspec.structs.replace(self.assignment, path=home / self.assignment.path.name)
        return replace(self, assignment=moved)

    def open_backend(self) -> Backend:
        limits = self.assignment.settings.limits
        return open_backend(self.containment, limits, self.preload, self.support)


class WorkerFailed(Exception):
    """The job was lost, through no fault of the submission."""


class Worker:
    def __init__(self, core: int | None = None) -> None:
        self.core = core
        self._killed = False
        self._start()

    def assign(self, setup: Setup) -> None:
        """It serves one assignment for life."""
        self._setup = setup

    def _start(self) -> None:
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
        environment["PYTHONHASHSEED"] = "0"  # A check may loop over a set.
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
        if self.core is not None:
            os.sched_setaffinity(self._process.pid, {self.core})
        self._is_ready = self._has_setup = False

    def _tell(self, message: object) -> None:
        with contextlib.suppress(OSError, ValueError):  # Its reply will say that it has stopped.
            _send(self._process.stdin, message)  # type: ignore[arg-type]

    def _reply(self) -> Any:
        assert self._process.stdout
        try:
            succeeded, value = pickle.load(self._process.stdout)
        except OSError, EOFError, ValueError, pickle.UnpicklingError:
            raise WorkerFailed(
                "The worker process stopped, or a check ran past `total_seconds`."
            ) from None
        if not succeeded:
            raise WorkerFailed(value)
        return value

    def send_setup(self) -> None:
        if self._process.returncode is not None and not self._killed:
            self._start()
        if not self._has_setup:
            self._tell(self._setup)
            self._has_setup = True

    def wait_until_ready(self) -> None:
        self.send_setup()
        if not self._is_ready:
            try:
                self._reply()
            except WorkerFailed as error:
                self.close()
                raise AutograderError(str(error)) from None
            self._is_ready = True

    def run[T](self, job: Job[T]) -> T:
        """Run a job. After a failure, the next job gets a new process."""
        self.wait_until_ready()
        try:
            self._tell(job)
            result: T = self._reply()
        except WorkerFailed:
            self.close()
            raise
        return result

    def kill(self) -> None:
        """Have it stop at once, and clear up."""
        self._killed = True
        self._process.terminate()

    def close(self) -> None:
        with contextlib.suppress(OSError), self._process:
            pass


def run_twice_at_most[T](worker: Worker, job: Job[T]) -> T | WorkerFailed:
    try:
        return worker.run(job)
    except WorkerFailed:
        try:
            return worker.run(job)
        except WorkerFailed as failure:
            return failure


def _send(stream: BinaryIO, message: object) -> None:
    pickle.dump(message, stream, pickle.HIGHEST_PROTOCOL)
    stream.flush()


def _clear_up_and_exit(backend: Backend) -> NoReturn:
    """It raises nothing, since a check could catch that."""
    try:
        backend.close()
    finally:
        os._exit(1)


def main() -> None:
    if hasattr(os, "SCHED_BATCH"):
        # A student's process then runs on after each report, and does not give way to its reader.
        with contextlib.suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    gc.disable()  # Starting up makes many objects and little garbage.
    jobs, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    os.dup2(null, 1)  # A check may print, and a student's odd values make NumPy warn.
    warnings.simplefilter("ignore")

    def serve(grader: Grader) -> None:
        gc.freeze()
        gc.enable()
        _send(replies, (True, None))
        while jobs.peek(1):
            if hasattr(signal, "setitimer"):  # An endless check ends this process, and not the run.
                signal.setitimer(signal.ITIMER_VIRTUAL, limits.total_seconds)
            _send(replies, (True, pickle.load(jobs)(grader)))

    try:
        from autograder.execution.host.session import SessionFactory
        from autograder.service.grader import with_grader

        setup: Setup = pickle.load(jobs)
        limits = setup.assignment.settings.limits
        # First, so that the fork server loads its packages while this process loads pytest.
        with contextlib.closing(setup.open_backend()) as backend:
            signal.signal(signal.SIGTERM, lambda *_: _clear_up_and_exit(backend))
            sessions = SessionFactory(backend, limits)
            with_grader(setup.assignment, sessions, setup.support, serve, practises=setup.practises)
    except BaseException as error:
        cause = str(error) if isinstance(error, AutograderError) else traceback.format_exc()
        with contextlib.suppress(OSError):
            _send(replies, (False, cause))
    os._exit(0)
