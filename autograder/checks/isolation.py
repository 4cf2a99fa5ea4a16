"""Has every examination meet the checks in their first state.

Checks can keep state anywhere: in a module's generator, a `parametrize` list or a cache. So each
examination runs in a fork of the process that collected them. Where that would not do, they are
imported and collected again. Both are spared only while it can be seen that nothing has changed.
"""

import contextlib
import ctypes
import importlib
import inspect
import io
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from autograder.checks.statelessness import digest, use_only_plain_libraries
from autograder.checks.suite import Suite, with_suite
from autograder.checks.tracebacks import is_course_file
from autograder.errors import AutograderError
from autograder.execution.child import seeding
from autograder.execution.host.remote import Remote, detached
from autograder.execution.protocol.parcels import is_from_library
from autograder.execution.protocol.values import record
from autograder.model.assignment import Assignment

_PR_SET_PDEATHSIG = 1


class Isolation:
    def __init__(self, assignment: Assignment, suite: Suite, *, can_fork: bool) -> None:
        self.suite = suite
        self._assignment, self._can_fork = assignment, can_fork
        self._prctl = ctypes.CDLL(None).prctl if can_fork else None
        self._numpy_errors: Any = np.geterr()
        self._numpy_printing: Any = np.get_printoptions()
        self._modules = _course_modules(assignment)
        self._first_state: str | None = None
        """A digest, kept while the checks run in this process."""

    def run[T](self, action: Callable[[Suite], T]) -> T:
        if self._first_state is None:
            return self._in_fork(action) if self._can_fork else self._collected_again(action)
        try:
            return action(self.suite)
        finally:
            if self._state() != self._first_state:  # No fork of this process would be clean now.
                self._first_state, self._can_fork = None, False

    def run_trial[T](self, action: Callable[[Suite], T]) -> T:
        """Run the checks for the first time, and learn from that how best to run them again."""
        if self._first_state or not self._can_fork:
            return self.run(action)
        is_plain = use_only_plain_libraries([sys.modules[name] for name in self._modules])
        before = self._state() if is_plain else None

        def observed(suite: Suite) -> tuple[T, bool, list[str]]:
            result = action(suite)
            libraries = sys.modules.keys() - _course_modules(self._assignment)
            return result, bool(before) and self._state() == before, sorted(libraries)

        result, is_unchanged, libraries = self._in_fork(observed)
        for name in libraries:  # So that no later fork has to import them.
            with contextlib.suppress(Exception):
                importlib.import_module(name)
        self._first_state = before if is_unchanged else None
        return result

    def _state(self) -> str | None:
        return digest(self._modules)

    def _collected_again[T](self, action: Callable[[Suite], T]) -> T:
        results = []
        np.seterr(**self._numpy_errors)
        np.set_printoptions(**self._numpy_printing)
        for name in _course_modules(self._assignment):
            del sys.modules[name]
        _collect(self._assignment, lambda suite: results.append(action(suite)))
        return results[0]

    def _in_fork[T](self, action: Callable[[Suite], T]) -> T:
        reader, writer = os.pipe()
        if not (child := os.fork()):
            self._act_and_exit(action, writer)
        os.close(writer)
        try:
            with open(reader, "rb") as pipe:
                result: T
                result, problem = pickle.load(pipe)
        except EOFError, pickle.UnpicklingError:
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
        if callable(value) and not _can_be_named(value):  # A callback that was handed back.
            return str, ("a function",)
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return record, (value._fields, tuple(value))
        return NotImplemented


def _can_be_named(value: Any) -> bool:
    is_ours = str(getattr(value, "__module__", "")).startswith("autograder.")
    is_definition = isinstance(value, type) or inspect.isroutine(value)
    return is_definition and (is_ours or is_from_library(value))


def _pickled(value: object) -> memoryview:
    buffer = io.BytesIO()
    _Pickler(buffer, pickle.HIGHEST_PROTOCOL).dump(value)
    return buffer.getbuffer()
