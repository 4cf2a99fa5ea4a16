"""Brings the files in the results folder up to date with the gradebook."""

from msgspec import json

from autograder.lms.registry import lms_of
from autograder.reports.files import Cell, file_names, replace_file, to_csv
from autograder.reports.pages import feedback_page, report_page
from autograder.scoring.snapshot import Snapshot
from autograder.scoring.standing import Standing
from autograder.similarity import Pair, similar_pairs
from autograder.store.gradebook import Gradebook


def scores_csv(snapshot: Snapshot) -> bytes:
    ids = [question.id for question in snapshot.outline.questions]
    extras = [_unlike(ids, name) for name in ("name", "points_so_far", "late_percent", "remark")]
    header = to_csv([["student", *ids, "total", "possible", "status", *extras]])
    return header + b"".join(standing.kept(_csv_line) for standing in snapshot.standings)


def _csv_line(s: Standing) -> bytes:
    cells: list[Cell] = [s.student, *s.scores.values(), s.total, s.possible, s.status.value]
    return to_csv([[*cells, s.name, s.points_so_far, s.late_percent or None, s.remark]])


def _unlike(question_ids: list[str], column: str) -> str:
    return _unlike(question_ids, f"student_{column}") if column in question_ids else column


def publish_scores(book: Gradebook, now: Snapshot, before: Snapshot | None = None) -> None:
    """Write scores.csv and the feedback pages. `before` is what the files are known to show."""
    replace_file(book.folder / "scores.csv", scores_csv(now))
    folder = book.folder / "feedback"
    folder.mkdir(exist_ok=True)
    names, earlier = file_names(tuple(now.by_student)), before.by_student if before else {}
    for standing in now.standings:
        was = earlier.get(standing.student)
        if was is not standing and was != standing:
            page = feedback_page(book, now.outline, standing)
            replace_file(folder / f"{names[standing.student]}.html", page)
    if before is None or before.by_student.keys() != now.by_student.keys():
        written = set(json.decode(book.fact("pages") or "[]"))
        for stem in written - set(names.values()):  # Those of students who left the roster.
            (folder / f"{stem}.html").unlink(missing_ok=True)
        book.set_fact("pages", json.encode(list(names.values())))


def compare_code(book: Gradebook, snapshot: Snapshot) -> None:
    stored, shingles, seen = book.shingles(), {}, set()
    for attempt, standing in snapshot.by_attempt.items():
        work = standing.sender.time, stored[attempt]
        if not (work in seen and lms_of(standing.sender).repeats_group_work):
            shingles[standing.student] = stored[attempt]
        seen.add(work)
    book.set_fact("pairs", json.encode(similar_pairs(dict(sorted(shingles.items())))))


def current_report(book: Gradebook, snapshot: Snapshot) -> bytes:
    pairs = json.decode(book.fact("pairs") or "[]", type=list[Pair])
    counting = {standing.student for standing in snapshot.by_attempt.values()}
    listed = [pair for pair in pairs if pair.first in counting and pair.second in counting]
    return report_page(book, snapshot, listed)


def publish(book: Gradebook, *, compare: bool = False) -> Snapshot:
    # Under the write lock, so that a run and a marker cannot replace newer files with older ones.
    with book.transaction():
        snapshot = Snapshot.of(book)
        if compare:
            compare_code(book, snapshot)
        publish_scores(book, snapshot)
        replace_file(book.folder / "report.html", current_report(book, snapshot))
    return snapshot
