"""Expands the short way of writing a master into the raw cells that Otter Assign reads.

A comment opens each question, and its cells are known by what they hold. It ends after its last
answer or test.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import yaml

from autograder.errors import AuthorError
from autograder.formats.markers import SOLUTION_MARK
from autograder.formats.sources import parse_yaml
from autograder.model.notebook import Cell

_COMMENT = re.compile(
    r"^<!--\s*(?:(assignment|question)(\s[^>:]*:.*?|\s*)|(solution|end solution)\s*)-->[ \t]*$",
    re.M | re.S,
)
_TEST = re.compile(r"# ?TEST[ \t]*\n")
_OTTERS_QUESTION = re.compile(r"^#\s+begin\s+question", re.I | re.M)
DEFAULT_CONFIG = {
    "show_question_points": True,
    "export_cell": {"pdf": False, "run_tests": False},
    "tests": {"files": True},
}
Where = Callable[[Cell, int], str]


@dataclass(frozen=True)
class Part:
    cell: Cell
    offset: int = 0
    """How many lines of the author's cell come before it."""
    role: str = ""


def is_used(cells: list[Cell]) -> bool:
    """In a master with Otter's own cells, a comment is only a comment."""
    texts = [cell.source for cell in cells if cell.kind != "code"]
    return any(map(_COMMENT.search, texts)) and not any(map(_OTTERS_QUESTION.search, texts))


def expand(cells: list[Cell], name: str, where: Where) -> list[Part]:
    config: dict[str, object] = {"name": name, **DEFAULT_CONFIG}
    first = Part(cells[0])
    sections: list[list[Part]] = [[]]
    for part in _parts(cells, where):
        if part.role == "assignment":
            config, first = config | _settings(part, where), part
        elif part.role == "question":
            sections.append([part])
        elif part.role and len(sections) == 1:
            problem = "An answer or a test needs a `<!-- question name: ... -->` line above it."
            raise AuthorError(where(part.cell, part.offset + 1), problem)
        else:
            sections[-1].append(part)
    header = _raw(first, f"# ASSIGNMENT CONFIG\n{yaml.safe_dump(config, sort_keys=False)}")
    return [header, *sections[0], *(p for parts in sections[1:] for p in _question(parts, where))]


def _parts(cells: list[Cell], where: Where) -> Iterator[Part]:
    opened: Part | None = None
    for part in (part for cell in cells for part in _split(cell)):
        if part.role in ("question", "solution", "assignment") and opened:
            break
        if part.role == "end solution" and not opened:
            raise AuthorError(
                where(part.cell, part.offset + 1), "This ends no `<!-- solution -->`."
            )
        if part.role in ("solution", "end solution"):
            opened = None if opened else part
        else:
            yield replace(part, role="SOLUTION") if opened else part
    if opened:
        problem = "This solution has no `<!-- end solution -->`."
        raise AuthorError(where(opened.cell, opened.offset + 1), problem)


def _split(cell: Cell) -> Iterator[Part]:
    if cell.kind == "code" and (label := _TEST.match(cell.source)):
        yield Part(replace(cell, source=cell.source[label.end() :]), 1, "TESTS")
    elif cell.kind == "code" and SOLUTION_MARK.search(cell.source):
        yield Part(cell, 0, "SOLUTION")
    elif cell.kind != "markdown":
        yield Part(cell)
    else:
        start = 0
        for comment in [*_COMMENT.finditer(cell.source), None]:
            text = cell.source[start : comment.start() if comment else None]
            if text.strip():
                offset = cell.source.count("\n", 0, cell.source.index(text.strip(), start))
                yield Part(replace(cell, source=text.strip("\n")), offset)
            if comment:
                offset, start = cell.source.count("\n", 0, comment.start()), comment.end()
                yield Part(replace(cell, source=comment[2] or ""), offset, comment[1] or comment[3])


def _settings(part: Part, where: Where) -> dict[str, object]:
    text = part.cell.source.lstrip(" ").rstrip()
    return parse_yaml(
        text if "\n" in text else f"{{{text}}}", lambda line: where(part.cell, part.offset + line)
    )


def _question(parts: list[Part], where: Where) -> Iterator[Part]:
    opening, *rest = parts
    end = max((n + 1 for n, part in enumerate(rest) if part.role), default=len(rest))
    settings = yaml.safe_dump(
        _settings(opening, where), sort_keys=False, default_flow_style=True, width=1000
    )
    yield _raw(opening, f"# BEGIN QUESTION\n{settings}")
    block = ""
    for part in rest[:end]:
        if part.role != block:
            yield from [_raw(part, f"# END {block}")] if block else []
            yield from [_raw(part, f"# BEGIN {part.role}")] if part.role else []
            block = part.role
        yield part
    yield from [_raw(parts[end], f"# END {block}")] if block else []
    yield _raw(parts[end], "# END QUESTION")
    yield from rest[end:]


def _raw(at: Part, source: str) -> Part:
    return Part(Cell(at.cell.number, "raw", source.strip(), {"generated": True}), at.offset)
