"""Finds a master and reads its cells, from a notebook or from plain text through jupytext."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.errors import AuthorError
from autograder.model.notebook import Cell, Unreadable, read_notebook

TEXT_SUFFIXES = (".md", ".py")
_HAS_QUESTION = re.compile(rb"BEGIN QUESTION|<!--\s*question\b", re.I)
_PYTHON = {"name": "python3", "display_name": "Python 3", "language": "python"}


@dataclass(frozen=True)
class MasterFile:
    cells: list[Cell]
    metadata: dict[str, Any]
    cell_lines: dict[int, int]
    """Where each cell starts, if the file is plain text."""


def find_master(folder: Path) -> Path | None:
    named, notebooks = folder / f"{folder.name}.ipynb", list(folder.glob("*.ipynb"))
    if named in notebooks:
        return named
    texts = filter(Path.is_file, (folder / f"{folder.name}{suffix}" for suffix in TEXT_SUFFIXES))
    candidates = [*texts, *(notebooks if len(notebooks) == 1 else [])]
    return next((path for path in candidates if has_question(path.read_bytes())), None)


def has_question(data: bytes) -> bool:
    return bool(_HAS_QUESTION.search(data))


def read_master_file(path: Path) -> MasterFile:
    is_text = path.suffix in TEXT_SUFFIXES
    try:
        text = path.read_text("utf-8-sig") if is_text else ""
        data = _as_notebook(path, text) if is_text else path.read_bytes()
        cells = read_notebook(".ipynb", data).cells
    except UnicodeError as error:
        raise AuthorError(path, f"The master is not UTF-8 text: {error}.") from None
    except Unreadable as error:
        raise AuthorError(path, f"The master {error}.") from None
    metadata = {"kernelspec": _PYTHON} | (json.loads(data, strict=False).get("metadata") or {})
    metadata.pop("jupytext", None)  # Or a student's Jupyter would pair their notebook.
    return MasterFile(cells, metadata, _cell_lines(text, cells) if is_text else {})


def _as_notebook(path: Path, text: str) -> bytes:
    import jupytext  # Only here, since it takes a third of a second.

    try:
        notebook = jupytext.reads(text, path.suffix[1:])
    except Exception as error:  # It has no one class for what it cannot read.
        reason = str(error).partition("\n")[0]
        raise AuthorError(f"{path}:1", f"jupytext cannot read this master: {reason}") from None
    for cell in notebook.cells:
        cell.metadata.pop("lines_to_next_cell", None)
    return json.dumps(notebook).encode()


def _cell_lines(text: str, cells: list[Cell]) -> dict[int, int]:
    """jupytext keeps no positions, so each cell is found by its first line."""
    lines, starts, reached = text.split("\n"), {}, 0
    for cell in cells:
        own = cell.source.split("\n")
        blank, first = next(((n, line) for n, line in enumerate(own) if line.strip()), (0, ""))
        spellings = {first.strip(), f"# {first}".strip()}
        found = (n for n in range(reached, len(lines)) if lines[n].strip() in spellings)
        start = next(found, reached + blank) - blank
        starts[cell.number], reached = start + 1, start + len(own)
    return starts
