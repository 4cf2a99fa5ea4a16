"""One notebook, running in a student's process.

If the process dies, the session starts another and runs the cells again without the statement
that killed it. So a fault costs only what depends on it, and a healthy notebook pays nothing.
"""

import math
import signal
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from autograder.errors import AutograderError
from autograder.execution.backends.backend import Backend
from autograder.execution.backends.machine import OUTSIDE_SIGNALS, MachineFault, full_disk
from autograder.execution.backends.process import Exit, Process
from autograder.execution.host.callbacks import Callbacks
from autograder.execution.host.failures import StudentFailure
from autograder.execution.host.progress import Progress
from autograder.execution.host.refusals import RefusalsByName
from autograder.execution.host.remote import Remote, link_of
from autograder.execution.host.report import Report
from autograder.execution.host.stopwatch import Allowance, Stopwatch
from autograder.execution.protocol import libraries, parcels
from autograder.execution.protocol.crossing import Ties
from autograder.execution.protocol.frames import ChannelClosed, ChannelError
from autograder.execution.protocol.messages import (
    Callback,
    Channel,
    Checkpoint,
    Message,
    PassedOver,
    Raised,
    RanLate,
    Refused,
    Request,
    Returned,
    Started,
    Tested,
)
from autograder.execution.protocol.script import OUT_OF_TIME, Script
from autograder.execution.protocol.values import CALLBACK, Handle
from autograder.model.causes import Cause, from_data
from autograder.model.flags import Flag, FlagKind
from autograder.model.limits import Limits
from autograder.model.results import Note, Outcome
from autograder.text import clip

_RESTARTS_BEFORE_WARY = 10
_MAX_RESTARTS = 20
_OWN_WORK_SECONDS = 60
_MAX_TRAITS = 4000


class Restart(BaseException):
    """Raised by a checkpoint handler whose process died, to have the cells run again."""


@dataclass(frozen=True)
class Program:
    script: Script
    files: Mapping[str, bytes] = field(default_factory=dict)
    """The student's own. The backend adds the assignment's."""
    other_code: Sequence[str] = ()
    """Source that the cells run indirectly, whose imports are worth loading ahead too."""
    ceiling: float = math.inf
    """Lowers the limit on every call, for code that is known to be quick if it ends."""
    cell_ceiling: float = math.inf
    measure_memory: bool = False


