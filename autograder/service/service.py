"""What every grading service does, wherever its workers are."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice
from typing import Self

from autograder.service.worker import Job, Setup, WorkerFailed

_JOBS_AHEAD = 4
_BATCH_SECONDS = 0.25
"""Saving results costs a flush of the disk, however many there are."""


class GradingService(ABC):
    """Takes jobs for any assignment, from any thread, and keeps its workers warm between them."""

    @abstractmethod
    def warm(self, setup: Setup) -> None:
        """Start workers for an assignment, and raise if its solution does not pass."""

    @abstractmethod
    def submit[T](self, setup: Setup, job: Job[T]) -> Future[T | WorkerFailed]:
        """A job that is lost is tried once more."""

    @abstractmethod
    def release(self, setup: Setup) -> bool:
        """Stop an assignment's workers, unless one is busy. Return whether they have gone."""

    @abstractmethod
    def close(self, *, at_once: bool = False) -> None:
        """With `at_once`, jobs that are running are abandoned too."""

    @property
    @abstractmethod
    def size(self) -> int:
        """How many jobs can run at full speed."""

    def run[K, T](
        self, setup: Setup, jobs: Iterable[tuple[K, Job[T]]]
    ) -> Iterator[list[tuple[K, T | WorkerFailed]]]:
        """Yield outcomes in batches, each soon after its first is known.

        Only a few jobs are drawn ahead, so that memory does not grow with the class.
        """
        waiting = iter(jobs)
        pending: dict[Future[T | WorkerFailed], K] = {}
        batch: list[tuple[K, T | WorkerFailed]] = []
        due = 0.0
        while True:
            for key, job in islice(waiting, max(_JOBS_AHEAD * self.size - len(pending), 0)):
                pending[self.submit(setup, job)] = key
            if batch and (not pending or time.monotonic() >= due):
                yield batch
                batch = []
            if not pending:
                return
            patience = max(due - time.monotonic(), 0) if batch else None
            done, _ = wait(pending, patience, FIRST_COMPLETED)
            due = due if batch else time.monotonic() + _BATCH_SECONDS
            batch += [(pending.pop(future), future.result()) for future in done]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        self.close(at_once=failure is KeyboardInterrupt)
