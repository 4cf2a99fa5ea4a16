"""A student's pages."""

from flask import Blueprint, abort, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from autograder.course.handout import handout_folder, handout_zip
from autograder.course.record import StudentRecord
from autograder.course.totals import total_of
from autograder.model.course import Role, Stage
from autograder.reports.commented import with_comments
from autograder.reports.grade import Grade
from autograder.reports.pages import question_sections
from autograder.reports.written import notebooks_of
from autograder.store.decisions import RegradeRequest, about_person
from autograder.store.gradebook import Gradebook
from autograder.web.access import STAFF, allow, current_member, find_offering, served_course
from autograder.web.attempts import own_feedback, send_download, send_files, take_upload
from autograder.web.forms import read_text
from autograder.web.problems import wants_json

pages = Blueprint("students", __name__)


@pages.get("/")
@allow(*Role)
def home() -> ResponseReturnValue:
    course, member = served_course(), current_member()
    if member.role in STAFF:
        return redirect(url_for("staff.status"))
    opened = [offering for offering in course.in_service() if offering.stage is not Stage.UNOPENED]
    records = [course.record(offering, member) for offering in opened]
    scores = {
        record.name: (record.grade.total, record.outline.possible)
        for record in records
        if record.grade and record.grade.is_final and record.grade.total is not None
    }
    # Before the release, the slip days that the best attempt uses would tell which that is.
    spent = sum(record.slip_days for record in records if record.says_which_counts)
    return render_template(
        "home.html",
        records=records,
        total=total_of(course.settings, scores),
        slip_days_left=course.settings.slip_days - spent,
    )


@pages.get("/assignments/<name>")
@pages.get("/assignments/<name>/attempts/<int:id>")
@allow(Role.STUDENT)
def assignment(name: str, id: int | None = None) -> str:
    offering = find_offering(name)
    record, feedback = own_feedback(offering, id)
    sections = {}
    if feedback:
        sections = question_sections(
            *(offering.ledger.book, feedback.receipt.id, record.outline.questions),
            *(feedback.result, feedback.scores, feedback.comments),
        )
    return render_template(
        "assignment.html",
        record=record,
        feedback=feedback,
        sections=sections,
        has_handout=handout_folder(offering) is not None,
    )


def _released(name: str) -> tuple[Gradebook, StudentRecord, Grade, int]:
    """The last is the attempt that counts."""
    offering = find_offering(name)
    record, feedback = own_feedback(offering, None)
    if not (record.grade and feedback):
        abort(404, "You have no released grade for this assignment.")
    return offering.ledger.book, record, record.grade, feedback.receipt.id


@pages.get("/assignments/<name>/notebook")
@allow(Role.STUDENT)
def notebook(name: str) -> ResponseReturnValue:
    """With `download`, it is that file itself, with a new cell for each comment."""
    book, record, grade, attempt = _released(name)
    notebooks = notebooks_of(book, attempt, every=bool(record.outline.notebooks))
    if (file := request.args.get("download")) is None:
        return render_template("own_notebook.html", record=record, grade=grade, notebooks=notebooks)
    if file not in notebooks or file.lower().endswith(".py"):
        abort(404, "You have no such notebook.")
    comments = [comment for comment in grade.cell_comments if comment.file == file]
    return send_download(with_comments(book.contents(attempt).files[file], comments), file)


@pages.post("/assignments/<name>/requests")
@allow(Role.STUDENT)
def request_regrade(name: str) -> ResponseReturnValue:
    with find_offering(name).ledger.book.lock:
        book, record, _, _ = _released(name)
        reason = read_text(request.form, "reason", "Say what should be looked at again.")
        question = request.form["question"]
        if not record.may_request(question):
            abort(409, "You have asked about this already, or the time for requests is over.")
        subjects, asked = [about_person(record.people[0])], RegradeRequest(reason)
        earlier = record.requests[question].exchange if question in record.requests else []
        seen = max((own.id for own in earlier if own.kind == "RegradeRequest"), default=0)
        author = current_member().label
        book.decide("RegradeRequest", subjects, question, asked, author=author, seen=seen)
    return redirect(url_for(".assignment", name=name), 303)


@pages.post("/assignments/<name>")
@allow(Role.STUDENT)
def hand_in(name: str) -> ResponseReturnValue:
    address = url_for(".assignment", name=name, id=take_upload(find_offering(name)))
    return ({"address": address}, 201) if wants_json() else redirect(address, 303)


@pages.get("/assignments/<name>/attempts/<int:id>/files")
@allow(Role.STUDENT)
def files(name: str, id: int) -> ResponseReturnValue:
    offering = find_offering(name)
    _, feedback = own_feedback(offering, id)
    assert feedback
    return send_files(offering.ledger.book, id, f"{name}-attempt-{feedback.receipt.number}")


@pages.get("/assignments/<name>/handout")
@allow(*Role)
def handout(name: str) -> ResponseReturnValue:
    offering = find_offering(name)
    folder = handout_folder(offering) or abort(404, "This assignment has no handout here.")
    return send_file(handout_zip(offering, folder, served_course().address), as_attachment=True)
