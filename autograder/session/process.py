"""What the grader can do with a student's process, however it was started."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Exit:
    status: int
    exceeded: str = ""
    """The limit that the process was killed for, if any."""


class Process(Protocol):
    read_fd: int
    write_fd: int

    def activity(self) -> tuple[float, bool]:
        """Return the CPU seconds used, and whether it is running or waiting to."""

    def interrupt(self) -> None: ...

    def kill(self) -> None: ...

    def close(self) -> Exit: ...
