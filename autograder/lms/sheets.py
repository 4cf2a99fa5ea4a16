"""Each LMS's upload sheet. Only final scores are given to these functions."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from autograder.errors import AutograderError
from autograder.lms.roster import Person, Roster, squash
from autograder.reports.files import Cell
from autograder.scoring.standings import Standing
from autograder.text import listing

Table = list[list[Cell]]


@dataclass(frozen=True)
class Upload:
    assignment: str
    rows: list[tuple[Standing, Person | None]]
    """With a sheet, every row has its person."""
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


def _out_of(standing: Standing, maximum: str | None) -> float:
    """Rescale where the LMS's column has another maximum, so the share of the marks is kept."""
    assert standing.total is not None
    ungrouped = re.sub(r"(?<=\d),(?=\d{3}\b)", "", maximum or "")
    digits = re.search(r"\d+(?:[.,]\d+)?", ungrouped)
    if not (digits and standing.possible):
        return standing.total
    scale = float(digits[0].replace(",", "."))
    return standing.total * scale / standing.possible if scale else standing.total


def canvas(upload: Upload) -> Table:
    title = upload.grade_column(r"(.+) \(\d+\)")
    sheet = upload.roster.sheet if upload.roster else None
    maxima = (
        [row for row in sheet.rows if "pointspossible" in map(squash, row[:2])] if sheet else []
    )
    maximum = maxima[0][sheet.header.index(title)] if sheet and title and maxima else None
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    table: Table = [[*header, title or upload.column or upload.assignment]]
    table.append(["    Points Possible", "", "", "", "", maximum or upload.rows[0][0].possible])
    for standing, person in upload.rows:
        own = standing.sender.lms == "canvas" and standing.student == standing.sender.student
        if upload.has("section") and upload.has("id"):
            ids = [upload.cell(person, name) for name in ("id", "sisuserid", "sisloginid")]
        elif own and standing.sender.name != "anon":
            ids = [standing.student, "", ""]
        else:
            login = upload.cell(person, "sisloginid username login netid email")
            number = upload.cell(person, "sisuserid studentid id sid")
            ids = ["", number, login or ("" if number else standing.student)]
        name, section = person.name if person else standing.name, upload.cell(person, "section")
        table.append([name, *ids, section, _out_of(standing, maximum)])
    return table


def moodle(upload: Upload) -> Table:
    if upload.roster is None or not all(p and "identifier" in p.ids for _, p in upload.rows):
        raise _needs_sheet("Moodle", "grading worksheet")
    sheet = upload.roster.sheet
    grade = sheet.column(squash(upload.column or "grade"))
    if grade is None:
        raise AutograderError(f"Name the grade column with --column: {listing(sheet.header, 30)}.")
    table: Table = [list(sheet.header)]
    for standing, person in upload.rows:
        assert person
        row: list[Cell] = list(person.row)
        # The maximum follows the grade, whatever the language.
        row[grade] = _out_of(standing, next(iter(person.row[grade + 1 :]), None))
        table.append(row)
    return table


def blackboard(upload: Upload) -> Table:
    title = upload.grade_column(r"(.+?) *(?:\[.*\])? *\|\d+")
    if title is None or not upload.has("username"):
        raise _needs_sheet("Blackboard", "Grade Center download, with this assignment's column")
    maximum = "".join(re.findall(r"\[([^\]]*)\] *\|", title))
    rows: Table = [[upload.cell(p, "username"), _out_of(s, maximum)] for s, p in upload.rows]
    return [["Username", title], *rows]


def brightspace(upload: Upload) -> Table:
    keys = [name for name in ("OrgDefinedId", "Username") if upload.has(name.lower())]
    if not keys:
        raise _needs_sheet("Brightspace", "grade export, with Org Defined ID or Username")
    title = upload.grade_column(r"(.+) Points Grade.*")
    maximum = "".join(re.findall(r"MaxPoints:\S+", title or ""))
    item = title.partition(" Points Grade")[0] if title else upload.column or upload.assignment
    rows: Table = [
        [*(upload.cell(person, key.lower()) for key in keys), _out_of(standing, maximum), "#"]
        for standing, person in upload.rows
    ]
    return [[*keys, f"{item} Points Grade", "End-of-Line Indicator"], *rows]


def _needs_sheet(lms: str, sheet: str) -> AutograderError:
    return AutograderError(f"{lms} needs its own sheet filled in. Give --sheet its {sheet}.")


SHEETS: dict[str, Callable[[Upload], Table]] = {
    "canvas": canvas,
    "moodle": moodle,
    "blackboard": blackboard,
    "brightspace": brightspace,
}
