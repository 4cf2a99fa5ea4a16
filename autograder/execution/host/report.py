"""What a session has to tell once it is over, apart from the answers."""

from dataclasses import dataclass, field

from autograder.model.causes import Cause
from autograder.model.results import Note


@dataclass
class Report:
    notes: list[Note] = field(default_factory=list)
    flags: set[str] = field(default_factory=set)
    errors: set[Cause] = field(default_factory=set)
    """Everything that it failed on, which the class may turn out to share."""
    machine_faults: set[str] = field(default_factory=set)
    cells_seconds: float = 0
    slowest: dict[str, float] = field(default_factory=dict)
    """The longest request under each account, in wall-clock seconds."""
    peak_memory: int = 0
