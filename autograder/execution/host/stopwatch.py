"""Enforces time limits in a way that a busy machine cannot change.

A process is charged for CPU time and for time asleep, but not for time spent waiting for a core.
"""

import contextlib
import threading
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.execution.backends.process import Process

_TICK = 0.05
_GRACE = 0.15
_WALL_CLOCK_FACTOR = 40


@dataclass
class Allowance:
    seconds: float
    used: float = 0
    waited: float = 0
    interrupted_at: float | None = None

    @property
    def overrun(self) -> bool:
        return self.interrupted_at is not None

    @property
    def starved(self) -> bool:
        """The wall-clock backstop: the machine, not the student, was too slow."""
        return not self.overrun and self.waited > 30 + self.seconds * _WALL_CLOCK_FACTOR


class Stopwatch:
    """Watches from a thread while the grader blocks on the channel. A kill unblocks it."""

    def __init__(self, process: Process, total: Allowance) -> None:
        self._process = process
        self._total = total
        self.has_killed = False
        self._stack: list[Allowance] = []
        self._excuses, self._excused_lately = 0, False
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    @contextlib.contextmanager
    def timing(self, allowance: Allowance) -> Iterator[None]:
        with self._lock:
            self._stack.append(allowance)
        try:
            yield
        finally:
            with self._lock:
                self._stack.pop()

    @contextlib.contextmanager
    def keeping_waiting(self) -> Iterator[None]:
        """The process sleeps because the grader is at work, so that sleep is not charged."""
        self._excuses += 1
        try:
            yield
        finally:
            self._excuses -= 1
            self._excused_lately = True

    def switch(self, allowance: Allowance) -> None:
        with self._lock:
            self._stack[-1] = allowance

    def stop(self) -> None:
        with self._lock:
            self._stopped.set()

    def _watch(self) -> None:
        cpu_before, before = 0.0, None
        while not self._stopped.wait(_TICK):
            with self._lock:
                if not self._stack or self._stopped.is_set():
                    before = None
                    continue
                cpu, busy = self._process.activity()
                asleep = not (busy or self._excuses or self._excused_lately)
                used, self._excused_lately = max(cpu - cpu_before, _TICK * asleep), False
                self._total.used += used
                if self._stack[-1] is before:
                    self._charge(before, used)
                if self._total.used > self._total.seconds:
                    self._total.interrupted_at = self._total.used
                    self._kill()
                cpu_before, before = cpu, self._stack[-1]

    def _charge(self, allowance: Allowance, used: float) -> None:
        allowance.used += used
        allowance.waited += _TICK
        if allowance.interrupted_at is None and allowance.used > allowance.seconds:
            allowance.interrupted_at = allowance.used
            self._process.interrupt()
        elif allowance.starved or allowance.used > (allowance.interrupted_at or 1e99) + _GRACE:
            self._kill()

    def _kill(self) -> None:
        self.has_killed = True
        self._process.kill()
