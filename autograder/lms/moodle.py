"""Moodle: its download and its grading worksheet."""

import re

from autograder.errors import AutograderError
from autograder.lms.layout import Claim, Items, inside
from autograder.lms.lms import Lms
from autograder.lms.roster import Roster
from autograder.lms.upload import Table, Upload, needs_sheet
from autograder.model.attempt import Sender
from autograder.model.person import Person, squash
from autograder.text import listing

_NAMING = re.compile(
    r"(?P<prefix>(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_)[a-z]+(?:_(?P<file>.*))?"
)


def claims_in(items: Items) -> dict[str, Claim]:
    claims = {}
    for item, files in items.items():
        if found := _NAMING.fullmatch(item):
            folder = f"{found['prefix']}file{'_' if item.endswith('_') else ''}/"
            sender = Sender(
                found["id"] or found["name"], found["name"], "moodle", return_path=folder
            )
            claims[item] = Claim([sender], inside(files, found["file"]))
    return claims


def find(roster: Roster, sender: Sender) -> list[Person]:
    by_name = roster.named_as(sender)
    if not roster.has("identifier"):
        return by_name
    # A team's number can equal a stranger's, so the name has to fit as well.
    word, found = squash(sender.name), roster.with_id_in("identifier", sender.student)
    return [p for p in found if p in by_name or squash(p.row[0]).startswith(word)]


def upload_sheet(upload: Upload) -> Table:
    if upload.roster is None or not all(
        r.person and "identifier" in r.person.ids for r in upload.rows
    ):
        raise needs_sheet("Moodle", "grading worksheet")
    sheet = upload.roster.sheet
    grade = sheet.column(squash(upload.column or "grade"))
    if grade is None:
        raise AutograderError(f"Name the grade column with --column: {listing(sheet.header, 30)}.")
    table: Table = [list(sheet.header)]
    for row in upload.rows:
        assert row.person
        cells: list[str | float | None] = list(row.person.row)
        # The maximum follows the grade, whatever the language.
        cells[grade] = row.out_of(next(iter(row.person.row[grade + 1 :]), None))
        table.append(cells)
    return table


LMS = Lms("moodle", claims_in, find, upload_sheet, nameless="Participant")
