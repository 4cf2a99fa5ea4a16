"""One notebook, running in a student's process.

If the process dies, the session starts another and runs the cells again without the statement
that killed it. So a fault costs only what depends on it, and a healthy notebook pays nothing.
"""

import math
import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import msgspec

from autograder.channel.frames import ChannelClosed, ChannelError
from autograder.channel.messages import (
    Callback,
    Channel,
    Checkpoint,
    Message,
    PassedOver,
    Raised,
    Request,
    Returned,
    Started,
)
from autograder.channel.script import Script
from autograder.channel.values import Handle
from autograder.errors import AutograderError
from autograder.limits import Limits
from autograder.results import Note, Outcome
from autograder.session.faults import Fault
from autograder.session.launcher import Launcher
from autograder.session.process import Exit, Process
from autograder.session.progress import Progress
from autograder.session.remote import Remote, handle_of
from autograder.session.stopwatch import Allowance, Stopwatch
from autograder.text import clip

_RESTARTS_BEFORE_WARY = 10
_MAX_RESTARTS = 20
_MAX_OBJECTS = 2000


class Restart(BaseException):
    """Raised by a checkpoint handler whose process died, to have the cells run again."""


class Session:
    def __init__(
        self, launcher: Launcher, limits: Limits, script: Script, files: Mapping[str, bytes]
    ) -> None:
        self.limits, self.script = limits, script
        self.on_checkpoint: Callable[[str], None] | None = None
        self.on_start: Callable[[], None] = lambda: None
        self.make_remote: Callable[[Handle], object] = lambda handle: handle
        self.total = Allowance(limits.total_seconds)
        self.progress = Progress(limits)
        self.flags: set[str] = set()
        self.ceiling = math.inf
        """Lowers the limit on every call, for code that is known to be quick if it ends."""
        self.slowest: dict[str, float] = {}
        """The longest request so far under each `account`, in wall-clock seconds."""
        self.generation = 0
        """Counts processes. A handle dies with the process that gave it out."""
        self.received = self.last_received = 0
        """About how much memory the replies so far would fill, and the last one alone."""
        self._launcher, self._files = launcher, files
        self._process: Process | None = None
        self._callbacks: list[Callable[..., object]] = []
        self._overruns: Counter[str] = Counter()
        """Timeouts under each account."""
        self._restarts = self._objects_seen = 0
        self._earlier_seconds = 0.0

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def renew(self) -> None:
        """Forget the time used so far, for a session that outlives one submission."""
        self._earlier_seconds += self.total.used
        self.total.used, self.total.interrupted_at = 0, None
        self._overruns.clear()
        # Neither side ever lets go of an object, and the kernel's limit on time never restarts.
        if self._objects_seen > _MAX_OBJECTS or self._earlier_seconds > self.limits.total_seconds:
            self.close()
            self._objects_seen, self._callbacks, self._earlier_seconds = 0, [], 0

    @property
    def alive(self) -> bool:
        return self._process is not None

    @property
    def notes(self) -> list[Note]:
        return self.progress.notes

    def close(self) -> Exit:
        process, self._process = self._process, None
        if process is None:
            return Exit(0)
        self._stopwatch.stop()
        return process.close()

    def start(self) -> None:
        """Have a live process that has run all the cells."""
        while not self.alive:
            if self.total.overrun or self._restarts >= _MAX_RESTARTS:
                self.flags.add("The notebook used up its total time or kept crashing.")
                raise Fault(Outcome.TIMED_OUT, "Your notebook used up all of its time.")
            try:
                self._run_cells()
            except Restart:
                continue
            except Fault as fault:
                if self.progress.statement is None:
                    raise AutograderError(f"The student's process {fault.message}") from None
                self.close()
                self.progress.skip_statement(fault)
                self._restarts += 1

    def _run_cells(self) -> None:
        self._process = process = self._launcher.launch(self._files)
        self._stopwatch = Stopwatch(process, self.total)
        self._channel = Channel(
            process.read_fd, process.write_fd, self._export, self._resolve, msgspec.convert
        )
        self.generation += 1
        self.progress.start_over()
        self.on_start()
        wary = self._restarts >= _RESTARTS_BEFORE_WARY
        if wary:
            self.flags.add("The notebook crashed so often that its later calls were not run.")
        script = replace(self.script, skip=list(self.progress.skipped), wary=wary)
        request = Request("run", [vars(script), self.on_checkpoint is not None])
        reply = self._exchange(request, self.progress.allowance)
        if isinstance(reply, Raised):
            raise Fault(Outcome.CRASHED, "left Python unable to go on.")
        self.progress.finish_statement()

    def request(
        self, operation: str, *arguments: Any, seconds: float, account: str = ""
    ) -> Returned | Raised:
        """A `Fault`'s message completes a sentence about whatever was asked for."""
        self.start()
        if account:
            seconds = self.limits.after(self._overruns[account], seconds)
        allowance, started = Allowance(min(seconds, self.ceiling)), time.perf_counter()
        try:
            reply = self._exchange(Request(operation, list(arguments)), allowance)
        finally:
            self._overruns[account] += allowance.overrun
        self.slowest[account] = max(time.perf_counter() - started, self.slowest.get(account, 0))
        if allowance.overrun:
            raise Fault.of_timeout(allowance, reply if isinstance(reply, Raised) else None)
        return reply

    def resume(self, seconds: float) -> Returned | Raised:
        """Dismiss a fork, and wait for its parent."""
        return self._exchange(Returned(None), Allowance(seconds))

    def _exchange(self, opening: Message, allowance: Allowance) -> Returned | Raised:
        running_cells = isinstance(opening, Request) and opening.operation == "run"
        try:
            with self._stopwatch.timing(allowance):
                self._channel.send(opening)
                while not isinstance(message := self._channel.receive(), Returned | Raised):
                    self._handle(message, running_cells)
                self.last_received = self._channel.last_weight
                self.received += self.last_received
                return message
        except ChannelError as error:
            current = self.progress.allowance if running_cells else allowance
            raise self._death(error, current) from None

    def _handle(self, message: Message, running_cells: bool) -> None:
        match message:
            case Started() if running_cells:
                self._stopwatch.switch(self.progress.begin_statement(message))
            case PassedOver() if running_cells:
                self.progress.pass_over(message)
            case Checkpoint(name):
                if running_cells and self.on_checkpoint:
                    self.on_checkpoint(name)
                self._channel.send(Returned(None))
            case Callback(id, args, kwargs) if 0 <= id < len(self._callbacks):
                self._channel.send(Returned(self._call_back(self._callbacks[id], args, kwargs)))
            case _:
                raise ChannelError("unexpected message")

    def _call_back(
        self, function: Callable[..., object], args: list[Any], kwargs: dict[str, Any]
    ) -> object:
        try:
            with self._stopwatch.keeping_waiting():
                return function(*args, **kwargs)
        except BaseException as error:
            self.close()  # The process is still waiting for an answer.
            if not isinstance(error, Exception) or isinstance(error, AssertionError):
                raise
            text = f"misused the function that it was given ({type(error).__name__})."
            raise Fault(Outcome.FAILED, text) from error

    def _export(self, value: object) -> Handle:
        if isinstance(value, Remote):
            return handle_of(value, (id(self), self.generation))
        if not callable(value):
            raise TypeError(f"a {type(value).__name__} cannot be passed to the student's code")
        self._objects_seen += 1
        self._callbacks.append(value)
        return Handle(len(self._callbacks) - 1, "callback")

    def _resolve(self, handle: Handle) -> object:
        self._objects_seen += 1
        return self.make_remote(Handle(handle.id, clip(handle.kind, 40)))

    def _death(self, error: ChannelError, allowance: Allowance) -> Fault:
        ended = self.close()
        if allowance.starved:
            raise AutograderError("The machine was too busy to run this submission.")
        if allowance.overrun or self.total.overrun:
            return Fault.of_timeout(allowance if allowance.overrun else self.total)
        if not isinstance(error, ChannelClosed) and not ended.exceeded:
            self.flags.add("The notebook wrote to the grader's channel.")
            return Fault(Outcome.CRASHED, "sent the grader something that it could not read.")
        return self.explain(ended)

    def explain(self, ended: Exit) -> Fault:
        if ended.status == -9 and not ended.exceeded:
            self.flags.add("A process was killed, perhaps because the machine ran out of memory.")
        return Fault.of_exit(ended, self.limits)
