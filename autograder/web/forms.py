"""Reads a submitted form into a decision, or says what is wrong with it."""

import math
from datetime import datetime

from werkzeug.datastructures import MultiDict

from autograder.scoring.snapshot import Snapshot
from autograder.scoring.standings import rubric
from autograder.store.decisions import (
    AcceptCause,
    AnyChoice,
    BelongsTo,
    Extension,
    GroupComment,
    HandIn,
    Mark,
    Override,
    Reviewed,
    RubricPoints,
    SetAside,
)
from autograder.text import points

Form = MultiDict[str, str]


class BadForm(Exception):
    pass


def read_choice(form: Form, snapshot: Snapshot) -> AnyChoice | None:
    kind, subject, question = form["kind"], form["subject"], form["question"]
    worth = {q.id: q.points for q in snapshot.outline.questions}
    if question and question not in worth:
        raise BadForm(f"There is no question {question}.")
    if "withdraw" in form:
        return None
    match kind:
        case "RubricPoints":
            _text(form, "subject", "A rubric item needs some text.")
            return RubricPoints(_number(form, "points"))
        case "AcceptCause":
            if all(hold.cause.key != subject for hold in snapshot.holds):
                raise BadForm("No score waits on that cause now. Reload the page.")
            return AcceptCause()
        case "GroupComment":
            return GroupComment(comment) if (comment := form["comment"].strip()) else None
    personal = kind in ("Override", "Reviewed")
    standing = (snapshot.by_student if personal else snapshot.by_subject).get(subject)
    if standing is None:
        raise BadForm(f"There is no student {subject}.")
    if form["digest"] != standing.digest:
        raise BadForm("This submission has changed since the page was loaded. Reload it.")
    match kind:
        case "Mark":
            items, answer = form.getlist("item"), standing.result.question(question)
            if not rubric(snapshot.outline, snapshot.decisions, question).keys() >= set(items):
                raise BadForm("The rubric has changed. Reload the page.")
            extra = _number(form, "adjustment") if form.get("adjustment") else 0
            return Mark(
                tuple(items), extra, form["comment"].strip(), answer.answer if answer else ""
            )
        case "Override":
            most = worth.get(question, standing.possible)
            if not 0 <= (score := _number(form, "score")) <= most:
                raise BadForm(f"The score must be between 0 and {points(most)}.")
            return Override(score, _text(form, "reason", "Give a reason."), standing.digest)
        case "Extension":
            return Extension(_time(form, "until"), _text(form, "reason", "Give a reason."))
        case "HandIn":
            return HandIn(_time(form, "time"), standing.digest)
        case "SetAside":
            return SetAside(standing.digest)
        case "BelongsTo":
            if not (snapshot.roster and snapshot.roster.with_id(form["person"])):
                raise BadForm("Choose someone on the roster.")
            return BelongsTo(form["person"])
        case "Reviewed":
            earlier = snapshot.decisions.get(Reviewed, subject)
            kept = earlier.flags if earlier and earlier.digest == standing.digest else ()
            return Reviewed((*kept, *form.getlist("flag")), standing.digest)
    raise BadForm(f"There is no kind of decision called {kind}.")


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
