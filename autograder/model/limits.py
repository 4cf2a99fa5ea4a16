"""The resources that one submission may use."""

from dataclasses import dataclass

OPEN_FILES = 1024
"""For each process. It is what most systems give a Jupyter kernel."""
MAX_FILES = 20_000
"""That one submission may make."""


@dataclass(frozen=True)
class Limits:
    cell_seconds: float = 120
    """For each top-level statement of a cell. Like the others, it counts CPU time and sleep."""
    call_seconds: float = 60
    """For each call that a check makes."""
    overruns: int = 3
    """Timeouts at full length, in the cells and again in each question."""
    total_seconds: float = 1800
    memory_mb: int = 2048
    disk_mb: int = 512
    processes: int = 128
    """Processes and threads together."""

    def after(self, overruns: int, seconds: float) -> float:
        """Shorten a limit for code that has already shown itself to be endless."""
        return seconds if overruns < self.overruns else seconds / 10
