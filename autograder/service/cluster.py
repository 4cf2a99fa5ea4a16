"""A grading service on a Dask cluster whose machines share no files with this one.

Each Dask thread keeps an ordinary `Worker`, so student code is confined just as it is locally.
"""

import contextlib
import functools
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError, Future
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec

from autograder.errors import AutograderError
from autograder.execution.environment import current_environment, on_python_path
from autograder.folders import read
from autograder.service.fingerprint import framework_digest
from autograder.service.service import GradingService
from autograder.service.worker import Job, Setup, Worker, WorkerFailed, run_twice_at_most

try:
    import dask.config
    import distributed
    from distributed.comm.core import CommClosedError
except ImportError:
    raise AutograderError("--scheduler needs Dask: install the `cluster` extra.") from None

_OTHER_VERSION = "it runs another version of autograder"
_CONNECT_SECONDS, _WORKER_WAIT_SECONDS = 10, 600


class _Station(distributed.WorkerPlugin):
    """Sent once to each Dask worker, including any that joins later."""

    def __init__(self, setup: Setup, name: str) -> None:
        self.name = name
        # The workers share no files with this machine, so each file goes as its bytes.
        read_once = functools.cache(read)
        sources, support = (
            {name: read_once(content) for name, content in files.items()}
            for files in (setup.assignment.sources, setup.assignment.support_files)
        )
        whole = msgspec.structs.replace(setup.assignment, sources=sources, support_files=support)
        self._setup = replace(setup, assignment=whole)
        self._digest = framework_digest()
        self._python = sys.version_info[:2]

    def setup(self, worker: Any) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="autograder-", dir=worker.local_directory)
        self._workers: dict[int, Worker] = {}
        self.refusal = self._compare()
        secret = (str(Path(worker.local_directory).resolve()),)
        self._setup = replace(
            self._setup.with_sources_in(Path(self._folder.name).resolve()),
            containment=replace(
                self._setup.containment,
                python=sys.executable,
                secret=secret,
                extra_paths=on_python_path(),
            ),
        )
        self._staging = contextlib.ExitStack()
        self._setup = self._staging.enter_context(self._setup.on_this_machine())

    def _compare(self) -> str:
        if framework_digest() != self._digest:
            return _OTHER_VERSION
        if sys.version_info[:2] != self._python:
            return f"it runs Python {sys.version.split()[0]}"
        if absent := [p for p in self._setup.assignment.data.values() if not Path(p).exists()]:
            return f"it lacks the data at {absent[0]}"
        here = current_environment()
        packages = self._setup.assignment.settings.packages
        if missing := here.missing(packages):
            return f"it lacks {', '.join(missing)}"
        for name in here.names([*packages, "numpy", "pytest"]):
            ours, theirs = here.versions.get(name), self._setup.versions.get(name)
            if theirs and ours != theirs:
                return f"it has {name} {ours}, not {theirs}"
        return ""

    def run[T](self, job: Job[T]) -> T | WorkerFailed:
        if (thread := threading.get_ident()) not in self._workers:
            self._workers[thread] = Worker()
            self._workers[thread].assign(self._setup)
        return run_twice_at_most(self._workers[thread], job)

    def teardown(self, worker: Any) -> None:
        for own in self._workers.values():
            own.kill()
            own.close()
        self._staging.close()
        self._folder.cleanup()


def _refusal(name: str, dask_worker: Any) -> str:
    station = dask_worker.plugins.get(name)
    reason = station.refusal if station else "it could not load autograder"
    return reason and f"Worker {dask_worker.name} is refused: {reason}."


def _run[T](name: str, job: Job[T]) -> T | WorkerFailed:
    worker = distributed.get_worker()
    if refusal := _refusal(name, worker):
        raise AutograderError(refusal)
    station: _Station = worker.plugins[name]  # type: ignore[assignment]
    return station.run(job)


def _nothing(grader: object) -> None:
    pass


