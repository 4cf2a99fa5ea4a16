"""What the grader can do with a student's process, however it was started."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Exit:
    status: int
    exceeded: str = ""
    """The limit that the process was killed for, if any."""
    was_running: bool = False
    """It had not ended by itself, so its status is the grader's doing."""
    own_signals: Sequence[int] = ()
    """Those that the submission is known to have sent."""
    paused: bool = False
    """Something outside stopped it for a while."""
    disk_was_full: bool = False


class Process(Protocol):
    read_fd: int
    write_fd: int

    def activity(self) -> tuple[float, bool]:
        """Return the CPU seconds used, and whether it is running or waiting to."""

    def interrupt(self) -> None: ...

    def kill(self) -> None: ...

    def close(self, *, dying: bool) -> Exit:
        """`dying` says that its channel has closed, so it is likely to end by itself."""
