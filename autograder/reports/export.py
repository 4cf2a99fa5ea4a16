"""`autograder export`: the upload sheet, and a zip of the feedback that goes with it."""

import contextlib
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.errors import AutograderError
from autograder.folders import zip_files
from autograder.lms import registry
from autograder.lms.roster import Roster
from autograder.lms.text_files import decode
from autograder.lms.upload import Row, Upload
from autograder.model.attempt import Sender
from autograder.model.person import Person
from autograder.reports.files import file_names, replace_file, to_csv
from autograder.reports.pages import feedback_page
from autograder.reports.peer_sheets import PEERS_FILES, nbgrader_table, otter_table
from autograder.scoring.snapshot import Snapshot
from autograder.scoring.standing import Standing
from autograder.store.gradebook import Gradebook

TARGETS = (
    *sorted(name for name, lms in registry.BY_NAME.items() if lms.upload_sheet),
    "nbgrader",
    "otter",
)
_ONE_FOLDER_DEEP = re.compile(r"[^./\\:\x00][^/\\:\x00]*/?")


@dataclass(frozen=True)
class Export:
    grades: Path
    feedback: Path
    left_out: dict[str, str]


def export(
    results: Path,
    target: str,
    *,
    sheet: Path | None = None,
    column: str | None = None,
    encoding: str | None = None,
) -> Export:
    given = Roster(str(sheet), decode(str(sheet), sheet.read_bytes(), encoding)) if sheet else None
    with contextlib.closing(Gradebook(results)) as book:
        return _export(book, target, given, column)


def _export(book: Gradebook, target: str, given: Roster | None, column: str | None) -> Export:
    snapshot = Snapshot.of(book)
    if given and snapshot.roster is None:
        snapshot = snapshot.with_roster(given, book)
    roster, lms = given or snapshot.roster, registry.BY_NAME.get(target)
    left_out = {
        s.student: f"{s.status}. {s.remark}".strip() for s in snapshot.standings if s.needs_a_person
    }
    final = [standing for standing in snapshot.standings if standing.is_final]
    if roster and roster is not snapshot.roster:
        final = [replace(standing, person=_row_for(standing, roster)) for standing in final]
    if roster and lms:
        uses = Counter(standing.person for standing in final)
        unmatched = [s.student for s in final if s.person is None or uses[s.person] > 1]
        left_out |= dict.fromkeys(unmatched, "no row of the sheet is plainly theirs.")
        final = [standing for standing in final if standing.student not in left_out]
    if not (lms and lms.upload_sheet):
        table = (nbgrader_table if target == "nbgrader" else otter_table)(snapshot)
    elif final:
        rows = [_upload_row(standing) for standing in final]
        table = lms.upload_sheet(Upload(snapshot.outline.name, rows, roster, column))
    else:
        example = next((f" For one, {student}: {why}" for student, why in left_out.items()), "")
        raise AutograderError(f"No score is final yet.{example}")

    folder = book.folder / "export"
    folder.mkdir(exist_ok=True)
    grades = folder / PEERS_FILES.get(target, f"{target}.csv")
    feedback = folder / f"{target}-feedback.zip"
    replace_file(grades, to_csv(table, quote_all=bool(lms and lms.quotes_every_cell)))
    replace_file(feedback, _feedback_zip(book, snapshot, final, target))
    return Export(grades, feedback, left_out)


def _upload_row(standing: Standing) -> Row:
    assert standing.total is not None
    sender = None if standing.is_shared else standing.sender
    return Row(
        standing.student, standing.name, sender, standing.person, standing.total, standing.possible
    )


def _row_for(standing: Standing, sheet: Roster) -> Person | None:
    """Find in the LMS's sheet someone whom another roster has already identified."""
    known_as = [] if standing.is_shared else [standing.sender]
    if person := standing.person:
        known_as.append(Sender(person.id, person.name, aliases=tuple(person.ids.values())))
    matches = (registry.find_in(sheet, sender) for sender in known_as)
    return next((found[0] for found in matches if len(found) == 1), None)


def _feedback_zip(book: Gradebook, snapshot: Snapshot, final: list[Standing], target: str) -> bytes:
    stems = file_names(tuple(snapshot.by_student))
    sharing = defaultdict(list)
    for standing in sorted(final, key=lambda s: s.is_shared):
        sharing[standing.attempt.id].append(standing)
    pages: dict[str, Standing] = {}
    for members in sharing.values():
        first, sender = members[0], members[0].sender
        # The LMS shows a group's page to all of it, and an override is one member's business.
        alike = all((s.total, s.comments) == (first.total, first.comments) for s in members)
        if alike and sender.lms == target and _ONE_FOLDER_DEEP.fullmatch(sender.return_path):
            pages[f"{sender.return_path}feedback.html"] = first
        else:
            pages |= {f"{stems[standing.student]}.html": standing for standing in members}
    outline = snapshot.outline
    return zip_files((name, feedback_page(book, outline, s)) for name, s in pages.items())
