"""Reads a submitted form into a decision, or says what is wrong with it."""

import math
from datetime import datetime

from werkzeug.datastructures import MultiDict

from autograder.reports.overview import failure_groups
from autograder.scoring.rubrics import rubric
from autograder.scoring.snapshot import Snapshot
from autograder.scoring.standing import Standing
from autograder.store.decisions import (
    AcceptCause,
    AnyChoice,
    BelongsTo,
    Extension,
    GroupComment,
    HandIn,
    Mark,
    Override,
    Pick,
    Reviewed,
    RubricPoints,
    SetAside,
)
from autograder.text import points

Form = MultiDict[str, str]


class BadForm(Exception):
    pass


def read_choice(form: Form, snapshot: Snapshot) -> AnyChoice | None:
    kind, about, question = form["kind"], form["subject"], form["question"]
    if question and all(asked.id != question for asked in snapshot.outline.questions):
        raise BadForm(f"There is no question {question}.")
    if kind in ("RubricPoints", "AcceptCause", "GroupComment"):
        return None if "withdraw" in form else _about_the_class(form, snapshot)
    if kind == "SetAside":
        attempt = next((a for a in snapshot.attempts if str(a.id) == about), None)
        if attempt is None:
            raise BadForm(f"There is no attempt {about}.")
        return None if "withdraw" in form else SetAside(attempt.digest)
    standing = snapshot.by_student.get(about)
    if standing is None:
        raise BadForm(f"There is no student {about}.")
    if "withdraw" in form:
        return None
    if form["digest"] != standing.digest:
        raise BadForm("This submission has changed since the page was loaded. Reload it.")
    return _about_a_student(form, snapshot, standing)


def _about_the_class(form: Form, snapshot: Snapshot) -> AnyChoice | None:
    about, question = form["subject"], form["question"]
    if form["kind"] == "RubricPoints":
        _text(form, "subject", "A rubric item needs some text.")
        return RubricPoints(_number(form, "points"))
    if form["kind"] == "AcceptCause":
        if all(hold.cause.key != about for hold in snapshot.holds):
            raise BadForm("No score waits on that cause now. Reload the page.")
        return AcceptCause()
    outcomes = {(group.question, group.key): group.outcomes for group in failure_groups(snapshot)}
    comment = form["comment"].strip()
    return GroupComment(comment, outcomes.get((question, about), ())) if comment else None


def _about_a_student(form: Form, snapshot: Snapshot, standing: Standing) -> AnyChoice:
    question = form["question"]
    match form["kind"]:
        case "Mark":
            items, answer = form.getlist("item"), standing.result.question(question)
            if not rubric(snapshot.outline, snapshot.decisions, question).keys() >= set(items):
                raise BadForm("The rubric has changed. Reload the page.")
            extra = _number(form, "adjustment") if form.get("adjustment") else 0
            seen = (answer.answer, answer.unseen) if answer else ("", "")
            return Mark(tuple(items), extra, form["comment"].strip(), *seen)
        case "Override":
            worth = {asked.id: asked.points for asked in snapshot.outline.questions}
            most = worth.get(question, standing.possible)
            if not 0 <= (score := _number(form, "score")) <= most:
                raise BadForm(f"The score must be between 0 and {points(most)}.")
            reason = _text(form, "reason", "Give a reason.")
            return Override(score, reason, standing.digest, standing.basis(question, most))
        case "Extension":
            return Extension(_time(form, "until"), _text(form, "reason", "Give a reason."))
        case "HandIn":
            return HandIn(_time(form, "time"), standing.digest)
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
        case "Reviewed":
            return _accepted(form.getlist("flag"), snapshot, standing)
    raise BadForm(f"There is no kind of decision called {form['kind']}.")


def _accepted(keys: list[str], snapshot: Snapshot, standing: Standing) -> Reviewed:
    if not any(doubt.can_be_accepted and doubt.key in keys for doubt in standing.doubts):
        unsettled = (str(doubt) for doubt in standing.doubts if not doubt.can_be_accepted)
        raise BadForm(" ".join([*unsettled, "There is nothing here that can be accepted."]))
    earlier = snapshot.decisions.get(Reviewed, standing.own_subjects)
    kept = earlier.flags if earlier and earlier.digest == standing.digest else ()
    return Reviewed((*kept, *keys), standing.digest)


def _text(form: Form, name: str, complaint: str) -> str:
    if not (text := form[name].strip()):
        raise BadForm(complaint)
    return text


def _number(form: Form, name: str) -> float:
    number = form.get(name, math.nan, type=float)
    if not math.isfinite(number):
        raise BadForm(f"The {name} must be a number.")
    return number


def _time(form: Form, name: str) -> datetime:
    time = form.get(name, type=datetime.fromisoformat)
    if time is None or not 1970 < time.year < 3000:
        raise BadForm("Give a date and a time.")
    return time
