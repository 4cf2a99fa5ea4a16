"""Reads a submitted form into a decision, or says what is wrong with it."""

import math
from datetime import datetime, tzinfo
from typing import NamedTuple

from werkzeug.datastructures import MultiDict

from autograder.model.results import Status
from autograder.reports.overview import failure_groups
from autograder.reports.written import notebooks_of
from autograder.scoring.rubrics import removed_items, rubric
from autograder.scoring.snapshot import Snapshot
from autograder.scoring.standing import Standing
from autograder.store.decisions import (
    AcceptCause,
    AnyChoice,
    BelongsTo,
    CellComment,
    Extension,
    GroupComment,
    HandIn,
    Mark,
    Override,
    Pick,
    RegradeReply,
    Reviewed,
    RubricPoints,
    SetAside,
)
from autograder.store.gradebook import Gradebook
from autograder.text import as_number, clip, points

Form = MultiDict[str, str]
_LONGEST_TEXT = 10_000
_ON_A_STUDENT = ("Mark", "Override", "Extension", "HandIn", "Pick", "BelongsTo", "Reviewed")


class BadForm(Exception):
    pass


class Decided(NamedTuple):
    kind: str
    about: str
    question: str
    choice: AnyChoice | None


def read_choice(form: Form, snapshot: Snapshot, book: Gradebook, zone: tzinfo) -> Decided:
    """`zone` is the one in which times are typed."""
    kind, about, question = form["kind"], form["subject"], form["question"]
    if kind == "CellComment":
        return _on_a_cell(form, snapshot, book)
    if question and all(asked.id != question for asked in snapshot.outline.questions):
        raise BadForm(f"There is no question {question}.")
    if kind == "RubricPoints":
        return _on_the_rubric(form, snapshot)
    if kind in ("AcceptCause", "GroupComment"):
        choice = None if "withdraw" in form else _about_the_class(form, snapshot)
    elif kind == "SetAside":
        digest = _digest_of(about, snapshot)
        choice = None if "withdraw" in form else SetAside(digest)
    elif kind not in (*_ON_A_STUDENT, "RegradeReply"):
        raise BadForm(f"There is no kind of decision called {kind}.")
    elif (standing := snapshot.by_student.get(about)) is None:
        raise BadForm(f"There is no student {about}.")
    elif "withdraw" in form:
        choice = None
    elif form["digest"] != standing.digest:
        raise BadForm("This submission has changed since the page was loaded. Reload it.")
    else:
        choice = _about_a_student(form, snapshot, standing, zone)
    return Decided(kind, about, question, choice)


def _digest_of(attempt: str, snapshot: Snapshot) -> str:
    for found in (own for own in snapshot.attempts if str(own.id) == attempt):
        return found.digest
    raise BadForm(f"There is no attempt {attempt}.")


def _worth(snapshot: Snapshot, question: str) -> float:
    worth = {asked.id: asked.points for asked in snapshot.outline.questions}
    return worth.get(question, snapshot.outline.possible)


def _on_a_cell(form: Form, snapshot: Snapshot, book: Gradebook) -> Decided:
    """Each comment has a slot of its own, so that two on one line do not meet."""
    attempt, slot = form["subject"], form["question"]
    _digest_of(attempt, snapshot)
    if "withdraw" in form:
        return Decided("CellComment", attempt, slot, None)
    notebook = notebooks_of(book, int(attempt), every=True).get(form["file"])
    cells = (
        (cell for cell in notebook.cells if str(cell.number) == form["cell"]) if notebook else ()
    )
    if (cell := next(iter(cells), None)) is None:
        raise BadForm("There is no such cell. Reload the page.")
    lines = cell.source.split("\n")
    line = form.get("line", -1, type=int) if form.get("line") else 0
    if not 0 <= line <= len(lines):
        raise BadForm(f"This cell has lines 1 to {len(lines)}.")
    quote = lines[line - 1].strip() if line else "\n".join(lines[:3]) + ("\n…" if lines[3:] else "")
    comment = read_text(form, "comment", "Write a comment.")
    choice = CellComment(comment, form["file"], cell.number, line, clip(quote, 300))
    return Decided("CellComment", attempt, slot, choice)


def _on_the_rubric(form: Form, snapshot: Snapshot) -> Decided:
    id, question = form["subject"], form["question"]
    items = rubric(snapshot.outline, snapshot.decisions, question)
    if "remove" in form:
        return Decided("RubricPoints", id, question, RubricPoints(0, is_removed=True))
    text, worth = read_text(form, "text", "A rubric item needs some text."), _number(form, "points")
    if abs(worth) > (most := _worth(snapshot, question)):
        raise BadForm(f"An item cannot be worth more than the question's {points(most)} points.")
    if any(item.text == text and item.id != id for item in items.values()):
        raise BadForm("The rubric has that item already.")
    if not id:
        id, used = text, {*items, *removed_items(snapshot.decisions, question)}
        while id in used:
            id += "′"
    return Decided("RubricPoints", id, question, RubricPoints(worth, text))


