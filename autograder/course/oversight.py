"""Looks over a whole class while the server is quiet, for what no single attempt can show."""

from collections import Counter
from collections.abc import Iterator

from autograder.course.offering import Offering
from autograder.reports.files import replace_file
from autograder.reports.publish import compare_code, scores_csv
from autograder.scoring.regrades import all_requests
from autograder.scoring.snapshot import Snapshot


def look_over(offering: Offering, *, compare: bool) -> None:
    """With `compare`, it looks for copies too, which takes longer."""
    book, snapshot = offering.ledger.book, offering.ledger.snapshot
    offering.statuses = Counter(row.status for row in snapshot.standings)
    offering.open_requests = sum(request.is_open for request in all_requests(snapshot))
    offering.held = {row.attempt.id for row in snapshot.standings if row.held_by}
    offering.disagreements = list(_disagreements(offering, snapshot))
    sheet = scores_csv(snapshot)
    with book.transaction():  # So that it cannot replace a newer sheet of a command's.
        if offering.ledger.snapshot is snapshot:
            replace_file(book.folder / "scores.csv", sheet)
    if compare:
        compare_code(book, snapshot)


def _disagreements(offering: Offering, snapshot: Snapshot) -> Iterator[tuple[str, list[str]]]:
    book = offering.ledger.book
    checks = book.fact("fingerprint")
    for id, practice in book.practice.of(snapshot.by_attempt).items():
        standing = snapshot.by_attempt[id]
        differing = [
            graded.id
            for graded in standing.result.questions
            if graded.score is not None
            and abs(practice.scores.get(graded.id, graded.score) - graded.score) > 1e-9
        ]
        if differing and practice.fingerprint == checks:
            yield standing.student, differing
