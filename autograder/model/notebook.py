"""Reads notebooks and scripts as people really save them."""

import importlib.util
import json
from dataclasses import dataclass, field
from typing import Any

from autograder.text import clip

MAX_FILE_BYTES = 200 << 20
MAX_SOURCE_CHARS = 10 << 20
MAX_CELLS = 5000
MAX_JSON_CONTAINERS = 5_000_000
HAND_IN_STARTS = "# Save the notebook, and then run this cell to hand it in."
HAND_IN_ENDS = "# End of the hand-in cell."


class Unreadable(Exception):
    """The message completes a sentence that starts with the file's name."""


@dataclass(frozen=True)
class Cell:
    number: int
    """Its position among all cells, from 1."""
    kind: str
    source: str
    metadata: dict[str, Any] = field(default_factory=dict)
    outputs: list[Any] = field(default_factory=list)
    attachments: dict[str, Any] = field(default_factory=dict)
    """Pictures that were pasted in: by name, and then by media type."""

    @property
    def tags(self) -> list[Any]:
        return _part(self.metadata, "tags", list)

    @property
    def is_skipped(self) -> bool:
        return bool({"otter_ignore", "skip-execution"} & set(map(str, self.tags)))

    @property
    def otter(self) -> dict[str, Any]:
        return _part(self.metadata, "otter", dict)


@dataclass(frozen=True)
class Notebook:
    cells: list[Cell]
    assignment_name: str = ""

    @property
    def code(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.kind == "code"]


def read_notebook(name: str, data: bytes) -> Notebook:
    if len(data) > MAX_FILE_BYTES:
        raise Unreadable(f"is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    if not data or data.isspace():
        raise Unreadable("is empty")
    notebook = _read_script(data) if name.lower().endswith(".py") else _read_json(data)
    if not any(cell.source.strip() for cell in notebook.cells):
        raise Unreadable("is an empty notebook")
    if sum(len(cell.source) for cell in notebook.code) > MAX_SOURCE_CHARS:
        raise Unreadable(f"holds more than the limit of {MAX_SOURCE_CHARS >> 20} MB of code")
    return notebook


def _read_script(data: bytes) -> Notebook:
    try:
        return Notebook([Cell(1, "code", importlib.util.decode_source(data))])
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise Unreadable("is not a Python script in UTF-8") from error


def _read_json(data: bytes) -> Notebook:
    if data.count(b"[") + data.count(b"{") > MAX_JSON_CONTAINERS:
        raise Unreadable(f"has more than the limit of {MAX_JSON_CONTAINERS:,} lists and objects")
    try:
        document = json.loads(data, strict=False)
    except RecursionError as error:
        raise Unreadable("is nested too deeply to be a notebook") from error
    except ValueError as error:
        raise Unreadable(_why_not_json(data, error)) from error

    # Not nbformat.read: it rejects harmless quirks, such as missing metadata, and is slow.
    if 0 < _part(document, "nbformat", int) < 4:
        document = _upgraded(document)
    if not (isinstance(document, dict) and "cells" in document):
        raise Unreadable("is JSON, but not a notebook")
    cells = _part(document, "cells", list)
    if len(cells) > MAX_CELLS:
        raise Unreadable(f"has more than the limit of {MAX_CELLS:,} cells")
    otter = _part(_part(document, "metadata", dict), "otter", dict)
    return Notebook(
        [_cell(number, cell) for number, cell in enumerate(cells, 1) if isinstance(cell, dict)],
        clip(_part(otter, "assignment_name", str), 100),
    )


def _upgraded(document: dict[str, Any]) -> Any:
    import nbformat  # Only here, since importing it can take over a second.

    for sheet in _part(document, "worksheets", list):
        for cell in filter(lambda cell: isinstance(cell, dict), _part(sheet, "cells", list)):
            cell.setdefault("outputs", [])  # A tool that strips outputs may drop the key.
    try:
        version = nbformat.versions[document["nbformat"]]
        return nbformat.convert(version.to_notebook_json({"metadata": {}} | document), 4)
    except Exception as error:  # It has no one class for what it cannot read.
        raise Unreadable(f"is in an old notebook format, and damaged ({error!r})") from error


def _why_not_json(data: bytes, error: ValueError) -> str:
    start = data[:100].lstrip(b"\xef\xbb\xbf \t\r\n")
    for mark, kind in ((b"%PDF", "a PDF"), (b"PK", "a zip archive"), (b"<", "a web page")):
        if start.startswith(mark):
            return f"is {kind}, not a notebook"
    if isinstance(error, UnicodeError):
        return "is not UTF-8 text, so it is not a notebook"
    return f"is cut off or damaged ({error})" if start.startswith(b"{") else "is not a notebook"


def _cell(number: int, raw: dict[str, Any]) -> Cell:
    source = _without_hand_in(multiline(raw.get("source")))
    return Cell(
        number,
        _part(raw, "cell_type", str),
        source.replace("\r\n", "\n").replace("\r", "\n"),
        _part(raw, "metadata", dict),
        _part(raw, "outputs", list),
        _part(raw, "attachments", dict),
    )


def _without_hand_in(source: str) -> str:
    """The server's code is no part of the work. Whatever was typed around it keeps its lines."""
    before, _, rest = source.partition(HAND_IN_STARTS)
    code, has_end, after = rest.partition(HAND_IN_ENDS)
    return before + "\n" * code.count("\n") + after if has_end else source


def multiline(value: object) -> str:
    """Notebooks hold text as a string or as a list of lines."""
    lines = value if isinstance(value, list) else [value]
    text = "".join([line for line in lines if isinstance(line, str)])
    return text if text.isascii() else text.encode(errors="replace").decode()


def _part[T](parent: object, key: str, kind: type[T]) -> T:
    value = parent.get(key) if isinstance(parent, dict) else None
    return value if isinstance(value, kind) else kind()
