"""Describes an exception by the student's own cell and line."""

import os
import re
import traceback

from autograder.execution.child import imports
from autograder.execution.protocol.messages import Raised

_CELL_FILE = re.compile(r"<cell (\d+)(?:, from line (\d+))?>")
_MAX_TEXT = 2000


def cell_file(number: int, first_line: int) -> str:
    """Name a cell's code. IPython drops blank lines and a cell magic from the top of it."""
    return f"<cell {number}>" if first_line == 1 else f"<cell {number}, from line {first_line}>"


def place(file: str, line: int | None) -> tuple[int, int] | None:
    cell = _CELL_FILE.fullmatch(file)
    return (int(cell[1]), int(cell[2] or 1) - 1 + (line or 1)) if cell else None


def describe(error: BaseException) -> Raised:
    try:
        text = str(error)[:_MAX_TEXT]
    except Exception:
        text = ""
    raised = Raised([kind.__name__ for kind in type(error).__mro__], text)
    for frame, line in traceback.walk_tb(error.__traceback__):
        if found := place(frame.f_code.co_filename, line):
            raised.file, (raised.cell, raised.line) = "", found
        elif imports.is_own_file(file := frame.f_code.co_filename):
            raised.file, raised.line = os.path.relpath(file, imports.notebook_folder), line
    return raised
