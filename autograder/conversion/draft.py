"""An assignment on its way to the native format."""

from collections.abc import Callable
from dataclasses import dataclass, field

from autograder.folders import Content
from autograder.model.notebook import Cell


@dataclass(eq=False)
class Test:
    question: str
    title: str
    points: float
    original: str
    """Its text, as its author wrote it."""
    is_hidden: bool
    body: str = ""
    """Of its check."""
    problem: str = ""
    """Why it cannot run outside the student's process."""


@dataclass(frozen=True)
class Sample:
    """An answer to grade in both ways."""

    description: str
    notebook: bytes


@dataclass
class Draft:
    name: str
    tests: list[Test]
    cells: Callable[[], list[Cell]]
    """Makes the master, in which a test that has a problem is marked by a person."""
    files: dict[str, Content]
    samples: list[Sample]
    """The solution comes first."""
    notebook: str
    """The name that the original gives to a student's notebook."""
    old_ids: dict[str, str] = field(default_factory=dict)
    """For each question that the original calls something else."""
    formerly: str = ""
    notes: list[str] = field(default_factory=list)
