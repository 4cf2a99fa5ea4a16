"""Staff's pages for one assignment: its class, its written answers and its exports."""

import hashlib
from collections import Counter
from typing import Any

from flask import (
    Blueprint,
    abort,
    current_app,
    g,
    redirect,
    render_template,
    request,
    send_file,
    url_for,
)
from flask.typing import ResponseReturnValue

from autograder.model.notebook import Notebook, Unreadable, attachments_in, read_notebook
from autograder.reports.export import TARGETS, export
from autograder.reports.overview import comments_for_nobody, failure_groups
from autograder.reports.pages import feedback_page
from autograder.reports.publish import current_report, scores_csv
from autograder.scoring.ledger import Ledger
from autograder.scoring.rubrics import rubric
from autograder.scoring.standing import Standing
from autograder.store import decisions
from autograder.text import points
from autograder.web.access import STAFF, allow, current_member, find_offering
from autograder.web.attempts import send_files
from autograder.web.forms import read_choice
from autograder.web.problems import wants_json

pages = Blueprint("marking", __name__)
_REUSABLE_COMMENTS = 12


@pages.url_value_preprocessor
def _take_assignment(endpoint: str | None, values: dict[str, Any] | None) -> None:
    """In a course, each of these addresses starts with an assignment's name."""
    g.assignment = (values or {}).pop("assignment", None)


@pages.url_defaults
def _give_assignment(endpoint: str, values: dict[str, Any]) -> None:
    values.setdefault("assignment", g.get("assignment"))


@pages.before_request
def _find_ledger() -> None:
    g.offering = g.assignment and find_offering(g.assignment)
    g.ledger = g.offering.ledger if g.offering else current_app.config["LEDGER"]


def _ledger() -> Ledger:
    ledger: Ledger = g.ledger
    return ledger


def _render(page: str, **context: Any) -> str:
    ledger = _ledger()
    context |= {"problem": ledger.book.problem, "student_page": url_for(".student")}
    return render_template(page, snapshot=ledger.snapshot, **context)


def _standing() -> Standing:
    return _ledger().snapshot.by_student.get(request.args["id"]) or abort(404, "No such student.")


@pages.get("/")
@allow(*STAFF)
def class_table() -> str:
    return _render("class.html")


@pages.get("/student")
@allow(*STAFF)
def student() -> str:
    standing, snapshot = _standing(), _ledger().snapshot
    sent_as = {attempt.sender.student for attempt in (standing.attempt, *standing.attempts)}
    aside = [attempt for attempt in snapshot.set_aside if attempt.sender.student in sent_as]
    attempts = sorted([*standing.attempts, *aside], key=lambda attempt: attempt.id)
    subjects = {*standing.own_subjects, *standing.group_subjects}
    subjects |= {decisions.about_attempt(attempt.id) for attempt in attempts}
    return _render(
        "student.html",
        standing=standing,
        attempts=attempts,
        notebooks=_notebooks_of(standing),
        history=[d for d in snapshot.decisions.history if d.subject in subjects],
    )


def _notebooks_of(standing: Standing) -> dict[str, Notebook]:
    found, every = {}, bool(_ledger().snapshot.outline.notebooks)
    for name, data in _ledger().book.notebooks(standing.attempt.id, every=every):
        try:
            found[name] = read_notebook(name, data)
        except Unreadable:
            found[name] = Notebook([])
    return found


@pages.get("/files/<int:attempt>")
@allow(*STAFF)
def files(attempt: int) -> ResponseReturnValue:
    if attempt > _ledger().book.extent().attempts:
        abort(404, "There is no such attempt.")
    return send_files(_ledger().book, attempt, f"attempt-{attempt}")


@pages.get("/feedback")
@allow(*STAFF)
def feedback() -> bytes:
    return feedback_page(_ledger().snapshot.outline, _standing())


