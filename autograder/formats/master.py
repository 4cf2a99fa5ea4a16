"""Reads the structure of an Otter Assign master, without the half second of importing Otter."""

import ast
import re
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from autograder.errors import AuthorError
from autograder.formats import shorthand
from autograder.formats.markers import SOLUTION, unbalanced
from autograder.formats.master_file import read_master_file
from autograder.formats.sources import parse_yaml
from autograder.formats.titles import last_heading, told_apart
from autograder.model.assignment import Question, place_in_master
from autograder.model.notebook import Cell
from autograder.text import suggest

ILLUSTRATION_TAG = "illustration"
_BOUNDARY = re.compile(r"#\s+(begin|end)\s+(question|prompt|solution|tests)", re.I)
_CONFIG = re.compile(r"#\s+assignment\s+config", re.I)
_IGNORED = re.compile(r"##?\s*ignore", re.I)
_FENCE = re.compile(r"^```otter[ \t]*\n(.*?)\n```[ \t]*$", re.M | re.S)
QUESTION_KEYS = ("name", "points", "manual", "check_cell", "export", "all_or_nothing")


@dataclass(frozen=True)
class MasterCell:
    cell: Cell
    question: str
    block: str
    """One of question, prompt, solution and tests, or empty outside any question."""


@dataclass
class Master:
    path: Path
    all_cells: list[Cell]
    """As Otter Assign is to see them."""
    cell_lines: dict[int, int]
    metadata: dict[str, Any] | None = None
    """The notebook's, where Otter cannot read the file as it is."""
    config: dict[str, Any] = field(default_factory=dict)
    cells: list[MasterCell] = field(default_factory=list)
    question_configs: dict[str, tuple[Cell, dict[str, Any]]] = field(default_factory=dict)
    question_ends: dict[str, int] = field(default_factory=dict)
    """How many of `cells` come before each question's end."""
    unknown_settings: list[tuple[str, str]] = field(default_factory=list)
    """Otter ignores them. Each has its place, and what to say of it."""

    def where(self, cell: Cell, line: int = 1) -> str:
        line = 1 if cell.metadata.get("generated") else line
        return place_in_master(self.path, self.cell_lines, cell.number, line)

    def where_set(self, text: str) -> str:
        """Return the place in the assignment's configuration that names something."""
        for cell in self.all_cells:
            if cell.kind == "raw" and _CONFIG.match(cell.source):
                before, found, _ = cell.source.partition(text)
                return self.where(cell, before.count("\n") + 1 if found else 1)
        return self.where(self.all_cells[0])

    def for_otter(self) -> dict[str, Any] | None:
        if self.metadata is None:
            return None
        cells = [as_json(cell) for cell in self.all_cells]
        return {"cells": cells, "metadata": self.metadata, "nbformat": 4, "nbformat_minor": 4}

    def select(self, kind: str, *blocks: str, question: str | None = None) -> list[Cell]:
        return [
            item.cell
            for item in self.cells
            if item.cell.kind == kind and item.block in blocks and question in (None, item.question)
        ]

    def reference(self) -> tuple[tuple[int, str], ...]:
        cells = self.select("code", "", "question", "solution")
        return tuple((c.number, c.source) for c in cells if ILLUSTRATION_TAG not in c.tags)

    def visible_tests(self, question: str | None = None) -> list[tuple[int, str]]:
        return [(c.number, c.source) for c in self.select("code", "tests", question=question)]

    def handout_code(self) -> tuple[str, ...]:
        cells = self.select("code", "", "question", "prompt", "solution")
        return tuple(SOLUTION.sub("", cell.source) for cell in cells)

    def handout_text(self) -> tuple[str, ...]:
        return tuple(cell.source for cell in self.select("markdown", "", "question"))

    def questions(self) -> list[Question]:
        found = [self._question(id, *own) for id, own in self.question_configs.items()]
        return list(told_apart(found))

    def _title(self, id: str) -> str:
        """It is the last heading above the question's first answer."""
        texts = []
        for item in self.cells[: self.question_ends.get(id, 0)]:
            if item.question == id and item.block != "question":
                break
            if item.cell.kind == "markdown" and item.block in ("", "question"):
                texts.append(item.cell.source)
        return last_heading(texts)

    def _question(self, id: str, cell: Cell, config: dict[str, Any]) -> Question:
        body = [
            statement
            for solution in self.select("code", "solution", question=id)
            for statement in python_statements(solution.source)
        ]
        functions = [s.name for s in body if isinstance(s, ast.FunctionDef)]
        classes = [s.name for s in body if isinstance(s, ast.ClassDef)]
        assignments = [s for s in body if isinstance(s, ast.Assign | ast.AnnAssign)]
        variables = [
            node.id
            for statement in assignments
            for node in ast.walk(statement)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        ]
        points = config.get("points")
        statement = self.select("markdown", "question", question=id)
        handout = self.select("markdown", "", "question")
        return Question(
            id,
            float(points) if isinstance(points, int | float) else 0,
            manual=bool(config.get("manual")),
            all_or_nothing=bool(config.get("all_or_nothing")),
            names=tuple(dict.fromkeys(functions + classes + variables)),
            functions=tuple(functions),
            prompt=statement[-1].source if statement else "",
            where=self.where(cell),
            prompt_position=handout.index(statement[-1]) if statement else 0,
            title=self._title(id),
        )