def _about_the_class(form: Form, snapshot: Snapshot) -> AnyChoice | None:
    about, question = form["subject"], form["question"]
    if form["kind"] == "AcceptCause":
        if all(hold.cause.key != about for hold in snapshot.holds):
            raise BadForm("No score waits on that cause now. Reload the page.")
        return AcceptCause()
    outcomes = {(group.question, group.key): group.outcomes for group in failure_groups(snapshot)}
    comment = read_text(form, "comment")
    return GroupComment(comment, outcomes.get((question, about), ())) if comment else None


def _about_a_student(form: Form, snapshot: Snapshot, standing: Standing, zone: tzinfo) -> AnyChoice:
    match form["kind"]:
        case "Mark":
            return _mark(form, snapshot, standing)
        case "Override":
            return _override(form, snapshot, standing)
        case "Extension":
            until, policy = read_time(form, "until", zone), snapshot.outline.settings.late
            if policy is None or until <= policy.in_zone(policy.due):
                raise BadForm("That is no later than the deadline, so it would have no effect.")
            return Extension(until, read_text(form, "reason", "Give a reason."))
        case "HandIn":
            return HandIn(read_time(form, "time", zone), standing.digest)
        case "Pick":
            ids = [attempt.id for attempt in standing.attempts]
            if (chosen := form.get("attempt", 0, type=int)) not in ids:
                raise BadForm("That is not one of their attempts. Reload the page.")
            return Pick(chosen, max(ids))
        case "BelongsTo":
            numbers = [n for person, n in snapshot.numbers.items() if person.id == form["person"]]
            if len(numbers) != 1:
                raise BadForm("Choose someone whom the roster lists once.")
            return BelongsTo(numbers[0])
        case "RegradeReply":
            return RegradeReply(read_text(form, "comment", "Write a reply."))
    return _accepted(form.getlist("flag"), snapshot, standing)


def _mark(form: Form, snapshot: Snapshot, standing: Standing) -> Mark:
    question, ticked = form["question"], form.getlist("item")
    items, most = rubric(snapshot.outline, snapshot.decisions, question), _worth(snapshot, question)
    if not items.keys() >= set(ticked):
        raise BadForm("The rubric has changed. Reload the page.")
    if question not in standing.answer_subjects or not (written := standing.written(question)):
        raise BadForm("There is no answer here to mark. Override the score instead.")
    has_other = bool(form.get("adjustment", "").strip())
    other = _number(form, "adjustment") if has_other else 0
    total = sum(items[id].points for id in ticked) + other
    if (other > 0 and total > most + 1e-9) or (other < 0 and total < -1e-9):
        raise BadForm(f"That would make {points(total)}. A score is from 0 to {points(most)}.")
    seen = written.answer, written.unseen
    is_scored, is_shared = bool(ticked) or has_other, "alone" not in form
    return Mark(tuple(ticked), other, read_text(form, "comment"), *seen, is_scored, is_shared)


def _override(form: Form, snapshot: Snapshot, standing: Standing) -> Override:
    question = form["question"]
    if standing.status is Status.SET_ASIDE:
        raise BadForm("This work is set aside, so an override would have no effect.")
    if question and standing.is_overridden(""):
        raise BadForm("The total is overridden, so this would have no effect. Withdraw that first.")
    if not 0 <= (score := _number(form, "score")) <= (most := _worth(snapshot, question)):
        raise BadForm(f"The score must be between 0 and {points(most)}.")
    reason = read_text(form, "reason", "Give a reason.")
    return Override(score, reason, standing.digest, standing.basis(question, most))


def _accepted(keys: list[str], snapshot: Snapshot, standing: Standing) -> Reviewed:
    if not any(doubt.can_be_accepted and doubt.key in keys for doubt in standing.doubts):
        unsettled = (str(doubt) for doubt in standing.doubts if not doubt.can_be_accepted)
        raise BadForm(" ".join([*unsettled, "There is nothing here that can be accepted."]))
    earlier = snapshot.decisions.get(Reviewed, standing.own_subjects)
    kept = earlier.flags if earlier and earlier.digest == standing.digest else ()
    return Reviewed((*kept, *keys), standing.digest)


def read_text(form: Form, name: str, complaint_if_empty: str = "") -> str:
    text = form[name].strip().replace("\r\n", "\n")
    if complaint_if_empty and not text:
        raise BadForm(complaint_if_empty)
    if len(text) > _LONGEST_TEXT:
        raise BadForm(f"That is longer than the limit of {_LONGEST_TEXT:,} characters.")
    return text


def _number(form: Form, name: str) -> float:
    if math.isnan(number := as_number(typed := form.get(name, ""))):
        raise BadForm(f"“{clip(typed, 40)}” is not a number.")
    return number


def read_time(form: Form, name: str, zone: tzinfo) -> datetime:
    time = form.get(name, type=datetime.fromisoformat)
    if time is None or not 1970 < time.year < 3000:
        raise BadForm("Give a date and a time.")
    return time if time.tzinfo else time.replace(tzinfo=zone)