class Session:
    def __init__(self, backend: Backend, limits: Limits, program: Program) -> None:
        self.limits, self.program = limits, program
        self.on_checkpoint: Callable[[str], object] | None = None
        self.on_tested: Callable[[Tested], None] = lambda tested: None
        self.on_start: Callable[[], None] = lambda: None
        self.make_remote: Callable[[Handle], object] = lambda handle: handle
        self.total = Allowance(limits.total_seconds)
        cell_seconds = min(limits.cell_seconds, program.cell_ceiling)
        self.progress = Progress(replace(limits, cell_seconds=cell_seconds))
        self.report = Report()
        self.generation = 0
        """Counts processes. A handle dies with the process that gave it out."""
        self.received = self.last_received = 0
        """About how much memory the replies so far would fill, and the last one alone."""
        self.ties = Ties()
        self._is_over = False
        self._backend = backend
        self._process: Process | None = None
        self._callbacks = Callbacks()
        self._overruns: Counter[str] = Counter()
        """Timeouts under each account."""
        self._refusals: set[Cause] = set()
        self._signals: set[int] = set()
        """Those that ended or interrupted some part of this process, and were not the grader's."""
        self._restarts = 0

    def __enter__(self) -> Session:
        return self

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        if self.program.measure_memory and self.alive and not failure:
            self.report.peak_memory = getattr(self.request("peak_memory", seconds=10), "value", 0)
        self._is_over = True
        self.close()
        self.report.errors |= self.progress.errors

    @property
    def alive(self) -> bool:
        return self._process is not None

    @property
    def notes(self) -> list[Note]:
        return self.progress.notes

    @property
    def has_refusals(self) -> bool:
        return bool(self._refusals)

    def take_refusals(self) -> set[Cause]:
        """Return those that requests have met since this was last called."""
        taken, self._refusals = self._refusals, set()
        return taken

    def refusals_by_name(self) -> RefusalsByName:
        try:
            reply = self.request("refusals_by_name", seconds=_OWN_WORK_SECONDS)
        except StudentFailure:
            return RefusalsByName(None)
        return RefusalsByName(getattr(reply, "value", None))

    def close(self, *, dying: bool = False) -> Exit:
        process, self._process = self._process, None
        if process is None:
            return Exit(0)
        self._stopwatch.stop()
        ended = process.close(dying=dying)
        if not (ended.was_running or ended.exceeded or self._stopwatch.has_killed):
            self._signals.add(-ended.status)
        faults = self.report.machine_faults
        for number in self._signals & OUTSIDE_SIGNALS - set(ended.own_signals):
            faults.add(f"Its process was sent {signal.Signals(number).name} from outside.")
        faults.update(["Its process was paused from outside."] if ended.paused else [])
        faults.update([full_disk()] if ended.disk_was_full else [])
        self._signals.clear()
        return ended

    def start(self) -> None:
        """Have a live process that has run all the cells."""
        while not self.alive:
            if self._is_over:
                raise AutograderError("A check kept a student's object past its submission.")
            if self.total.overrun or self._restarts >= _MAX_RESTARTS:
                self.report.flags.add(Flag(FlagKind.OUT_OF_TIME))
                raise StudentFailure(Outcome.TIMED_OUT, "Your notebook used up all of its time.")
            try:
                self._run_cells()
            except Restart:
                continue
            except StudentFailure as fault:
                if self.progress.statement is None:
                    raise AutograderError(f"The student's process {fault.message}") from None
                self.close()
                self.progress.skip_statement(fault)
                self._restarts += 1

    def _run_cells(self) -> None:
        program = self.program
        sources = [*(source for _, source in program.script.cells), *program.other_code]
        self._process = process = self._backend.launch(program.files, sources)
        self._stopwatch = Stopwatch(process, self.total)
        self.ties = Ties()
        self._channel = Channel(
            process.read_fd,
            process.write_fd,
            self._export,
            self._resolve,
            msgspec.convert,
            pack=lambda objects: parcels.pack(objects, self._export),
            ties=self.ties,
        )
        self.generation += 1
        self.progress.start_over()
        self.on_start()
        wary = self._restarts >= _RESTARTS_BEFORE_WARY
        if wary:
            self.report.flags.add(Flag(FlagKind.KEPT_CRASHING))
        script = replace(program.script, skip=list(self.progress.skipped), wary=wary)
        has_checkpoints = self.on_checkpoint is not None
        request = Request("run", [vars(script), has_checkpoints, libraries.not_installed()])
        started = time.perf_counter()
        reply = self._exchange(request, self.progress.allowance)
        self.report.cells_seconds = time.perf_counter() - started
        if isinstance(reply, Raised):
            raise StudentFailure(Outcome.CRASHED, "left Python unable to go on.")
        self.progress.finish_statement()

    def request(
        self, operation: str, *arguments: Any, seconds: float, account: str = ""
    ) -> Returned | Raised:
        """A `StudentFailure`'s message completes a sentence about whatever was asked for."""
        self.start()
        slowest = self.report.slowest
        if account:
            seconds = self.limits.after(self._overruns[account], seconds)
        allowance, started = Allowance(min(seconds, self.program.ceiling)), time.perf_counter()
        try:
            reply = self._exchange(Request(operation, list(arguments)), allowance)
        finally:
            self._overruns[account] += allowance.overrun
        slowest[account] = max(time.perf_counter() - started, slowest.get(account, 0))
        if allowance.overrun:
            raise StudentFailure.of_timeout(allowance, reply if isinstance(reply, Raised) else None)
        if isinstance(reply, Raised) and OUT_OF_TIME in reply.kinds:
            self._signals.add(signal.SIGXCPU)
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
            case PassedOver(kind=kind) if running_cells and kind == OUT_OF_TIME:
                self._signals.update([] if self.progress.allowance.overrun else [signal.SIGXCPU])
            case PassedOver() if running_cells:
                self.progress.pass_over(message)
            case RanLate() if running_cells:
                self.progress.ran_late(message)
            case Refused(causes):
                self._refusals |= from_data(causes) if len(self._refusals) < 100 else set()
            case Checkpoint(name):
                handler = self.on_checkpoint if running_cells else None
                self._channel.send(Returned(handler(name) if handler else None))
            case Tested() if running_cells:
                self.on_tested(message)
            case Callback(id, args, kwargs) if id in self._callbacks:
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
            raise StudentFailure(Outcome.FAILED, text) from error

    def _export(self, value: object) -> Handle | None:
        if isinstance(value, Remote):
            return link_of(value).handle_in((id(self), self.generation))
        return self._callbacks.export(value)

    def _resolve(self, handle: Handle) -> object:
        if handle.kind == CALLBACK:
            return self._callbacks[handle.id]
        traits = handle.traits[:_MAX_TRAITS]
        return self.make_remote(Handle(abs(handle.id), clip(handle.kind, 40), traits))

    def _death(self, error: ChannelError, allowance: Allowance) -> StudentFailure:
        ended = self.close(dying=isinstance(error, ChannelClosed))
        if allowance.starved:
            raise MachineFault("The machine was too busy to run this submission.")
        if allowance.overrun or self.total.overrun:
            return StudentFailure.of_timeout(allowance if allowance.overrun else self.total)
        if not isinstance(error, ChannelClosed) and not ended.exceeded:
            self.report.flags.add(Flag(FlagKind.WROTE_TO_CHANNEL))
            return StudentFailure(
                Outcome.CRASHED, "sent the grader something that it could not read."
            )
        return StudentFailure.of_exit(ended, self.limits)

    def explain_fork(self, status: int) -> StudentFailure:
        self._signals.add(-status)
        return StudentFailure.of_exit(Exit(status), self.limits)


@dataclass(frozen=True)
class SessionFactory:
    backend: Backend
    limits: Limits

    def open(self, program: Program) -> Session:
        """Its process starts when it is first needed."""
        return Session(self.backend, self.limits, program)
