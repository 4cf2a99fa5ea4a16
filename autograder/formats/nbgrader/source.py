"""The instructor's notebooks: what each cell is for, and what students were given in its place."""

import json
from collections.abc import Iterator
from enum import Enum, auto
from pathlib import Path
from typing import Any

from msgspec import Struct

from autograder.errors import AuthorError
from autograder.execution.child.statements import bound_names
from autograder.formats.master import python_statements
from autograder.formats.nbgrader.config import Config
from autograder.model.notebook import Cell, Unreadable, read_notebook

Markers = tuple[str, str]


class Role(Enum):
    PLAIN = auto()
    LOCKED = auto()
    ANSWER = auto()
    TEST = auto()
    WRITTEN = auto()
    """An answer that a person marks. It may be code."""
    TASK = auto()
    """An instruction, which a person marks by the work that follows it."""


ANSWER_ROLES = (Role.ANSWER, Role.WRITTEN)


class Regions(Struct, frozen=True):
    solution: Markers
    hidden: Markers
    scheme: Markers
    code_stub: str
    text_stub: str


class SourceCell(Struct, frozen=True):
    id: str
    role: Role
    kind: str
    source: str
    where: str
    points: float = 0
    question: str = ""
    """For a cell that earns points, its name among all of the assignment's notebooks."""


class SourceNotebook(Struct, frozen=True):
    name: str
    cells: tuple[SourceCell, ...]
    regions: Regions

    def released(self, cell: SourceCell) -> str:
        """Return the cell as the handout has it."""
        regions = self.regions
        if cell.role not in ANSWER_ROLES:
            return replaced(replaced(cell.source, regions.hidden, ""), regions.scheme, "")
        stub = regions.code_stub if cell.kind == "code" else regions.text_stub
        is_marked = regions.solution[0] in cell.source
        return replaced(cell.source, regions.solution, stub) if is_marked else stub

    def hidden_lines(self, cell: SourceCell) -> set[int]:
        lines = enumerate(marked_lines(cell.source, self.regions.hidden), 1)
        return {number for number, (_, is_inside) in lines if is_inside}


def answer_names(source: SourceNotebook) -> list[str]:
    answers = (cell for cell in source.cells if cell.role in ANSWER_ROLES)
    statements = (
        s for cell in answers if cell.kind == "code" for s in python_statements(cell.source)
    )
    return sorted(set().union(*map(bound_names, statements)))


def marked_lines(source: str, markers: Markers) -> Iterator[tuple[str, bool]]:
    """Yield each line, and whether it is part of a region. One that never ends runs to the last."""
    is_open = False
    for line in source.split("\n"):
        is_open |= markers[0] in line
        yield line, is_open
        is_open &= markers[1] not in line


def replaced(source: str, markers: Markers, stub: str) -> str:
    if markers[0] not in source:
        return source
    lines: list[str] = []
    for line, is_inside in marked_lines(source, markers):
        if not is_inside:
            lines.append(line)
        elif markers[0] in line:
            indent = line[: len(line) - len(line.lstrip())]
            lines += [indent + part for part in stub.split("\n") if stub]
    return "\n".join(lines)


def metadata_of(cell: Cell) -> dict[str, Any]:
    found = cell.metadata.get("nbgrader")
    return found if isinstance(found, dict) else {}


def read_source(path: Path, config: Config, prefix: str) -> SourceNotebook:
    """`prefix` goes before each question's name."""
    around = (config[f"IncludeHeaderFooter.{end}"] for end in ("header", "footer"))
    header, footer = ([config.root / name] if name else [] for name in around)
    cells: dict[object, SourceCell] = {}
    for file in (*header, path, *footer):
        for cell in _cells_of(file):
            made = _source_cell(cell, f"{file}, cell {cell.number}", prefix)
            if made.id in cells:
                raise AuthorError(made.where, f"Another cell has the id `{made.id}` too.")
            cells[made.id or object()] = made
    return SourceNotebook(path.name, tuple(cells.values()), _regions(config))


def _cells_of(path: Path) -> list[Cell]:
    try:
        cells = read_notebook(path.name, data := path.read_bytes()).cells
    except (Unreadable, OSError) as error:
        raise AuthorError(path, f"This notebook cannot be read: {error}.") from None
    kernel = (json.loads(data, strict=False).get("metadata") or {}).get("kernelspec") or {}
    if (language := str(kernel.get("language") or "python").lower()) not in ("python", "python3"):
        raise AuthorError(path, f"Its kernel is for {language}, and only Python can be graded.")
    return cells


def _source_cell(cell: Cell, where: str, prefix: str) -> SourceCell:
    """The four schemas differ only in which of these keys they may leave out."""
    metadata = metadata_of(cell)
    role, id = _role(metadata, cell.kind), str(metadata.get("grade_id") or "")
    if role not in (Role.TEST, Role.WRITTEN, Role.TASK):
        is_known = id and role is not Role.PLAIN
        return SourceCell(id if is_known else "", role, cell.kind, cell.source, where)
    if not id:
        raise AuthorError(where, "This cell earns points, and has no `grade_id`.")
    try:
        points = max(float(metadata.get("points") or 0), 0)
    except ValueError, TypeError:
        raise AuthorError(where, f"`{metadata['points']}` is not a number of points.") from None
    return SourceCell(id, role, cell.kind, cell.source, where, points, prefix + id)


def _role(metadata: dict[str, Any], kind: str) -> Role:
    if metadata.get("task"):
        return Role.TASK
    if metadata.get("solution"):
        return Role.WRITTEN if metadata.get("grade") else Role.ANSWER
    if metadata.get("grade"):
        return Role.TEST if kind == "code" else Role.TASK
    return Role.LOCKED if metadata.get("locked") and metadata.get("grade_id") else Role.PLAIN


def _regions(config: Config) -> Regions:
    def markers(owner: str, region: str) -> Markers:
        return config[f"{owner}.begin_{region}_delimeter"], config[
            f"{owner}.end_{region}_delimeter"
        ]

    return Regions(
        markers("ClearSolutions", "solution"),
        markers("ClearHiddenTests", "test"),
        markers("ClearMarkScheme", "mark_scheme"),
        str(config["ClearSolutions.code_stub"].get("python", "")),
        config["ClearSolutions.text_stub"],
    )
