"""What the judge is told of an nbgrader assignment."""

from typing import Any

from msgspec import Struct

from autograder.formats.nbgrader.source import SourceNotebook


class Course(Struct, frozen=True):
    notebooks: tuple[SourceNotebook, ...]
    solution_files: dict[str, bytes]
    """The instructor's copies of files that students hand in their own of."""
    directive: str
    hashed: str
    """The words that ask for an automatic test, and for its value to be hashed."""
    templates: dict[str, Any]
    """From autotests.yml, if any such test has yet to be expanded."""

    def is_directive(self, line: str) -> bool:
        return self.directive in line and line.lstrip().startswith("#")
