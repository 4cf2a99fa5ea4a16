"""The review application's pages."""

import hashlib
import sqlite3
from collections import Counter
from typing import Any

import jinja2
import msgspec
from flask import (
    Blueprint,
    Flask,
    abort,
    current_app,
    redirect,
    render_template,
    request,
    send_file,
    url_for,
)
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from autograder.errors import AutograderError
from autograder.model.notebook import Notebook, Unreadable, attachments_in, read_notebook
from autograder.reports.export import TARGETS, export
from autograder.reports.overview import comments_for_nobody, failure_groups
from autograder.reports.pages import feedback_page, templates
from autograder.reports.publish import current_report, scores_csv
from autograder.scoring.rubrics import rubric
from autograder.scoring.standing import Standing
from autograder.store import decisions
from autograder.store.gradebook import Conflict
from autograder.text import points
from autograder.web import rendering
from autograder.web.cached_gradebook import CachedGradebook
from autograder.web.forms import BadForm, read_choice
from autograder.web.guard import install_guard

pages = Blueprint("pages", __name__)
_REUSABLE_COMMENTS = 12


def create_app(cached: CachedGradebook, token: str) -> Flask:
    app = Flask(__name__)
    app.config["GRADEBOOK"] = cached
    shared = templates()
    loaders = [loader for loader in (app.jinja_loader, shared.loader) if loader]
    app.jinja_options = {"loader": jinja2.ChoiceLoader(loaders), "trim_blocks": True}
    app.jinja_env.filters.update(shared.filters, markdown=rendering.markdown)
    app.jinja_env.filters.update(outputs=rendering.outputs, fields=msgspec.structs.asdict)
    install_guard(app, token)
    app.register_blueprint(pages)
    for name in app.jinja_env.list_templates():  # Compiled now, so that no first visit is slow.
        app.jinja_env.get_template(name)
    return app


def _gradebook() -> CachedGradebook:
    cached: CachedGradebook = current_app.config["GRADEBOOK"]
    return cached


def _render(page: str, **context: Any) -> str:
    cached = _gradebook()
    return render_template(page, snapshot=cached.snapshot, problem=cached.book.problem, **context)


def _standing() -> Standing:
    return _gradebook().snapshot.by_student.get(request.args["id"]) or abort(
        404, "No such student."
    )


@pages.get("/")
def class_table() -> str:
    return _render("class.html")


@pages.get("/student")
def student() -> str:
    standing, snapshot = _standing(), _gradebook().snapshot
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
    found, every = {}, bool(_gradebook().snapshot.outline.notebooks)
    for name, data in _gradebook().book.notebooks(standing.attempt.id, every=every):
        try:
            found[name] = read_notebook(name, data)
        except Unreadable:
            found[name] = Notebook([])
    return found


@pages.get("/feedback")
def feedback() -> bytes:
    return feedback_page(_gradebook().snapshot.outline, _standing())


@pages.get("/mark")
def mark() -> ResponseReturnValue:
    snapshot = _gradebook().snapshot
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
def groups() -> str:
    snapshot = _gradebook().snapshot
    return _render(
        "groups.html", groups=failure_groups(snapshot), unused=comments_for_nobody(snapshot)
    )


@pages.get("/causes")
def causes() -> str:
    return _render("causes.html")


@pages.get("/report")
def report() -> bytes:
    return current_report(_gradebook().book, _gradebook().snapshot)


@pages.get("/exports")
def exports() -> str:
    return _render("exports.html", targets=TARGETS)


@pages.get("/scores.csv")
def scores() -> ResponseReturnValue:
    return scores_csv(_gradebook().snapshot), {"Content-Type": "text/csv; charset=utf-8"}


@pages.post("/exports")
def download() -> ResponseReturnValue:
    if request.form["target"] not in TARGETS:
        abort(400, "No such LMS.")
    done = export(
        _gradebook().book.folder, request.form["target"], column=request.form["column"] or None
    )
    path = done.feedback if "feedback" in request.form else done.grades
    return send_file(path.resolve(), as_attachment=True)


@pages.post("/decide")
def decide() -> ResponseReturnValue:
    cached, form = _gradebook(), request.form
    key = form["kind"], form["subject"], form["question"]
    saved = cached.decide(*key, read_choice(form, cached.snapshot), form.get("seen", -1, type=int))
    if request.accept_mimetypes.best != "application/json":
        back = request.referrer or ""
        return redirect(back if back.startswith(request.host_url) else "/", 303)
    standing = cached.snapshot.by_student.get(form["subject"])
    score = standing.scores.get(form["question"]) if standing else None
    return {"seen": saved, "score": points(score)}


@pages.app_errorhandler(Conflict)
def conflict(error: Conflict) -> ResponseReturnValue:
    return _problem("Not saved: this was changed in another tab. Reload to see that change.", 409)


@pages.app_errorhandler(BadForm)
@pages.app_errorhandler(AutograderError)
def refused(error: Exception) -> ResponseReturnValue:
    return _problem(str(error), 400)


@pages.app_errorhandler(sqlite3.Error)
def unusable(error: sqlite3.Error) -> ResponseReturnValue:
    return _problem(_gradebook().book.problem or f"The gradebook cannot be used: {error}.", 500)


@pages.app_errorhandler(HTTPException)
def http_error(error: HTTPException) -> ResponseReturnValue:
    return _problem(error.description or error.name, error.code or 500)


def _problem(message: str, status: int) -> ResponseReturnValue:
    if request.accept_mimetypes.best == "application/json":
        return {"problem": message}, status
    # This page is also shown without the token, so it holds nothing from the gradebook.
    return render_template("problem.html", message=message), status
