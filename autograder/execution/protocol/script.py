"""What the grader asks a student's process to run, and ways in which that can go wrong."""

from dataclasses import dataclass, field

OUT_OF_MEMORY_STATUS = 77
"""The exit status of a student's process that met a MemoryError."""
OUT_OF_TIME = "OutOfTime"
"""The kind of exception with which the grader interrupts student code."""
ANY_UNBOUND_NAME = "*"
"""Stands for whatever a failed `from x import *`, or the like, might have defined."""


class NothingInstalled(OSError):
    """Takes the place of a `pip install`."""

    def __init__(self, *args: object) -> None:
        super().__init__("packages are not installed during grading")


@dataclass(frozen=True)
class Script:
    cells: list[tuple[int, str]]
    """Each cell's number in the notebook, and its source."""
    seed: int = 0
    file: str = ""
    """The file's name, if this is a `.py` script and not a notebook."""
    forgiving: bool = True
    """Go on after any error. Otherwise only after those that another machine would not raise."""
    functions: list[str] = field(default_factory=list)
    """The functions that the assignment asks for."""
    answers: list[str] = field(default_factory=list)
    """All the names that it asks for."""
    readings: list[tuple[int, str, list[str]]] = field(default_factory=list)
    """A cell, the question that ends there, and the variables to keep as they then stand."""
    links: dict[str, str] = field(default_factory=dict)
    """Data that is to appear beside the notebook, by name."""
    tests: list[int] = field(default_factory=list)
    """The cells that end at their first error, and whose outcome is reported."""
    withheld: list[int] = field(default_factory=list)
    """The cells whose source is to be asked for when they are reached."""
    variables: dict[str, str] = field(default_factory=dict)
    """For the environment."""
    cell_seed: int | None = None
    seed_variable: str | None = None
    skip: list[tuple[int, int]] = field(default_factory=list)
    """Statements that ended an earlier process, by cell and position."""
    wary: bool = False
    """Past the last of those, run only what calls none of the notebook's own functions."""
