"""Brings the files in the results folder up to date with the gradebook."""

from msgspec import json

from autograder.reports.files import Cell, file_names, replace_file, to_csv
from autograder.reports.pages import feedback_page, report_page
from autograder.scoring.snapshot import Snapshot
from autograder.similarity import Pair, similar_pairs
from autograder.store.gradebook import Gradebook


def scores_csv(snapshot: Snapshot) -> bytes:
    ids = [question.id for question in snapshot.outline.questions]
    extras = ["name", "points_so_far", "late_percent", "remark"]
    rows: list[list[Cell]] = [["student", *ids, "total", "possible", "status", *extras]]
    rows += [
        [
            *(s.student, *s.scores.values(), s.total, s.possible, s.status.value),
            *(s.name, s.points_so_far, s.late_percent or None, s.remark),
        ]
        for s in snapshot.standings
    ]
    return to_csv(rows)


def publish_scores(book: Gradebook, now: Snapshot, before: Snapshot | None = None) -> None:
    """Write scores.csv and the feedback pages. `before` is what the files are known to show."""
    replace_file(book.folder / "scores.csv", scores_csv(now))
    folder = book.folder / "feedback"
    folder.mkdir(exist_ok=True)
    names = file_names(list(now.by_student))
    for standing in now.standings:
        if before is None or before.by_student.get(standing.student) != standing:
            page = feedback_page(now.outline, standing)
            replace_file(folder / f"{names[standing.student]}.html", page)
    if before is None or before.by_student.keys() != now.by_student.keys():
        written = set(json.decode(book.fact("pages") or "[]"))
        for stem in written - set(names.values()):  # Those of students who left the roster.
            (folder / f"{stem}.html").unlink(missing_ok=True)
        book.set_fact("pages", json.encode(list(names.values())))


def _similar(book: Gradebook) -> list[Pair]:
    shingles, seen = book.shingles(), set()
    for sender in book.senders():
        # Gradescope lists a group's one submission under each member, at the same instant.
        work = sender.time, shingles.get(sender.student)
        if sender.lms == "gradescope" and work in seen:
            shingles.pop(sender.student, None)
        seen.add(work)
    return similar_pairs(shingles)


def current_report(book: Gradebook, snapshot: Snapshot) -> bytes:
    return report_page(book, snapshot, json.decode(book.fact("pairs") or "[]", type=list[Pair]))


def publish(book: Gradebook, *, compare: bool = False) -> Snapshot:
    # Under the write lock, so that a run and a marker cannot replace newer files with older ones.
    with book.transaction():
        if compare:
            book.set_fact("pairs", json.encode(_similar(book)))
        snapshot = Snapshot.of(book)
        publish_scores(book, snapshot)
        replace_file(book.folder / "report.html", current_report(book, snapshot))
    return snapshot
