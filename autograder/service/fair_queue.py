"""Decides which task runs next, so that nobody waits long on account of someone else."""

import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import IntEnum, auto

_SLOW_SECONDS = 1
"""A task that has run this long gives up its seat, and shares a core from then on."""
_QUIET_SECONDS = 10


class Lane(IntEnum):
    """In order of urgency."""

    FEEDBACK = auto()
    GRADE = auto()
    REGRADE = auto()


@dataclass(eq=False)
class Task:
    key: Hashable
    lane: Lane
    owner: Hashable
    run: Callable[[], None]
    added_at: float = field(default_factory=time.monotonic)
    started_at: float | None = None
    done: threading.Event = field(default_factory=threading.Event)


@dataclass(frozen=True)
class Load:
    waiting: int
    running: int
    longest_wait: float


class FairQueue:
    """Within a lane, owners take turns, and each has one task running at most."""

    def __init__(self, seats: Callable[[], int], overflow: int) -> None:
        self._seats, self._overflow = seats, overflow
        self._changed = threading.Condition()
        self._tasks: dict[Hashable, Task] = {}
        self._waiting: dict[Lane, dict[Hashable, deque[Task]]] = {lane: {} for lane in Lane}
        self._running: set[Task] = set()
        self._last_feedback = -float(_QUIET_SECONDS)
        self._is_open = True
        self._thread = threading.Thread(target=self._dispatch, daemon=True)
        self._thread.start()

    @property
    def is_alive(self) -> bool:
        return self._thread.is_alive()

    @property
    def quiet_seconds(self) -> float:
        """Since feedback was last asked for."""
        return time.monotonic() - self._last_feedback

    def add(self, task: Task) -> None:
        """It is dropped if one with its key is waiting or running."""
        with self._changed:
            if self._tasks.setdefault(task.key, task) is task:
                self._waiting[task.lane].setdefault(task.owner, deque()).append(task)
                if task.lane is Lane.FEEDBACK:
                    self._last_feedback = task.added_at
                self._changed.notify_all()

    def find(self, key: Hashable) -> Task | None:
        return self._tasks.get(key)

    def load(self, lane: Lane) -> Load:
        with self._changed:
            waiting = [task for own in self._waiting[lane].values() for task in own]
            running = sum(task.lane is lane for task in self._running)
        now = time.monotonic()
        return Load(len(waiting), running, max((now - t.added_at for t in waiting), default=0))

    def close(self, patience: float) -> None:
        """Start no more tasks, once all are done or that many seconds have passed."""
        with self._changed:
            self._changed.wait_for(lambda: not self._tasks, patience)
            self._is_open = False
            self._changed.notify_all()

    def _dispatch(self) -> None:
        while self._is_open:
            seats = self._seats()
            with self._changed:
                while self._is_open and (task := self._next(seats)):
                    task.started_at = time.monotonic()
                    self._running.add(task)
                    threading.Thread(target=self._run, args=[task], daemon=True).start()
                self._changed.wait(_SLOW_SECONDS / 4 if self._tasks else None)

    def _next(self, seats: int) -> Task | None:
        slow_if_before = time.monotonic() - _SLOW_SECONDS
        seated = sum((task.started_at or 0) > slow_if_before for task in self._running)
        if seated >= seats or len(self._running) >= seats + self._overflow:
            return None
        if task := self._take(Lane.FEEDBACK):
            return task
        # While students are handing in, a seat is kept for the next of them.
        most = seats if self.quiet_seconds > _QUIET_SECONDS else max(seats - 1, 1)
        behind = [task for task in self._running if task.lane is not Lane.FEEDBACK]
        if len(behind) > seats or sum((t.started_at or 0) > slow_if_before for t in behind) >= most:
            return None
        return self._take(Lane.GRADE) or self._take(Lane.REGRADE)

    def _take(self, lane: Lane) -> Task | None:
        waiting = self._waiting[lane]
        served = {task.owner for task in self._running if task.lane is lane}
        for owner in waiting:
            if owner not in served:
                own = waiting.pop(owner)
                task = own.popleft()
                waiting.update({owner: own} if own else {})
                return task
        return None

    def _run(self, task: Task) -> None:
        try:
            task.run()
        finally:
            with self._changed:
                self._running.remove(task)
                del self._tasks[task.key]
                waiting = self._waiting[task.lane]
                if task.owner in waiting:  # Whoever came while it ran goes first.
                    waiting[task.owner] = waiting.pop(task.owner)
                self._changed.notify_all()
            task.done.set()
