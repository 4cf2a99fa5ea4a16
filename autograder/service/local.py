"""A grading service on this machine's cores."""

import contextlib
import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from autograder.service.service import GradingService
from autograder.service.worker import Job, Setup, Worker, WorkerFailed, run_twice_at_most

_WARM_ASSIGNMENTS = 8


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _cores_for(workers: int) -> Sequence[int | None]:
    """A worker and its student take turns, which is quickest on one core.

    With cores to spare, or perhaps another run beside this one, the system is the better judge.
    """
    if hasattr(os, "sched_getaffinity") and workers == core_count():
        return sorted(os.sched_getaffinity(0))
    return [None] * workers


def open_service(size: int, scheduler: str | None, *, overflow: int = 0) -> GradingService:
    if scheduler:
        from autograder.service.cluster import ClusterService

        return ClusterService(scheduler)
    return LocalService(size, overflow=overflow)


class _Crew:
    """One assignment's workers, and the support files that they share."""

    def __init__(self, setup: Setup) -> None:
        self.staging = contextlib.ExitStack()
        self.setup = self.staging.enter_context(setup.on_this_machine())
        self.idle: list[Worker] = []
        self.busy: list[Worker] = []


class LocalService(GradingService):
    def __init__(self, size: int, *, overflow: int = 0) -> None:
        """With `overflow`, that many more jobs may run at once, and share the cores."""
        self._cores = _cores_for(size)
        self._threads = ThreadPoolExecutor(size + overflow)
        self._lock = threading.Lock()
        self._crews: dict[Setup, _Crew] = {}
        """With the last used last."""
        self._unassigned = [Worker(core) for core in self._cores]
        """They load their modules while the caller gets its set-up ready."""

    @property
    def size(self) -> int:
        return len(self._cores)

    def warm(self, setup: Setup) -> None:
        with contextlib.ExitStack() as borrowed:
            # All are started before any is waited for, so that they start side by side.
            workers = [borrowed.enter_context(self._worker(setup)) for _ in self._cores]
            for worker in workers:
                worker.send_setup()
            for worker in workers:
                worker.wait_until_ready()

    def submit[T](self, setup: Setup, job: Job[T]) -> Future[T | WorkerFailed]:
        def run() -> T | WorkerFailed:
            with self._worker(setup) as worker:
                return run_twice_at_most(worker, job)

        return self._threads.submit(run)

    @contextlib.contextmanager
    def _worker(self, setup: Setup) -> Iterator[Worker]:
        with self._lock:
            crew = self._crews.pop(setup) if setup in self._crews else _Crew(setup)
            self._crews[setup] = crew
            worker = self._take_idle(crew) or self._recruit(crew)
            crew.busy.append(worker)
            stale = list(self._crews)[:-_WARM_ASSIGNMENTS]
        try:
            for other in stale:
                self.release(other)
            yield worker
        finally:
            with self._lock:
                crew.busy.remove(worker)
                crew.idle.append(worker)

    def _take_idle(self, crew: _Crew) -> Worker | None:
        """Prefer one on a free core, and of those the one that was used last."""
        taken = {worker.core for other in self._crews.values() for worker in other.busy} - {None}
        crew.idle.sort(key=lambda worker: worker.core not in taken)
        return crew.idle.pop() if crew.idle else None

    def _recruit(self, crew: _Crew) -> Worker:
        if self._unassigned:
            worker = self._unassigned.pop(0)
        else:
            worker = Worker(self._cores[len(crew.busy)] if len(crew.busy) < self.size else None)
        worker.assign(crew.setup)
        return worker

    def release(self, setup: Setup) -> bool:
        with self._lock:
            if setup in self._crews and self._crews[setup].busy:
                return False
            crew = self._crews.pop(setup, None)
        if crew:
            with crew.staging, ThreadPoolExecutor(self.size) as closers:
                closers.map(Worker.close, crew.idle)
        return True

    def close(self, *, at_once: bool = False) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            busy = [worker for crew in self._crews.values() for worker in crew.busy]
        for worker in (*self._unassigned, *(busy if at_once else ())):
            worker.kill()
        self._threads.shutdown()
        for worker in self._unassigned:
            worker.close()
        for setup in list(self._crews):
            self.release(setup)
