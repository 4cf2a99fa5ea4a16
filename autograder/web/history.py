"""Says what each decision was, in plain words."""

from autograder.scoring.rubrics import rubric
from autograder.scoring.snapshot import Snapshot
from autograder.store import decisions as kinds
from autograder.store.decisions import Decision, Mark
from autograder.text import points, signed
from autograder.web.times import when

_WITHDRAWN = {
    "Mark": "withdrew the mark for {}",
    "Override": "withdrew the override of {}",
    "ExtraCredit": "withdrew the extra credit for {}",
    "Comment": "withdrew the comment on {}",
    "CellComment": "withdrew a comment on a cell",
    "Extension": "withdrew the extension",
    "HandIn": "withdrew the time that was entered",
    "BelongsTo": "withdrew the choice of owner",
    "SetAside": "counted an attempt again",
    "Pick": "withdrew the choice of attempt",
}


def in_words(decision: Decision, snapshot: Snapshot) -> str:
    """It completes a sentence that starts with the author."""
    labels = {question.id: question.label for question in snapshot.outline.questions}
    about = labels.get(decision.question, decision.question or "the total")
    match decision.value:
        case Mark() as mark:
            return _mark_in_words(mark, about, decision.question, snapshot)
        case kinds.Override(score, reason):
            return f"set {about} to {points(score)}: {reason}"
        case kinds.ExtraCredit(extra):
            return f"gave {signed(extra)} of extra credit for {about}"
        case kinds.Comment(comment):
            return f"commented on {about}: {comment}"
        case kinds.CellComment(comment, _, cell):
            return f"commented on cell {cell}: {comment}"
        case kinds.Extension(until, reason):
            return f"extended the deadline to {when(until)}" + (reason and f": {reason}")
        case kinds.HandIn(time):
            return f"entered the time of the hand-in as {when(time)}"
        case kinds.BelongsTo(number):
            owner = snapshot.people.get(number)
            return (
                f"gave this work to {owner.name or owner.id if owner else 'someone who has left'}"
            )
        case kinds.SetAside():
            return "set an attempt aside"
        case kinds.Pick():
            return "chose which attempt counts"
        case kinds.Reviewed():
            return "accepted the score as it stood"
        case kinds.RegradeRequest(reason):
            return f"asked for another look at {about}: {reason}"
        case kinds.RegradeReply(comment):
            return f"replied about {about}: {comment}"
    return _WITHDRAWN.get(decision.kind, "withdrew a decision").format(about)


def _mark_in_words(mark: Mark, about: str, question: str, snapshot: Snapshot) -> str:
    items = rubric(snapshot.outline, snapshot.decisions, question)
    parts = [items[id].text if id in items else "an item that is gone" for id in mark.items]
    parts += [f"{signed(mark.adjustment)} other points"] if mark.adjustment else []
    said = f"marked {about}: {'; '.join(parts) or 'no points'}"
    return (said if mark.is_scored else f"left {about} unmarked") + (
        mark.comment and f", with the comment “{mark.comment}”"
    )