def is_hidden_test(cell: Cell) -> bool:
    first_line = cell.source.partition("\n")[0].lower()
    return (first_line.startswith("#") and "hidden" in first_line) or "hidden: true" in cell.source


def python_statements(source: str) -> list[ast.stmt]:
    """Parse a cell as far as it is plain Python."""
    for text in (source, re.sub(r"^(\s*)[%!].*", r"\1pass", source, flags=re.M)):
        try:
            return ast.parse(text).body
        except SyntaxError:
            continue
    return []


def read_master(path: Path) -> Master:
    master = _with_cells(path)
    blocks: list[str] = []
    question = ""
    for cell in master.all_cells:
        boundary = _BOUNDARY.match(cell.source) if cell.kind == "raw" else None
        if _IGNORED.match(cell.source):
            continue
        if cell.kind == "raw" and _CONFIG.match(cell.source):
            master.config |= parse_yaml(cell.source, partial(master.where, cell))
        elif not boundary:
            master.cells.append(MasterCell(cell, question, blocks[-1] if blocks else ""))
        elif boundary[1].lower() == "end":
            if not blocks or blocks.pop() != boundary[2].lower():
                raise AuthorError(master.where(cell), f"`{boundary[0]}` ends no open block.")
            master.question_ends[question] = len(master.cells)
            question = question if blocks else ""
        elif len(blocks) != _required_depth(boundary[2].lower()):
            raise AuthorError(master.where(cell), f"`{boundary[0]}` cannot start here.")
        else:
            blocks.append(boundary[2].lower())
            question = question or _begin_question(master, cell)
    if blocks:
        raise AuthorError(master.where(master.all_cells[-1]), f"The {blocks[-1]} block never ends.")
    for cell in master.select("code", "solution"):
        for line, problem in unbalanced(cell.source):
            raise AuthorError(master.where(cell, line), problem)
    if included := master.config.get("config_file"):
        file = path.parent / included
        if not file.is_file():
            raise AuthorError(master.where_set("config_file"), f"There is no file {included}.")
        master.config = parse_yaml(file.read_bytes(), lambda line: f"{file}:{line}") | master.config
    return master


def _with_cells(path: Path) -> Master:
    file = read_master_file(path)
    cells = [part for whole in file.cells for part in _unfenced(whole)]
    master = Master(path, cells, file.cell_lines, file.metadata if file.cell_lines else None)
    if not shorthand.is_used(cells):
        return master
    parts = shorthand.expand(cells, path.stem, master.where)
    if not file.cell_lines:
        return Master(path, [part.cell for part in parts], {}, file.metadata)
    numbered = dict(enumerate(parts, 1))
    lines = {n: file.cell_lines[part.cell.number] + part.offset for n, part in numbered.items()}
    cells = [replace(part.cell, number=number) for number, part in numbered.items()]
    return Master(path, cells, lines, file.metadata)


def as_json(cell: Cell) -> dict[str, Any]:
    own: dict[str, Any] = (
        {"outputs": cell.outputs, "execution_count": None} if cell.kind == "code" else {}
    )
    own |= {"attachments": cell.attachments} if cell.attachments else {}
    return {"cell_type": cell.kind, "metadata": cell.metadata, "source": cell.source, **own}


def _required_depth(block: str) -> int:
    return 0 if block == "question" else 1


def _unfenced(cell: Cell) -> list[Cell]:
    """Colab has no raw cells, so Otter also takes them as ```otter blocks in markdown."""
    if cell.kind != "markdown" or not _FENCE.search(cell.source):
        return [cell]
    return [
        replace(cell, kind="raw" if position % 2 else "markdown", source=text.strip())
        for position, text in enumerate(_FENCE.split(cell.source))
        if text.strip()
    ]


def _begin_question(master: Master, cell: Cell) -> str:
    config = parse_yaml(cell.source, partial(master.where, cell))
    for key in map(str, config.keys() - QUESTION_KEYS):
        line = cell.source.partition(key)[0].count("\n") + 1
        problem = f"`{key}` is not a question setting.{suggest(key, QUESTION_KEYS)}"
        master.unknown_settings.append((master.where(cell, line), problem))
    name = str(config.get("name", ""))
    if not name or name in master.question_configs:
        raise AuthorError(master.where(cell), "Each question needs a `name` of its own.")
    master.question_configs[name] = cell, config
    return name
