"""An assignment, ready to grade with."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from msgspec import Struct

from autograder.folders import Content
from autograder.model.records import Records
from autograder.model.results import QuestionResult
from autograder.model.settings import SETTINGS_FILE, Settings

RESERVED_IDS = ("student", "total", "possible", "status")
"""The columns of scores.csv, which no question may be called."""
QUESTION_FIGURES = "question_figures"
"""Among a reading's names, it stands for what the question's cells drew."""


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
    prompt_position: int = 0
    """Where that cell is in the assignment's `handout_text`."""
    title: str = ""
    """Its heading in the notebook, with any number."""

    @property
    def label(self) -> str:
        return self.title or self.id


class DeclaredAnswer(Struct, frozen=True):
    """A declared mistake, or another right solution."""

    name: str
    question: str
    hint: str | None
    """None for a right solution."""
    replaces: str
    after: tuple[int | str, int]
    """The master's cell, or the module, and the line after which it takes the reference's place."""
    where: str
    source: str
    """Of the file that declares it."""
    inputs: tuple[str, ...] = ()
    """Its parameters, which for a value are names as they stood before the question."""
    cells: tuple[int, ...] = ()
    """The question's answer cells. With no name to replace, it runs in their place."""
    keeps: float = 0
    """The share of the question's points that this mistake still earns."""
    also_costs: tuple[str, ...] = ()


class Reading(Struct, frozen=True):
    """When a question's values are read, apart from at the notebook's end."""

    question: str
    names: tuple[str, ...]
    """The variables that its checks may ask for."""
    last_cell: int
    """In the master."""
    prompt: str
    next_cell: str
    """What follows it in the handout, which shows where it ends if its check cell is gone."""


class Scale(Struct, frozen=True):
    """How the questions' points become the total, where that is not their sum."""

    points_possible: float | None = None
    score_threshold: float | None = None


class CellRules(Struct, frozen=True):
    """How a notebook's cells are run."""

    forgiving: bool = True
    """The rest of a cell runs after any error, and not only after a refusal."""
    seed: int | None = None
    """Set again at the top of each cell, in `seed_variable` or else in the generators."""
    seed_variable: str | None = None


class Inherited(Struct, frozen=True):
    """The rest of what another tool's lists of packages say."""

    imports: frozenset[str]
    """The modules that the assignment's own code imports."""
    only_imported: bool
    """The lists are a whole server's, so only what is imported matters."""
    options: tuple[str, ...]
    """For the installer, such as another index."""
    python: str
    unobtainable: tuple[tuple[str, str], ...]
    """Entries that cannot be installed, each with the end of a sentence that says why."""


class Outline(Struct, frozen=True):
    """The part of an assignment that the gradebook keeps: enough to add up and show results."""

    name: str
    questions: tuple[Question, ...]
    settings: Settings
    scale: Scale = Scale()
    notebooks: tuple[str, ...] = ()
    """The names of those that a submission holds, where the format goes by name."""

    @property
    def points(self) -> float:
        return sum(question.points for question in self.questions)

    @property
    def possible(self) -> float:
        return self.scale.points_possible or self.points

    def losses(self, results: Iterable[QuestionResult]) -> list[QuestionResult]:
        worth = {question.id: question.points for question in self.questions}
        return [result for result in results if result.falls_short_of(worth[result.id])]


class Assignment(Struct, frozen=True):
    format: str
    """The name of the package under `formats` that supplies its judge."""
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
    cell_rules: CellRules = CellRules()
    in_process_tests: tuple[Any, ...] = ()
    """Tests that must run beside the student's objects, as their format describes them."""
    readings: tuple[Reading, ...] = ()
    modules: dict[str, str] = {}
    """The solved source of each file that students fill in, by its path beside the notebook."""
    data: dict[str, str] = {}
    """Folders and files outside the assignment, by the name that each has beside the notebook."""
    landmarks: tuple[str, ...] = ()
    """Where its questions list no names, words of which any notebook for it has some."""
    also_read: tuple[Path, ...] = ()
    """Files of the course's that it is made from, besides its own."""
    master_name: str = ""
    inherited: Inherited | None = None
    """Set where `packages` come from another tool's files, and not from the settings."""
    own_folders_win: bool = False
    """A student's file inside a folder takes the place of the assignment's."""
    identity: tuple[str, ...] = ()
    """If it has no name, the ids of its tests, which tell it from another with such questions."""
    records: Records | None = None
    notices: tuple[str, ...] = ()
    """What staff should know of how it was read."""
    cell_lines: dict[int, int] = {}
    """Where each cell starts, if the master is plain text."""

    @property
    def settings(self) -> Settings:
        return self.outline.settings

    @property
    def questions(self) -> tuple[Question, ...]:
        return self.outline.questions

    @property
    def settings_file(self) -> Path:
        return settings_file_of(self.path)

    @property
    def master(self) -> Path:
        return self.path / self.master_name

    @property
    def handout_name(self) -> str:
        return f"{self.outline.name}.ipynb"

    def where(self, cell: int, line: int) -> str:
        return place_in_master(self.master, self.cell_lines, cell, line)


def place_in_master(master: Path, cell_lines: dict[int, int], cell: int, line: int) -> str:
    if cell in cell_lines:
        return f"{master}:{cell_lines[cell] + line - 1}"
    return f"{master}, cell {cell}, line {line}"


def settings_file_of(assignment: Path) -> Path:
    return assignment.with_suffix(".toml") if assignment.is_file() else assignment / SETTINGS_FILE
