"""What a session has to tell once it is over, apart from the answers."""

import re
from dataclasses import dataclass, field

from autograder.execution.backends.machine import full_disk, shortages
from autograder.model.causes import Cause, Kind
from autograder.model.flags import Flag
from autograder.model.limits import Limits
from autograder.model.results import Note

_FOR_WANT_OF_RESOURCES = re.compile(r"\w*(OS|IO|Runtime|System|Operational)Error|.*(memory|crash)")


@dataclass
class Report:
    notes: list[Note] = field(default_factory=list)
    blank_names: set[str] = field(default_factory=set)
    """In practice, the names that have no answer, of those whose checks are not run."""
    flags: set[Flag] = field(default_factory=set)
    errors: set[Cause] = field(default_factory=set)
    """Everything that it failed on, which the class may turn out to share."""
    machine_faults: set[str] = field(default_factory=set)
    cells_seconds: float = 0
    slowest: dict[str, float] = field(default_factory=dict)
    """The longest request under each account, in wall-clock seconds."""
    peak_memory: int = 0

    def add(self, other: Report, notes: list[Note]) -> None:
        """Take in the report on another of a submission's notebooks."""
        self.notes += notes
        self.flags |= other.flags
        self.errors |= other.errors
        self.machine_faults |= other.machine_faults

    def machine_trouble(self, limits: Limits) -> list[str]:
        """Say what was wrong with the machine that could explain a loss."""
        faults = sorted(self.machine_faults)
        if any(error.kind is Kind.FULL_DISK for error in self.errors):
            return faults or [full_disk()]
        ran_short = any(
            error.kind is not Kind.ERROR or _FOR_WANT_OF_RESOURCES.match(error.subject)
            for error in self.errors
        )
        return faults + list(shortages(limits) if ran_short else ())
