"""A grading service on this machine's cores."""

import contextlib
import os
import queue
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from autograder.service.service import GradingService
from autograder.service.worker import Job, Setup, Worker, WorkerFailed, run_twice_at_most

_WARM_ASSIGNMENTS = 4


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _cores_for(workers: int) -> Sequence[int | None]:
    """A worker and its student take turns, which is quickest on one core.

    With cores to spare, or perhaps another run beside this one, the system is the better judge.
    """
    if hasattr(os, "sched_getaffinity") and workers == core_count():
        return sorted(os.sched_getaffinity(0))
    return [None] * workers


class _Seat:
    """Runs one job at a time, and keeps a worker for each assignment that it has lately served."""

    def __init__(self, core: int | None) -> None:
        self._core = core
        self.workers: dict[Setup, Worker] = {}

    def worker_for(self, setup: Setup) -> Worker:
        worker = self.workers.pop(setup) if setup in self.workers else Worker(setup, self._core)
        self.workers[setup] = worker
        for stale in list(self.workers)[:-_WARM_ASSIGNMENTS]:
            self.workers.pop(stale).close()
        return worker


class LocalService(GradingService):
    def __init__(self, size: int) -> None:
        self._seats = [_Seat(core) for core in _cores_for(size)]
        self._threads = ThreadPoolExecutor(size)
        self._free: queue.LifoQueue[_Seat] = queue.LifoQueue()
        for seat in self._seats:
            self._free.put(seat)
        self._staged: dict[Setup, Setup] = {}
        self._staging = contextlib.ExitStack()
        self._staging_lock, self._warming_lock = threading.Lock(), threading.Lock()

    def warm(self, setup: Setup) -> None:
        with self._warming_lock, contextlib.ExitStack() as seats:
            # All are started before any is waited for, so that they start side by side.
            workers = [seats.enter_context(self._worker(setup)) for _ in self._seats]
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
        with self._staging_lock:
            if setup not in self._staged:
                self._staged[setup] = self._staging.enter_context(setup.on_this_machine())
        seat = self._free.get()
        try:
            yield seat.worker_for(self._staged[setup])
        finally:
            self._free.put(seat)

    def _most_in_flight(self) -> int:
        return 3 * len(self._seats)

    def _all_workers(self) -> list[Worker]:
        return [worker for seat in self._seats for worker in list(seat.workers.values())]

    def close(self, *, at_once: bool = False) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._all_workers() if at_once else ():
            worker.kill()
        self._threads.shutdown()
        with self._staging, ThreadPoolExecutor(len(self._seats)) as closers:
            closers.map(Worker.close, self._all_workers())