def _require_certificates() -> None:
    """Without them, Dask waits out its timeout and then blames the scheduler."""
    for setting in ("ca-file", "client.cert", "client.key"):
        key = f"distributed.comm.tls.{setting}"
        variable = "DASK_" + key.upper().replace(".", "__").replace("-", "_")
        file = dask.config.get(key, None)
        if file and not Path(file).is_file():
            raise AutograderError(f"{variable} names {file}, which does not exist.")
        if not file and setting != "client.key":  # The certificate's file may hold the key.
            raise AutograderError(f"A tls:// scheduler needs {variable} to be set.")


class ClusterService(GradingService):
    def __init__(self, address: str) -> None:
        self._address = address
        self._stations: dict[Setup, str] = {}
        self._running: dict[object, Setup] = {}
        self._lock = threading.RLock()
        self._threads, self._counted = 1, 0.0
        if address.startswith("tls://"):
            _require_certificates()
        try:
            self._client = distributed.Client(
                self._address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise AutograderError(f"No scheduler answers at {self._address}: {error}") from None

    def warm(self, setup: Setup) -> None:
        self.submit(setup, _nothing).result()

    def _station(self, setup: Setup) -> str:
        with self._lock:
            if setup not in self._stations:
                self._require_workers()
                name = self._stations[setup] = f"autograder-{uuid.uuid4().hex}"
                self._client.register_plugin(_Station(setup, name))
                if refusals := sorted(filter(None, self._client.run(_refusal, name).values())):
                    raise AutograderError(" ".join(refusals))
            return self._stations[setup]

    def _require_workers(self) -> None:
        if not self._client.nthreads():
            print(f"Waiting for a worker to join {self._address}…", file=sys.stderr)
        try:
            self._client.wait_for_workers(1, timeout=_WORKER_WAIT_SECONDS)
        except TimeoutError:
            raise AutograderError(f"No worker joined {self._address} in ten minutes.") from None
        # A lambda crosses by value, so it runs with any version of this package, or none.
        digests = self._client.run(
            lambda dask_worker: (
                dask_worker.name,
                find_spec("autograder")
                and import_module("autograder.service.fingerprint").framework_digest(),
            )
        )
        for name, digest in digests.values():
            if digest != framework_digest():
                reason = _OTHER_VERSION if digest else "it lacks autograder"
                raise AutograderError(f"Worker {name} is refused: {reason}.")

    def release(self, setup: Setup) -> bool:
        with self._lock:
            if any(setup is other for other in list(self._running.values())):
                return False
            if name := self._stations.pop(setup, None):
                self._unregister(name)
        return True

    def _unregister(self, name: str) -> None:
        if self._client.status == "running":
            with contextlib.suppress(Exception):  # The scheduler may be what went wrong.
                self._client.unregister_worker_plugin(name)

    def close(self, *, at_once: bool = False) -> None:
        for name in self._stations.values():
            self._unregister(name)
        self._client.close()

    def run[K, T](
        self, setup: Setup, jobs: Iterable[tuple[K, Job[T]]]
    ) -> Iterator[list[tuple[K, T | WorkerFailed]]]:
        try:
            yield from super().run(setup, jobs)
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, CommClosedError):
                raise
            raise self._lost() from None

    def _lost(self) -> AutograderError:
        return AutograderError(f"Lost the scheduler at {self._address}. A rerun carries on.")

    @property
    def size(self) -> int:
        if time.monotonic() - self._counted > 1:  # Workers may come and go.
            self._threads, self._counted = sum(self._client.nthreads().values()), time.monotonic()
        return max(self._threads, 1)

    def submit[T](self, setup: Setup, job: Job[T]) -> Future[T | WorkerFailed]:
        """Dask runs a lost task again, but gives each one answer, so nobody is recorded twice."""
        outcome: Future[T | WorkerFailed] = Future()

        def finish(task: Any) -> None:
            try:
                outcome.set_result(task.result())
            except distributed.KilledWorker:
                outcome.set_result(WorkerFailed("Every worker that tried it was lost."))
            except AutograderError as error:
                outcome.set_exception(error)
            except CancelledError, CommClosedError:
                outcome.set_exception(self._lost())
            except BaseException as error:
                outcome.set_exception(AutograderError(f"The cluster failed: {error!r}"))

        task = self._client.submit(_run, self._station(setup), job, pure=False)
        self._running[outcome] = setup
        outcome.add_done_callback(self._running.pop)
        task.add_done_callback(finish)
        return outcome
