"""Spreads jobs over this machine's cores."""

import contextlib
import os
import queue
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from autograder.service.worker import Job, Setup, Worker, WorkerFailed

K = TypeVar("K")
T = TypeVar("T")


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _cores_for(workers: int) -> Sequence[int | None]:
    """A worker and its student take turns, which is quickest on one core. With cores to spare, or
    perhaps another run beside this one, the system is the better judge."""
    if hasattr(os, "sched_getaffinity") and workers == core_count():
        return sorted(os.sched_getaffinity(0))
    return [None] * workers


def run_twice_at_most(worker: Worker, job: Job[T]) -> T | WorkerFailed:
    try:
        return worker.run(job)
    except WorkerFailed:
        try:
            return worker.run(job)
        except WorkerFailed as failure:
            return failure


def as_they_finish(
    jobs: Iterable[tuple[K, Any]],
    submit: Callable[[Any], "Future[T]"],
    window: Callable[[], int],
) -> Iterator[tuple[K, T]]:
    """Keep only a few jobs in flight, so that memory does not grow with the class."""
    pending: dict[Future[T], K] = {}

    def collect() -> Iterator[tuple[K, T]]:
        for future in wait(pending, return_when=FIRST_COMPLETED).done:
            yield pending.pop(future), future.result()

    for key, job in jobs:
        pending[submit(job)] = key
        if len(pending) >= window():
            yield from collect()
    while pending:
        yield from collect()


class LocalPool:
    def __init__(self, setup: Setup, size: int) -> None:
        self._staging = contextlib.ExitStack()
        setup = self._staging.enter_context(setup.on_this_machine())
        self._workers = [Worker(setup, core) for core in _cores_for(size)]
        self._threads = ThreadPoolExecutor(size)
        self._idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def __enter__(self) -> "LocalPool":
        try:
            list(self._threads.map(Worker.wait_until_ready, self._workers))
        except BaseException as error:
            self.__exit__(type(error))
            raise
        return self

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        if failure and issubclass(failure, KeyboardInterrupt):
            for worker in self._workers:
                worker.kill()
        self._threads.shutdown(cancel_futures=True)
        with self._staging, ThreadPoolExecutor(len(self._workers)) as closers:
            closers.map(Worker.close, self._workers)

    def run(self, jobs: Iterable[tuple[K, Job[T]]]) -> Iterator[tuple[K, T | WorkerFailed]]:
        def submit(job: Job[T]) -> "Future[T | WorkerFailed]":
            return self._threads.submit(self._run, job)

        return as_they_finish(jobs, submit, lambda: 2 * len(self._workers))

    def _run(self, job: Job[T]) -> T | WorkerFailed:
        worker = self._idle.get()
        try:
            return run_twice_at_most(worker, job)
        finally:
            self._idle.put(worker)
