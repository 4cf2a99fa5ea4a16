"""Makes an assignment's current checks those of its gradebook, if that is its gradebook."""

from msgspec import json

from autograder.errors import AutograderError
from autograder.model.assignment import Assignment
from autograder.scoring.rubrics import with_item_ids
from autograder.store.gradebook import Gradebook

_FEW_TESTS = 2
"""So few may all be mended at once."""


def results_name(assignment: Assignment) -> str:
    return assignment.outline.name.replace("/", "-")


def take_over(book: Gradebook, assignment: Assignment, fingerprint: str) -> list[str]:
    """Return which rubric items were taken to be reworded."""
    outline, reworded = with_item_ids(assignment.outline, book.outline)
    with book.transaction():
        book.use_checks(outline, fingerprint)
        book.set_fact("identity", json.encode([str(assignment.path.parent), assignment.identity]))
    return reworded


def require_same_assignment(book: Gradebook, assignment: Assignment) -> None:
    stored, outline = book.outline, assignment.outline
    if stored is None or stored.name == outline.name:
        return
    # A bundle with no name is the same one if questions were only added or only removed.
    old, new = ({question.id for question in o.questions} for o in (stored, outline))
    unnamed = all(o.name.startswith("otter-") for o in (stored, outline))
    if not (unnamed and (old <= new or new <= old)):
        raise AutograderError(
            f"{book.folder} holds the results of {stored.name}. Choose another folder with --out."
        )


def require_same_tests(book: Gradebook, assignment: Assignment) -> None:
    """Two labs with no names may both have q1 and q2. One must not regrade the other's class."""
    folder, ids = json.decode(book.fact("identity") or '["", []]')
    shared = len(set(ids) & set(assignment.identity))
    is_elsewhere = folder != str(assignment.path.parent)
    if ids and assignment.identity and not shared and (is_elsewhere or len(ids) > _FEW_TESTS):
        raise AutograderError(
            f"{book.folder} holds the results of a bundle with other tests. Choose another folder "
            "with --out or, if these replace them, pass --regrade."
        )
