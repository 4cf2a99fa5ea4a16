"""Staff's pages on one assignment's class: its students, causes, report, requests and exports."""

from datetime import UTC, datetime
from urllib.parse import quote

from flask import abort, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup, escape

from autograder.model.results import Status
from autograder.reports.export import TARGETS, export
from autograder.reports.overview import comments_for_nobody, failure_groups
from autograder.reports.pages import feedback_page
from autograder.reports.publish import current_report, scores_csv
from autograder.reports.written import notebooks_of, shown_answer
from autograder.scoring import regrades
from autograder.scoring.snapshot import Snapshot
from autograder.scoring.standing import Standing
from autograder.store.decisions import Extension, Override, about_attempt
from autograder.text import points
from autograder.web.access import STAFF, allow, current_member
from autograder.web.attempts import send_files
from autograder.web.forms import read_time
from autograder.web.one_assignment import assignment_blueprint, current_ledger, render
from autograder.web.times import zone

pages = assignment_blueprint("class")


def _standing(snapshot: Snapshot) -> Standing:
    return snapshot.by_student.get(request.args["id"]) or abort(404, "No such student.")


@pages.get("/")
@allow(*STAFF)
def table() -> str:
    snapshot = current_ledger().snapshot
    rows = Markup("".join(standing.kept(_table_row) for standing in snapshot.standings))
    return render("class.html", snapshot=snapshot, rows=rows, missing=len(_missing(snapshot)))


def _table_row(row: Standing) -> str:
    """Not a template, which would be too slow for a large class."""
    late = f"{points(row.late_percent)}%" if row.late_percent else "slip" if row.slip_days else ""
    scores = "".join(f"<td>{points(score)}</td>" for score in row.scores.values())
    return (
        f'<tr><td><a href="student?id={quote(row.student, "")}">{escape(row.student)}</a></td>'
        f"<td>{escape(row.name)}</td><td><strong>{points(row.total)}</strong></td>"
        f'<td class="{"good" if row.is_final else "bad"}">{row.status}</td><td>{late}</td>'
        f"{scores}</tr>\n"
    )


def _missing(snapshot: Snapshot) -> list[Standing]:
    """Return those who have handed in nothing, and have no extension still running."""
    policy, now = snapshot.outline.settings.late, datetime.now(UTC)

    def has_time(row: Standing) -> bool:
        granted = snapshot.decisions.get(Extension, row.group_subjects)
        until = granted.until if granted else None
        extended = policy and snapshot.allowances.extension(policy, row.people, until)
        return bool(extended and extended > now)

    return [row for row in snapshot.standings if row.status is Status.MISSING and not has_time(row)]


@pages.post("/zeros")
@allow(*STAFF)
def give_zeros() -> ResponseReturnValue:
    zeros = {
        row.student: Override(0, "Nothing was handed in.", row.digest, row.basis("", row.possible))
        for row in _missing(current_ledger().snapshot)
    }
    current_ledger().decide_all("Override", zeros, current_member().label)
    return redirect(url_for(".table"), 303)


@pages.get("/student")
@allow(*STAFF)
def student() -> str:
    book, snapshot = current_ledger().book, current_ledger().snapshot
    standing = _standing(snapshot)
    sent_as = {attempt.sender.student for attempt in (standing.attempt, *standing.attempts)}
    aside = [attempt for attempt in snapshot.set_aside if attempt.sender.student in sent_as]
    attempts = sorted([*standing.attempts, *aside], key=lambda attempt: attempt.id)
    subjects = {*standing.own_subjects, *standing.group_subjects}
    subjects |= {about_attempt(attempt.id) for attempt in attempts}
    history = [d for subject in subjects for d in snapshot.decisions.by_subject.get(subject, ())]
    # A mark that was made on someone else's identical answer belongs here too.
    times = {decision.made_at for decision in history if decision.kind == "Mark"}
    history += [mark for mark in standing.marks.values() if mark.made_at not in times]
    written = (question.id for question in snapshot.outline.questions if question.manual)
    return render(
        "student.html",
        snapshot=snapshot,
        standing=standing,
        attempts=attempts,
        notebooks=notebooks_of(book, standing.attempt.id, every=bool(snapshot.outline.notebooks)),
        answers={
            id: shown_answer(book, standing.attempt.id, standing.written(id)) for id in written
        },
        requests=regrades.requests_of(snapshot, standing),
        history=sorted(history, key=lambda decision: -decision.id),
    )


@pages.get("/files/<int:attempt>")
@allow(*STAFF)
def files(attempt: int) -> ResponseReturnValue:
    if attempt > current_ledger().book.extent().attempts:
        abort(404, "There is no such attempt.")
    return send_files(current_ledger().book, attempt, f"attempt-{attempt}")


@pages.get("/feedback")
@allow(*STAFF)
def feedback() -> bytes:
    snapshot = current_ledger().snapshot
    return feedback_page(current_ledger().book, snapshot.outline, _standing(snapshot))


@pages.get("/groups")
@allow(*STAFF)
def groups() -> str:
    snapshot = current_ledger().snapshot
    found, unused = failure_groups(snapshot), comments_for_nobody(snapshot)
    return render("groups.html", snapshot=snapshot, groups=found, unused=unused)


@pages.get("/causes")
@allow(*STAFF)
def causes() -> str:
    return render("causes.html")


@pages.get("/report")
@allow(*STAFF)
def report() -> bytes:
    return current_report(current_ledger().book, current_ledger().snapshot)


@pages.get("/requests")
@allow(*STAFF)
def requests() -> str:
    ledger = current_ledger()
    found, closing = regrades.all_requests(ledger.snapshot), regrades.closing_time(ledger.book)
    return render("requests.html", requests=found, closing=closing)


@pages.post("/requests")
@allow(*STAFF)
def set_closing() -> ResponseReturnValue:
    regrades.set_closing_time(current_ledger().book, read_time(request.form, "closing", zone()))
    return redirect(url_for(".requests"), 303)


@pages.get("/exports")
@allow(*STAFF)
def exports() -> str:
    return render("exports.html", targets=TARGETS)


@pages.get("/scores.csv")
@allow(*STAFF)
def scores() -> ResponseReturnValue:
    return scores_csv(current_ledger().snapshot), {"Content-Type": "text/csv; charset=utf-8"}


@pages.post("/exports")
@allow(*STAFF)
def download() -> ResponseReturnValue:
    if request.form["target"] not in TARGETS:
        abort(400, "No such LMS.")
    folder = current_ledger().book.folder
    done = export(folder, request.form["target"], column=request.form["column"] or None)
    path = done.feedback if "feedback" in request.form else done.grades
    return send_file(path.resolve(), as_attachment=True)