@pages.get("/mark")
@allow(*STAFF)
def mark() -> ResponseReturnValue:
    snapshot = _ledger().snapshot
    question = next(
        (q for q in snapshot.outline.questions if q.id == request.args["question"]), None
    )
    if question is None or not question.manual:
        abort(404, "No such written question.")
    # A group's answer is shown by a member whose score is the mark, and not an override.
    members = sorted(
        snapshot.standings, key=lambda s: not snapshot.decided("Override", s.student, question.id)
    )
    # Shuffled, so that with names hidden the order does not give them away.
    queue = sorted(
        {s.attempt.id: s for s in members if s.result.questions}.values(),
        key=lambda s: hashlib.sha256(f"{question.id} {s.sender.student}".encode()).digest(),
    )
    if not queue:
        abort(404, "There are no answers to mark.")
    unmarked = [i for i, standing in enumerate(queue) if standing.scores[question.id] is None]
    if "at" not in request.args:  # Pinned, so that a reload stays on this answer once it is marked.
        return redirect(url_for(".mark", question=question.id, at=next(iter(unmarked), 0)))
    position = request.args.get("at", 0, type=int) % len(queue)
    marks = snapshot.decisions.of_kind(decisions.Mark, question.id)
    comments = Counter(mark.comment for mark in marks.values() if mark.comment)
    return _render(
        "mark.html",
        question=question,
        standing=queue[position],
        pictures=_pictures_in(queue[position], question.id),
        position=position,
        size=len(queue),
        unmarked=unmarked,
        items=rubric(snapshot.outline, snapshot.decisions, question.id),
        comments=[comment for comment, _ in comments.most_common(_REUSABLE_COMMENTS)],
        anonymous=request.args.get("anonymous") == "1",
    )


def _pictures_in(standing: Standing, question: str) -> dict[str, Any]:
    result = standing.result.question(question)
    if not (result and result.unseen):
        return {}
    cells = [cell for notebook in _notebooks_of(standing).values() for cell in notebook.cells]
    return dict(attachments_in(result.answer, Notebook(cells)))


@pages.get("/groups")
@allow(*STAFF)
def groups() -> str:
    snapshot = _ledger().snapshot
    return _render(
        "groups.html", groups=failure_groups(snapshot), unused=comments_for_nobody(snapshot)
    )


@pages.get("/causes")
@allow(*STAFF)
def causes() -> str:
    return _render("causes.html")


@pages.get("/report")
@allow(*STAFF)
def report() -> bytes:
    return current_report(_ledger().book, _ledger().snapshot)


@pages.get("/exports")
@allow(*STAFF)
def exports() -> str:
    return _render("exports.html", targets=TARGETS)


@pages.get("/scores.csv")
@allow(*STAFF)
def scores() -> ResponseReturnValue:
    return scores_csv(_ledger().snapshot), {"Content-Type": "text/csv; charset=utf-8"}


@pages.post("/exports")
@allow(*STAFF)
def download() -> ResponseReturnValue:
    if request.form["target"] not in TARGETS:
        abort(400, "No such LMS.")
    done = export(
        _ledger().book.folder, request.form["target"], column=request.form["column"] or None
    )
    path = done.feedback if "feedback" in request.form else done.grades
    return send_file(path.resolve(), as_attachment=True)


@pages.post("/decide")
@allow(*STAFF)
def decide() -> ResponseReturnValue:
    ledger, form = _ledger(), request.form
    key = form["kind"], form["subject"], form["question"]
    choice, seen = read_choice(form, ledger.snapshot), form.get("seen", -1, type=int)
    saved = ledger.decide(*key, choice, seen, current_member().label)
    if not wants_json():
        back = request.referrer or ""
        return redirect(back if back.startswith(request.host_url) else url_for(".class_table"), 303)
    standing = ledger.snapshot.by_student.get(form["subject"])
    score = standing.scores.get(form["question"]) if standing else None
    return {"seen": saved, "score": points(score)}
