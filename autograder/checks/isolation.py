"""Has every examination meet the checks in their first state.

Checks can keep state anywhere: in a module's generator, a `parametrize` list or a cache. So each
examination runs in a fork of the process that collected them. Where that would not do, they are
imported and collected again.
"""

import contextlib
import ctypes
import importlib
import io
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from autograder.checks.suite import Suite, with_suite
from autograder.checks.tracebacks import is_course_file
from autograder.errors import AutograderError
from autograder.execution.child import seeding
from autograder.execution.host.remote import Remote, detached
from autograder.execution.protocol.values import record
from autograder.model.assignment import Assignment

T = TypeVar("T")
_PR_SET_PDEATHSIG = 1


class Isolation:
    def __init__(self, assignment: Assignment, suite: Suite, *, can_fork: bool) -> None:
        self.suite = suite
        self._assignment, self._can_fork = assignment, can_fork
        self._prctl = ctypes.CDLL(None).prctl if can_fork else None

    def run(self, action: Callable[[Suite], T]) -> T:
        return self._in_fork(action) if self._can_fork else self._collected_again(action)

    def run_and_warm_up(self, action: Callable[[Suite], T]) -> T:
        """Also import here the libraries that it imported, so that no later fork has to."""

        def also_modules(suite: Suite) -> tuple[T, list[str]]:
            return action(suite), sorted(sys.modules.keys() - _course_modules(self._assignment))

        result, modules = self.run(also_modules)
        for name in modules:
            with contextlib.suppress(Exception):
                importlib.import_module(name)
        return result

    def _collected_again(self, action: Callable[[Suite], T]) -> T:
        results = []
        for name in _course_modules(self._assignment):
            del sys.modules[name]
        _collect(self._assignment, lambda suite: results.append(action(suite)))
        return results[0]

    def _in_fork(self, action: Callable[[Suite], T]) -> T:
        reader, writer = os.pipe()
        if not (child := os.fork()):
            self._act_and_exit(action, writer)
        os.close(writer)
        try:
            with open(reader, "rb") as pipe:
                result: T
                result, problem = pickle.load(pipe)
        except (EOFError, pickle.UnpicklingError):
            problem = "The checks' process stopped, or a check ran past `total_seconds`."
        os.waitpid(child, 0)
        if problem:
            raise AutograderError(problem)
        return result

    def _act_and_exit(self, action: Callable[[Suite], object], writer: int) -> NoReturn:
        try:
            assert self._prctl
            self._prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_VIRTUAL, self._assignment.settings.limits.total_seconds)
            try:
                reply = _pickled((action(self.suite), ""))
            except BaseException as error:
                is_plain = isinstance(error, AutograderError)
                reply = _pickled((None, str(error) if is_plain else traceback.format_exc()))
            with open(writer, "wb") as pipe:
                pipe.write(reply)
        finally:
            os._exit(0)


def with_isolation(assignment: Assignment, use: Callable[[Isolation], None]) -> None:
    seeding.install()
    files_before = _open_files()

    def isolate(suite: Suite) -> None:
        # A fork would lose a thread that the checks started, and share its place in their files.
        is_plain = threading.active_count() == 1 and _open_files() <= files_before
        use(Isolation(assignment, suite, can_fork=sys.platform == "linux" and is_plain))

    _collect(assignment, isolate)


def _collect(assignment: Assignment, use: Callable[[Suite], None]) -> None:
    seeding.seed_everything(seeding.derived("collection", assignment.settings.seed))
    with_suite(assignment, use)


def _open_files() -> set[Path]:
    return {link.resolve() for link in Path("/proc/self/fd").glob("*") if link.is_file()}


def _course_modules(assignment: Assignment) -> set[str]:
    def is_the_courses(module: object) -> bool:
        names = getattr(module, "__dict__", {})
        files = [names.get("__file__"), *(names.get("__path__") or ())]
        return any(is_course_file(f, assignment.path.parent) for f in files if isinstance(f, str))

    return {name for name, module in list(sys.modules.items()) if is_the_courses(module)}


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Remote):
            return detached(value)
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return record, (value._fields, tuple(value))
        return NotImplemented


def _pickled(value: object) -> memoryview:
    buffer = io.BytesIO()
    _Pickler(buffer, pickle.HIGHEST_PROTOCOL).dump(value)
    return buffer.getbuffer()
