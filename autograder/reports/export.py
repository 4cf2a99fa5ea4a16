"""`autograder export`: the upload sheet, and a zip of the feedback that goes with it."""

import contextlib
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.errors import AutograderError
from autograder.folders import zip_files
from autograder.lms.roster import Person, Roster
from autograder.lms.sheets import SHEETS, Table, Upload
from autograder.lms.submission import Sender
from autograder.reports.files import file_names, replace_file, to_csv
from autograder.reports.pages import feedback_page
from autograder.scoring.snapshot import Snapshot
from autograder.scoring.standings import Standing
from autograder.store.gradebook import Gradebook

TARGETS = (*SHEETS, "otter")
_ONE_FOLDER_DEEP = re.compile(r"[^./\\:\x00][^/\\:\x00]*/?")


@dataclass(frozen=True)
class Export:
    grades: Path
    feedback: Path
    left_out: dict[str, str]


def export(
    results: Path, target: str, *, sheet: Path | None = None, column: str | None = None
) -> Export:
    with contextlib.closing(Gradebook(results)) as book:
        snapshot = Snapshot.of(book)
    roster = Roster(str(sheet), sheet.read_bytes()) if sheet else snapshot.roster
    if snapshot.roster is None:
        snapshot = replace(snapshot, roster=roster)
    left_out = {
        s.student: f"{s.status}. {s.remark}".strip() for s in snapshot.standings if s.needs_a_person
    }
    final = [standing for standing in snapshot.standings if standing.is_final]
    if roster and roster is not snapshot.roster:
        final = [replace(standing, person=_row_for(standing, roster)) for standing in final]
    if roster and target != "otter":
        uses = Counter(standing.person for standing in final)
        unmatched = [s.student for s in final if s.person is None or uses[s.person] > 1]
        left_out |= dict.fromkeys(unmatched, "no row of the sheet is plainly theirs.")
        final = [standing for standing in final if standing.student not in left_out]
    if target == "otter":
        table = _otter_table(snapshot)
    elif final:
        rows = [(standing, standing.person) for standing in final]
        table = SHEETS[target](Upload(snapshot.outline.name, rows, roster, column))
    else:
        example = next((f" For one, {student}: {why}" for student, why in left_out.items()), "")
        raise AutograderError(f"No score is final yet.{example}")

    folder = results / "export"
    folder.mkdir(exist_ok=True)
    grades = folder / ("final_grades.csv" if target == "otter" else f"{target}.csv")
    feedback = folder / f"{target}-feedback.zip"
    replace_file(grades, to_csv(table, quote_all=target == "blackboard"))
    replace_file(feedback, _feedback_zip(snapshot, final, target))
    return Export(grades, feedback, left_out)


def _row_for(standing: Standing, sheet: Roster) -> Person | None:
    """Find in the LMS's sheet someone whom another roster has already identified."""
    known_as = [standing.sender] if standing.student == standing.sender.student else []
    if person := standing.person:
        known_as.append(Sender(person.id, person.name, aliases=tuple(person.ids.values())))
    return next((found[0] for found in map(sheet.find, known_as) if len(found) == 1), None)


def _otter_table(snapshot: Snapshot) -> Table:
    """As Otter writes it, but with blanks where Otter would put a zero for work not graded."""
    worth = dict(sorted((question.id, question.points) for question in snapshot.outline.questions))
    possible = sum(worth.values())
    table: Table = [
        ["file", *worth, "total_points_earned", "percent_correct", "grading_status"],
        ["points-per-question", *worth.values(), possible, 1, "--"],
    ]
    for standing in snapshot.standings:
        if not standing.is_final:
            table.append([standing.student, *[None] * (len(worth) + 2), standing.status.value])
            continue
        total = standing.total or 0
        if standing.points_so_far is not None and standing.rescaled:
            total = standing.points_so_far * (1 - standing.late_percent / 100)
        scores = [standing.scores[id] for id in worth]
        table.append([standing.student, *scores, total, total / (possible or 1), "Completed"])
    return table


def _feedback_zip(snapshot: Snapshot, final: list[Standing], target: str) -> bytes:
    stems = file_names(list(snapshot.by_student))
    sharing = defaultdict(list)
    for standing in sorted(final, key=lambda s: s.student != s.sender.student):
        sharing[standing.sender].append(standing)
    pages: dict[str, Standing] = {}
    for sender, members in sharing.items():
        first = members[0]
        # The LMS shows a group's page to all of it, and an override is one member's business.
        alike = all((s.total, s.comments) == (first.total, first.comments) for s in members)
        if alike and sender.lms == target and _ONE_FOLDER_DEEP.fullmatch(sender.return_path):
            pages[f"{sender.return_path}feedback.html"] = first
        else:
            pages |= {f"{stems[standing.student]}.html": standing for standing in members}
    return zip_files((name, feedback_page(snapshot.outline, s)) for name, s in pages.items())
