"""What an LMS's upload sheet is made from. Only final scores are in it."""

import re
from dataclasses import dataclass

from autograder.errors import AutograderError
from autograder.lms.roster import Roster
from autograder.model.attempt import Sender
from autograder.model.person import Person, squash
from autograder.text import listing

Table = list[list[str | float | None]]


@dataclass(frozen=True)
class Row:
    student: str
    name: str
    sender: Sender | None
    """None if someone else handed the work in."""
    person: Person | None
    """With a sheet, every row has one."""
    total: float
    possible: float

    def out_of(self, maximum: str | None) -> float:
        """Rescale where the LMS's column has another maximum, to keep the share of the marks."""
        ungrouped = re.sub(r"(?<=\d),(?=\d{3}\b)", "", maximum or "")
        digits = re.search(r"\d+(?:[.,]\d+)?", ungrouped)
        scale = float(digits[0].replace(",", ".")) if digits else 0
        return self.total * scale / self.possible if scale and self.possible else self.total


@dataclass(frozen=True)
class Upload:
    assignment: str
    rows: list[Row]
    roster: Roster | None
    column: str | None

    def cell(self, person: Person | None, names: str) -> str:
        position = self.roster.sheet.column(names) if self.roster else None
        return person.row[position] if person and position is not None else ""

    def has(self, names: str) -> bool:
        return self.roster is not None and self.roster.sheet.column(names) is not None

    def grade_column(self, pattern: str) -> str | None:
        """Choose among the sheet's grade columns. The pattern's group is a column's title."""
        header = self.roster.sheet.header if self.roster else []
        titles = {h: squash(found[1]) for h in header if (found := re.fullmatch(pattern, h))}
        wanted = squash(self.column or self.assignment)
        chosen = [h for h, title in titles.items() if wanted in (title, squash(h))]
        if len(chosen) == 1 or not titles:
            return next(iter(chosen), None)
        raise AutograderError(
            f"No single column is called {self.column or self.assignment}. "
            f"Name one with --column: {listing(titles, 30)}."
        )


def needs_sheet(lms: str, sheet: str) -> AutograderError:
    return AutograderError(f"{lms} needs its own sheet filled in. Give --sheet its {sheet}.")
