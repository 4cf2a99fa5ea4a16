"""Finds what would give an answer away if the handout were published."""

import fnmatch
import io
import re
import tarfile
import zipfile
from collections.abc import Iterator

from autograder.formats.markers import SOLUTION, SOLUTION_MARK
from autograder.formats.master import Master, python_statements
from autograder.model.notebook import Cell, Unreadable, read_notebook

_STAFF_FILES = ("test_*.py", "answers*.py", "conftest.py", "assignment.toml")
_LOOSE_MARK = re.compile(r"#\s*(begin\s*|end\s*)?solution\b", re.I)
_HIDDEN_TEST = re.compile(
    r"\A\s*#+\s*hidden\b|^\s*hidden:\s*true|#\s*begin hidden tests", re.I | re.M
)
_MARK_IN_A_FILE = re.compile(
    r"#[ \t]*begin[ \t]*solution|[^\s#] *# ?solution[ \t]*\r?$", re.I | re.M
)
_MARK_IN_TEXT = re.compile(
    r"<!--\s*(begin\s+|end\s+)?solution\s*-->|^[ \t]*# BEGIN SOLUTION|\S +# ?SOLUTION[ \t]*$",
    re.I | re.M,
)
_HOW_TO_MARK = (
    "Code needs a `python` block, and `<!-- solution -->` a line of its own, with no indent."
)
_MIN_TELLING_LENGTH = 40
_DEEPEST_ARCHIVE = 3
_ENCRYPTED = 1


def find_leaks(master: Master, modules: dict[str, str], handout: dict[str, bytes]) -> list[str]:
    return [*_in_master(master), *_in_handout(master, modules, handout)]


def _in_master(master: Master) -> Iterator[str]:
    strips_everywhere = master.config.get("strip_solutions_from_all_cells")
    for item in master.cells:
        cell = item.cell
        is_published_text = cell.kind != "code" and item.block != "solution"
        if is_published_text and (found := _MARK_IN_TEXT.search(cell.source)):
            where = master.where(cell, cell.source.count("\n", 0, found.end()) + 1)
            yield f"{where}: This solution would be published. {_HOW_TO_MARK}"
        if cell.kind == "code" and item.block == "solution" and _is_unmarked(cell):
            yield f"{master.where(cell)}: This answer cell has no `# SOLUTION` markers."
        elif item.block not in ("solution", "tests"):
            if not strips_everywhere and (mark := _find(SOLUTION_MARK, cell)):
                yield f"{master.where(cell, mark)}: This solution is outside a solution block."
            if mark := _find(_HIDDEN_TEST, cell):
                yield f"{master.where(cell, mark)}: This hidden test is outside a tests block."
        if cell.kind == "code" and item.block == "solution":
            for number, line in enumerate(cell.source.split("\n"), 1):
                misspelt = _LOOSE_MARK.search(line) and not re.search(r"# ?(\w+ )?SOLUTION", line)
                if misspelt and re.search(r"solution\W*$", line, re.I):
                    yield f"{master.where(cell, number)}: Otter needs this marker in capitals."


def _is_unmarked(cell: Cell) -> bool:
    return bool(python_statements(cell.source)) and not SOLUTION_MARK.search(cell.source)


def _find(pattern: re.Pattern[str], cell: Cell) -> int:
    found = pattern.search(cell.source) if cell.kind == "code" else None
    return cell.source.count("\n", 0, found.start()) + 1 if found else 0


def _in_handout(
    master: Master, modules: dict[str, str], handout: dict[str, bytes]
) -> Iterator[str]:
    code = {master.where(cell): cell.source for cell in master.select("code", "solution")}
    code |= {str(master.path.parent / name): source for name, source in modules.items()}
    solutions = {
        "".join(block.split()): where
        for where, source in code.items()
        for block in SOLUTION.findall(source)
    } | {"".join(c.source.split()): master.where(c) for c in master.select("markdown", "solution")}
    for name, data in (file for pair in handout.items() for file in _opened(*pair)):
        base, listed = name.rpartition("/")[2], master.where_set(name.partition("/")[0])
        is_staff = any(fnmatch.fnmatch(base, pattern) for pattern in _STAFF_FILES)
        is_staff |= base == master.path.name and not base.endswith(".ipynb")
        if is_staff and (master.path.parent / (name if name in handout else base)).exists():
            yield f"{listed}: `files` would publish {name}, which is for staff."
        text = data.decode(errors="replace")
        if name.endswith(".ipynb"):
            cells = _cells_of(data)
            text = "\n".join(cell.source for cell in cells) or text
            if any(cell.outputs for cell in cells):
                yield f"{listed}: {name} would be published with saved output."
        if name != f"{master.path.stem}.ipynb" and (mark := _MARK_IN_A_FILE.search(text)):
            line = text.count("\n", 0, mark.end()) + 1
            yield f"{listed}: {name} would be published with the solution on its line {line}."
        squeezed = "".join(text.split())
        for solution, where in solutions.items():
            if len(solution) >= _MIN_TELLING_LENGTH and solution in squeezed:
                yield f"{where}: This solution also appears in the handout's {name}."


def _cells_of(data: bytes) -> list[Cell]:
    try:
        return read_notebook(".ipynb", data).cells
    except Unreadable:
        return []


def _opened(name: str, data: bytes, depth: int = 0) -> Iterator[tuple[str, bytes]]:
    """Yield a file and, if it is an archive, all that it holds."""
    yield name, data
    for inner, content in _members(data) if depth < _DEEPEST_ARCHIVE else ():
        yield from _opened(f"{name}/{inner}", content, depth + 1)


def _members(data: bytes) -> Iterator[tuple[str, bytes]]:
    if zipfile.is_zipfile(io.BytesIO(data)):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            readable = (entry for entry in archive.infolist() if not entry.flag_bits & _ENCRYPTED)
            yield from ((entry.filename, archive.read(entry)) for entry in readable)
    elif tarfile.is_tarfile(io.BytesIO(data)):
        with tarfile.open(fileobj=io.BytesIO(data)) as tar:
            files = ((entry.name, tar.extractfile(entry)) for entry in tar if entry.isfile())
            yield from ((name, file.read()) for name, file in files if file)
