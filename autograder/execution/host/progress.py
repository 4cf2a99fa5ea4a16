"""How far a notebook's cells have got, and which statements were left out on the way."""

from autograder.execution.host.failures import StudentFailure
from autograder.execution.host.stopwatch import Allowance
from autograder.execution.protocol.messages import PassedOver, RanLate, Started
from autograder.execution.protocol.script import NothingInstalled
from autograder.model.causes import Cause, Kind, from_data
from autograder.model.limits import Limits
from autograder.model.results import Note, Outcome
from autograder.text import clip

MAX_NOTES = 30
_RAN_LATE = "This uses a name that is defined further down, so it was run after the last cell."


class Progress:
    def __init__(self, limits: Limits) -> None:
        self.skipped: dict[tuple[int, int], Note] = {}
        """Statements that hung or crashed, by cell and position. No later process runs them."""
        self._limits = limits
        self._limits_hit: set[Cause] = set()
        self._overruns = 0
        self._hung: set[str] = set()
        """Functions that a statement which timed out could reach."""
        self.start_over()

    def start_over(self) -> None:
        """A new process is about to run the cells."""
        self.statement: Started | None = None
        self.allowance = Allowance(max(60, self._limits.cell_seconds))
        self._passed_over: dict[Note, str] = {}
        """With the kind of each one's error."""
        self._causes: dict[Note, set[Cause]] = {}

    def begin_statement(self, statement: Started) -> Allowance:
        self.finish_statement()
        seconds = self._limits.cell_seconds
        is_new = (statement.cell, statement.statement) > max(self.skipped, default=(0, 0))
        if is_new and self._hung.intersection(statement.calls):
            seconds = self._limits.after(self._overruns, seconds)
        self.statement, self.allowance = statement, Allowance(seconds)
        return self.allowance

    def finish_statement(self) -> None:
        if self.statement and self.allowance.overrun:
            self.skip_statement(StudentFailure.of_timeout(self.allowance))

    def skip_statement(self, fault: StudentFailure) -> None:
        assert self.statement
        if fault.outcome is Outcome.TIMED_OUT:
            self._overruns += 1
            self._hung.update(self.statement.calls)
        key = (self.statement.cell, self.statement.statement)
        if key in self.skipped:  # Only a forged report repeats, and it must still add up.
            key = (-1, len(self.skipped))
        self.skipped[key] = _note(self.statement, f"This {fault.message}", fault.outcome)
        self._limits_hit.add(Cause(Kind.ERROR, f"a line of a cell: {fault.outcome}"))

    def pass_over(self, error: PassedOver) -> None:
        if len(self._passed_over) < MAX_NOTES:
            text = f"{error.kind}: {error.text}".removesuffix(": ")
            note = _note(error, text)
            self._passed_over[note], self._causes[note] = error.kind, from_data(error.causes)

    def ran_late(self, statement: RanLate) -> None:
        for note in list(self._passed_over):
            if (note.cell, note.line) == (statement.cell, statement.line):
                late = _note(statement, _RAN_LATE)
                self._passed_over[late] = self._passed_over.pop(note)
                self._causes.pop(note, None)

    @property
    def errors(self) -> set[Cause]:
        return self._limits_hit.union(*self._causes.values())

    @property
    def refusals(self) -> set[Cause]:
        return {cause for cause in self.errors if cause.kind is not Kind.ERROR}

    @property
    def notes(self) -> list[Note]:
        notes = dict.fromkeys([*self.skipped.values(), *self._passed_over])
        return sorted(list(notes)[:MAX_NOTES], key=lambda note: (note.cell, note.line))

    @property
    def failures(self) -> list[Note]:
        """The notes, less those on a `pip install`, which is no fault of the notebook's."""
        return [n for n in self.notes if self._passed_over.get(n) != NothingInstalled.__name__]


def _note(at: Started | PassedOver | RanLate, text: str, outcome: Outcome = Outcome.FAILED) -> Note:
    return Note(abs(at.cell) % 10**6, abs(at.line) % 10**6, clip(text, 200), outcome)
