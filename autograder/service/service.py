"""What every grading service does, wherever its workers are."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Self, TypeVar

from autograder.service.worker import Job, Setup, WorkerFailed

K = TypeVar("K")
T = TypeVar("T")


class GradingService(ABC):
    """Takes jobs for any assignment, from any thread, and keeps its workers warm between them."""

    @abstractmethod
    def warm(self, setup: Setup) -> None:
        """Start workers for an assignment, and raise if its solution does not pass."""

    @abstractmethod
    def submit(self, setup: Setup, job: Job[T]) -> "Future[T | WorkerFailed]":
        """A job that is lost is tried once more."""

    @abstractmethod
    def close(self, *, at_once: bool = False) -> None:
        """With `at_once`, jobs that are running are abandoned too."""

    @abstractmethod
    def _most_in_flight(self) -> int: ...

    def run(
        self, setup: Setup, jobs: Iterable[tuple[K, Job[T]]]
    ) -> Iterator[list[tuple[K, T | WorkerFailed]]]:
        """Yield outcomes as they finish. Only a few jobs are drawn ahead, to keep memory flat."""
        pending: dict[Future[T | WorkerFailed], K] = {}

        def finished() -> list[tuple[K, T | WorkerFailed]]:
            done, _ = wait(pending, return_when=FIRST_COMPLETED)
            return [(pending.pop(future), future.result()) for future in done]

        for key, job in jobs:
            pending[self.submit(setup, job)] = key
            if len(pending) >= self._most_in_flight():
                yield finished()
        while pending:
            yield finished()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        self.close(at_once=failure is KeyboardInterrupt)
