"""Takes in what another tool has recorded: its class list, its extensions and its marks.

Each becomes a decision with that tool as its author. One that staff have made here always stands.
"""

import csv
import io
from collections.abc import Iterator

from autograder.model.records import RecordedMark, RecordedSubmission, Records
from autograder.scoring.snapshot import Snapshot
from autograder.scoring.standing import Standing
from autograder.store import decisions
from autograder.store.decisions import AnyChoice
from autograder.store.gradebook import Gradebook

Slot = tuple[str, str]
"""A kind of decision, and its question."""
_ADOPTED_ROSTER = "adopted roster"


def adopt_class_list(records: Records, book: Gradebook) -> None:
    """Whoever has a folder of their own is in the class too, as they would be in that tool."""
    if book.fact("roster") != book.fact(_ADOPTED_ROSTER) or not records.students:
        return
    senders = {a.sender.student for a in book.attempts(fingerprint="") if not a.sender.lms}
    unlisted = sorted(senders - {id for id, *_ in records.students})
    header = ("id", "first name", "last name", "email")
    text = io.StringIO()
    csv.writer(text).writerows([header, *sorted(records.students), *([id] for id in unlisted)])
    with book.transaction():
        book.set_fact("roster", text.getvalue())
        book.set_fact(_ADOPTED_ROSTER, text.getvalue())


def adopt_decisions(records: Records, book: Gradebook) -> None:
    """It needs the results, since each mark is tied to the answer that it is for."""
    snapshot = Snapshot.of(book)
    by_id = {id: s for s in snapshot.standings if s.person for id in s.person.ids.values()}
    by_id |= snapshot.by_student
    with book.transaction():
        for submission in records.submissions:
            if standing := by_id.get(submission.student):
                wanted = dict(_times(records, submission, standing))
                wanted |= _marks(snapshot, submission, standing, records.tool)
                for slot, choice in wanted.items():
                    _decide(book, snapshot, standing, slot, choice, records.tool)


def _times(
    records: Records, submission: RecordedSubmission, standing: Standing
) -> Iterator[tuple[Slot, AnyChoice | None]]:
    until = records.due + submission.extension if records.due and submission.extension else None
    yield ("Extension", ""), decisions.Extension(until, f"From {records.tool}") if until else None
    if submission.time and standing.attempts and not standing.sender.time:
        yield ("HandIn", ""), decisions.HandIn(submission.time, standing.digest)


def _marks(
    snapshot: Snapshot, submission: RecordedSubmission, standing: Standing, tool: str
) -> dict[Slot, AnyChoice | None]:
    recorded = {mark.question: mark for mark in submission.marks}
    # If they have handed in again since, the marks are for other work, and will need review.
    is_current = standing.sender.time in (None, submission.time)
    wanted: dict[Slot, AnyChoice | None] = {}
    for question in snapshot.outline.questions:
        if not (result := standing.result.question(question.id)):
            continue
        mark = recorded.get(question.id, RecordedMark(question.id))
        score, extra = mark.manual, mark.extra
        if score is not None and not 0 <= score <= question.points:
            within = min(max(score, 0), question.points)
            score, extra = within, extra + score - within
        choice: AnyChoice | None = None
        if score is not None and question.manual:
            answer = result.answer if is_current else f"(as it was when marked in {tool})"
            choice = decisions.Mark((), score, "", answer, result.unseen)
        elif score is not None:
            basis = decisions.Basis(mark.automatic, question.points)
            digest = standing.digest if is_current else ""
            choice = decisions.Override(score, f"marked in {tool}", digest, basis)
        wanted["Mark" if question.manual else "Override", question.id] = choice
        wanted["ExtraCredit", question.id] = decisions.ExtraCredit(extra) if extra else None
        wanted["Comment", question.id] = decisions.Comment(mark.comment) if mark.comment else None
    return wanted


def _decide(
    book: Gradebook,
    snapshot: Snapshot,
    standing: Standing,
    slot: Slot,
    choice: AnyChoice | None,
    tool: str,
) -> None:
    kind, question = slot
    if not (subjects := snapshot.subjects(kind, standing.student)):
        return
    latest = snapshot.decisions.latest(kind, subjects, question)
    if (latest and latest.author != tool) or _gist(latest.value if latest else None) == _gist(
        choice
    ):
        return
    book.decide(kind, subjects, question, choice, author=tool, seen=latest.id if latest else 0)


def _gist(choice: AnyChoice | None) -> object:
    """What the tool recorded, without the work that it was tied to. That must be let go stale."""
    match choice:
        case decisions.Mark(adjustment=score) | decisions.Override(score=score):
            return score
        case decisions.HandIn(time=time):
            return time
    return choice
