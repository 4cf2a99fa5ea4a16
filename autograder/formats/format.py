"""What a format supplies. Nothing outside this package asks which one an assignment has."""

import importlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

from autograder.model.assignment import Assignment
from autograder.model.notebook import Notebook
from autograder.model.results import QuestionResult

if TYPE_CHECKING:
    from autograder.execution.host.report import Report
    from autograder.execution.host.session import SessionFactory

FORMATS = ("nbgrader", "native", "otter")
"""An assignment has the first that recognises it."""


class PracticeJudge(Protocol):
    def judge_submission(
        self, name: str, notebook: Notebook, files: Mapping[str, bytes]
    ) -> tuple[list[QuestionResult], Report]:
        """Run it, and score its questions. Written answers may be left for the grader to find."""


class Judge(PracticeJudge, Protocol):
    def for_practice(self) -> PracticeJudge:
        """Return one, ready for its first student, whose results are safe to show at once."""


class Format(Protocol):
    """The module `format` in each format's package."""

    def recognises(self, path: Path) -> bool: ...

    def load(self, path: Path) -> Assignment: ...

    def with_judge(
        self, assignment: Assignment, sessions: SessionFactory, use: Callable[[Judge], None]
    ) -> None:
        """Require the solution to earn full marks, and then hand a judge over.

        It is a callback, because pytest keeps its session only while it runs.
        """


def format_named(name: str) -> Format:
    return cast(Format, importlib.import_module(f"autograder.formats.{name}.format"))
