"""Writes output files safely: whole or not at all, under names that no student can steer."""

import csv
import functools
import hashlib
import io
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from autograder.text import points

Cell = str | float | None
_SAFE_NAME = re.compile(
    r"(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))\w[\w .,'@+()-]{0,59}(?<![. ])", re.I
)
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def replace_file(path: Path, data: bytes) -> None:
    if path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data:
        return
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.write_bytes(data)
        os.replace(draft, path)
    except OSError:
        draft.unlink(missing_ok=True)
        raise


@functools.lru_cache(2)
def file_names(students: tuple[str, ...]) -> dict[str, str]:
    """Give each student a file stem that is distinct even where letter case is ignored."""
    alike = Counter(student.casefold() for student in students)

    def stem(student: str) -> str:
        if _SAFE_NAME.fullmatch(student) and alike[student.casefold()] == 1:
            return student
        readable = re.sub(r"\W+", "_", student)[:40]
        return f"{readable}~{hashlib.sha256(student.encode()).hexdigest()[:10]}"

    return {student: stem(student) for student in students}


def to_csv(rows: Iterable[Sequence[Cell]], *, quote_all: bool = False) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    writer.writerows([_as_text(cell) for cell in row] for row in rows)
    return text.getvalue().encode()


def _as_text(cell: Cell) -> str:
    if not isinstance(cell, str):
        return points(cell)
    return f"'{cell}" if _FORMULA.match(cell) and cell.strip("-") else cell
