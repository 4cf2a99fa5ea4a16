"""Reads nbgrader's gradebook.db, and never writes to it."""

import contextlib
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from autograder.errors import AutograderError
from autograder.formats.nbgrader.source import SourceNotebook
from autograder.model.records import RecordedMark, RecordedSubmission, Records

CellKey = tuple[str, str]
"""A notebook's file name, and a cell's id."""
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
"""SQLAlchemy stores a length of time as that long after this."""


class Database:
    def __init__(self, path: Path, assignment: str) -> None:
        self.path = path
        own = (row for row in self._rows("assignment") if row["name"] == assignment)
        self._own = next(own, {"id": None, "duedate": None})
        self._notebooks = {
            row["id"]: f"{row['name']}.ipynb"
            for row in self._rows("notebook", "assignment_id = ?", self._own["id"])
        }

    def _rows(self, table: str, condition: str = "1", *values: object) -> list[dict[str, Any]]:
        """Each version of nbgrader has other tables and columns, so rows are read whole."""
        try:
            with contextlib.closing(
                sqlite3.connect(f"{self.path.as_uri()}?mode=ro", uri=True)
            ) as db:
                db.row_factory = sqlite3.Row
                if not db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [table]).fetchone():
                    return []
                return [*map(dict, db.execute(f"SELECT * FROM {table} WHERE {condition}", values))]
        except sqlite3.Error as error:
            raise AutograderError(f"{self.path} cannot be read: {error}.") from None

    def released_cells(self) -> dict[CellKey, str]:
        """Return each cell as it was when the assignment was generated, hidden tests and all."""
        return {self._key(row): row["source"] or "" for row in self._of_notebooks("source_cell")}

    def released_points(self) -> dict[CellKey, float]:
        cells = self._cells()
        tables = ("grade_cell", "grade_cells", "task_cells")
        rows = (row for table in tables for row in self._rows(table))
        return {cells[row["id"]]: row["max_score"] for row in rows if row["id"] in cells}

    def _of_notebooks(self, table: str) -> Iterator[dict[str, Any]]:
        return (row for id in self._notebooks for row in self._rows(table, "notebook_id = ?", id))

    def _key(self, row: dict[str, Any]) -> CellKey:
        return self._notebooks[row["notebook_id"]], row["name"]

    def _cells(self) -> dict[str, CellKey]:
        tables = ("base_cell", "grade_cell", "solution_cell")
        return {row["id"]: self._key(row) for table in tables for row in self._of_notebooks(table)}

    def records(self, notebooks: tuple[SourceNotebook, ...]) -> Records:
        names = ("id", "first_name", "last_name", "email")
        students: Any = [tuple(row[name] or "" for name in names) for row in self._rows("student")]
        marks = self._marks(notebooks)
        submissions = [
            RecordedSubmission(
                row["student_id"],
                _time(row["timestamp"]),
                extension - _EPOCH if (extension := _time(row["extension"])) else None,
                tuple(marks[row["id"]].values()),
            )
            for row in self._rows("submitted_assignment", "assignment_id = ?", self._own["id"])
        ]
        return Records("nbgrader", tuple(students), _time(self._own["duedate"]), tuple(submissions))

    def _marks(self, notebooks: tuple[SourceNotebook, ...]) -> dict[str, dict[str, RecordedMark]]:
        """By submission and question."""
        cells, questions = self._cells(), _questions(notebooks)
        owners = {
            row["id"]: row["assignment_id"] for row in self._of_notebooks("submitted_notebook")
        }
        marks: dict[str, dict[str, RecordedMark]] = defaultdict(dict)

        def placed(table: str, condition: str) -> Iterator[tuple[dict[str, Any], Any, str]]:
            for row in self._rows(table, condition):
                key = cells.get(row["cell_id"])
                if row["notebook_id"] in owners and key in questions:
                    yield row, marks[owners[row["notebook_id"]]], questions[key]

        has_extra = any("extra_credit" in row for row in self._rows("grade", "1 LIMIT 1"))
        by_hand = "manual_score IS NOT NULL" + (" OR extra_credit" if has_extra else "")
        for row, own, id in placed("grade", by_hand):
            extra = row.get("extra_credit") or 0
            own[id] = RecordedMark(id, row["auto_score"], row["manual_score"], extra)
        for row, own, id in placed("comment", "manual_comment != ''"):
            mark = own.get(id, RecordedMark(id))
            own[id] = replace(mark, comment=f"{mark.comment}\n\n{row['manual_comment']}".strip())
        return marks


def _questions(notebooks: tuple[SourceNotebook, ...]) -> dict[CellKey, str]:
    """A comment on an answer belongs to the next cell that earns points, or else to the last."""
    found = {}
    for notebook in notebooks:
        question = next((cell.question for cell in reversed(notebook.cells) if cell.question), "")
        for cell in reversed(notebook.cells):
            question = found[notebook.name, cell.id] = cell.question or question
    return found


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text).replace(tzinfo=UTC) if text else None
