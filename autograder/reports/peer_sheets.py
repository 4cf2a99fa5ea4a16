"""The sheets that Otter and nbgrader write, for whatever a course has built on those."""

from datetime import UTC, datetime

from autograder.lms.upload import Table
from autograder.model.results import Status
from autograder.scoring.snapshot import Snapshot
from autograder.scoring.standing import Standing

PEERS_FILES = {"nbgrader": "grades.csv", "otter": "final_grades.csv"}
_NBGRADER_COLUMNS = (
    "assignment duedate timestamp student_id last_name first_name email raw_score "
    "late_submission_penalty score max_score"
)


def otter_table(snapshot: Snapshot) -> Table:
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


def nbgrader_table(snapshot: Snapshot) -> Table:
    """As nbgrader writes it, with 0 for missing work, but blanks for a score that is not final."""
    outline, late = snapshot.outline, snapshot.outline.settings.late

    def in_utc(time: datetime | None) -> str:
        time = late.in_zone(time) if time and late else time
        return (
            str((time.astimezone(UTC) if time.tzinfo else time).replace(tzinfo=None))
            if time
            else ""
        )

    def cell(standing: Standing, names: str) -> str:
        position = snapshot.roster.sheet.column(names) if snapshot.roster else None
        return standing.person.row[position] if standing.person and position is not None else ""

    table: Table = [[*_NBGRADER_COLUMNS.split()]]
    for standing in (s for s in snapshot.standings if s.status is not Status.SET_ASIDE):
        times = in_utc(late.due if late else None), in_utc(standing.sender.time)
        person = (cell(standing, names) for names in ("lastname surname", "firstname", "email"))
        scores = _nbgrader_scores(standing)
        table.append([outline.name, *times, standing.student, *person, *scores, standing.possible])
    return table


def _nbgrader_scores(standing: Standing) -> list[float | None]:
    if standing.status is Status.MISSING:
        return [0, 0, 0]
    if not standing.is_final or standing.total is None:
        return [None] * 3
    raw = (standing.points_so_far or 0) if standing.late_percent else standing.total
    return [raw, raw - standing.total, standing.total]
