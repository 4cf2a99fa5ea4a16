"""`autograder export`: the upload sheet, and a zip of the feedback that goes with it."""

import contextlib
import io
import re
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.errors import AutograderError
from autograder.exports.sheets import SHEETS, Table, Upload
from autograder.gradebook.snapshot import Snapshot
from autograder.gradebook.standings import Standing
from autograder.gradebook.store import Gradebook
from autograder.intake.roster import Roster
from autograder.reports.files import file_names, replace_file, to_csv
from autograder.reports.pages import feedback_page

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
    if sheet:
        snapshot = replace(snapshot, roster=Roster(str(sheet), sheet.read_bytes()))
    left_out = {
        s.student: f"{s.status}. {s.remark}".strip() for s in snapshot.standings if not s.is_final
    }
    if snapshot.roster and target != "otter":
        unmatched = (s for s in snapshot.standings if s.is_final and s.person is None)
        left_out |= {standing.student: "not in the sheet." for standing in unmatched}
    final = [standing for standing in snapshot.standings if standing.student not in left_out]
    if target == "otter":
        table = _otter_table(snapshot)
    elif final:
        rows = [(standing, standing.person) for standing in final]
        table = SHEETS[target](Upload(snapshot.outline.name, rows, snapshot.roster, column))
    else:
        student, reason = next(iter(left_out.items()))
        raise AutograderError(f"No score is final yet. For one, {student}: {reason}")

    folder = results / "export"
    folder.mkdir(exist_ok=True)
    grades = folder / ("final_grades.csv" if target == "otter" else f"{target}.csv")
    feedback = folder / f"{target}-feedback.zip"
    replace_file(grades, to_csv(table, quote_all=target == "blackboard"))
    replace_file(feedback, _feedback_zip(snapshot, final, target))
    return Export(grades, feedback, left_out)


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
    pages: dict[str, Standing] = {}
    for standing in final:
        sender = standing.sender
        returnable = sender.lms == target and _ONE_FOLDER_DEEP.fullmatch(sender.return_path)
        name = f"{sender.return_path}feedback" if returnable else stems[standing.student]
        pages.setdefault(f"{name}.html", standing)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, standing in pages.items():
            archive.writestr(name, feedback_page(snapshot.outline, standing))
    return data.getvalue()
