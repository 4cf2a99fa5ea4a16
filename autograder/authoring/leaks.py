"""Finds what would give an answer away if the handout were published."""

import fnmatch
import re
from collections.abc import Iterator

from autograder.formats.master import SOLUTION, SOLUTION_MARK, Master, python_statements
from autograder.model.notebook import Cell, read_notebook

_STAFF_FILES = ("test_*.py", "answers*.py", "conftest.py", "assignment.toml")
_LOOSE_MARK = re.compile(r"#\s*(begin\s*|end\s*)?solution\b", re.I)
_HIDDEN_TEST = re.compile(
    r"\A\s*#+\s*hidden\b|^\s*hidden:\s*true|#\s*begin hidden tests", re.I | re.M
)
_MIN_TELLING_LENGTH = 40


def find_leaks(master: Master, handout: dict[str, bytes]) -> list[str]:
    return [*_in_master(master), *_in_handout(master, handout)]


def _in_master(master: Master) -> Iterator[str]:
    strips_everywhere = master.config.get("strip_solutions_from_all_cells")
    for item in master.cells:
        cell = item.cell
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


def _in_handout(master: Master, handout: dict[str, bytes]) -> Iterator[str]:
    solutions = {
        "".join(block.split()): cell
        for cell in master.select("code", "solution")
        for block in SOLUTION.findall(cell.source)
    } | {"".join(cell.source.split()): cell for cell in master.select("markdown", "solution")}
    for name, data in handout.items():
        base = name.rpartition("/")[2]
        is_staff = any(fnmatch.fnmatch(base, pattern) for pattern in _STAFF_FILES)
        if is_staff and (master.path.parent / name).exists():
            yield f"{master.path}: `files` would publish {name}, which is for staff."
        text = data.decode(errors="replace")
        if name.endswith(".ipynb"):
            cells = read_notebook(name, data).cells
            text = "\n".join(cell.source for cell in cells)
            if any(cell.outputs for cell in cells):
                yield f"{master.path}: {name} would be published with saved output."
        squeezed = "".join(text.split())
        for solution, cell in solutions.items():
            if len(solution) >= _MIN_TELLING_LENGTH and solution in squeezed:
                yield f"{master.where(cell)}: This solution also appears in the handout's {name}."
