"""An assignment, ready to grade with."""

from pathlib import Path

from msgspec import Struct

from autograder.folders import Content
from autograder.formats.sources import SETTINGS_FILE
from autograder.model.settings import Settings


class Question(Struct, frozen=True):
    id: str
    points: float
    manual: bool = False
    all_or_nothing: bool = False
    names: tuple[str, ...] = ()
    """What its solution cells define."""
    functions: tuple[str, ...] = ()
    prompt: str = ""
    """The last cell of the statement, after which a written answer starts."""
    where: str = ""


class DeclaredAnswer(Struct, frozen=True):
    """A declared mistake, or another right solution."""

    name: str
    question: str
    hint: str | None
    """None for a right solution."""
    cell: str
    """Code that, run after the master, puts this in the reference's place."""
    where: str
    source: str
    """Of the file that declares it."""


class OtterCase(Struct, frozen=True):
    name: str
    points: float
    hidden: bool
    doctest: str | None
    """None in the exception format."""
    success_message: str = ""
    failure_message: str = ""


class OtterTest(Struct, frozen=True):
    file: str
    """The file's stem, which is what `grader.check` names."""
    question: str
    cases: tuple[OtterCase, ...]
    source: str
    public_source: str
    """An exception-format file with the bodies of its hidden cases removed."""


class OtterRules(Struct, frozen=True):
    seed: int | None = None
    seed_variable: str | None = None
    points_possible: float | None = None
    score_threshold: float | None = None


class Outline(Struct, frozen=True):
    """The part of an assignment that the gradebook keeps: enough to add up and show results."""

    name: str
    questions: tuple[Question, ...]
    settings: Settings
    otter: OtterRules | None = None


class Assignment(Struct, frozen=True):
    outline: Outline
    path: Path
    sources: dict[str, Content]
    """Every file that can change a verdict, by its path from the assignment's parent."""
    support_files: dict[str, Content]
    """What is put beside each submission."""
    notebook_name: str
    """The name that Otter records in the handout, if any."""
    reference: tuple[tuple[int, str], ...] = ()
    """The master's code cells, by number."""
    handout_code: tuple[str, ...] = ()
    handout_text: tuple[str, ...] = ()
    declared_answers: tuple[DeclaredAnswer, ...] = ()
    otter_tests: tuple[OtterTest, ...] = ()

    @property
    def settings(self) -> Settings:
        return self.outline.settings

    @property
    def questions(self) -> tuple[Question, ...]:
        return self.outline.questions

    @property
    def settings_file(self) -> Path:
        return self.path.with_suffix(".toml") if self.path.is_file() else self.path / SETTINGS_FILE

    @property
    def master(self) -> Path:
        return self.path / f"{self.outline.name}.ipynb"
