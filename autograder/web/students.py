"""A student's pages."""

from flask import Blueprint, abort, redirect, render_template, send_file, url_for
from flask.typing import ResponseReturnValue

from autograder.course.handout import handout_folder, handout_zip
from autograder.model.course import Role, Stage
from autograder.web.access import STAFF, allow, current_member, find_offering, served_course
from autograder.web.attempts import own_feedback, send_files, take_upload
from autograder.web.problems import wants_json

pages = Blueprint("students", __name__)


@pages.get("/")
@allow(*Role)
def home() -> ResponseReturnValue:
    course, member = served_course(), current_member()
    if member.role in STAFF:
        return redirect(url_for("staff.status"))
    opened = [offering for offering in course.in_service() if offering.stage is not Stage.UNOPENED]
    return render_template("home.html", records=[course.record(o, member) for o in opened])


@pages.get("/assignments/<name>")
@pages.get("/assignments/<name>/attempts/<int:id>")
@allow(Role.STUDENT)
def assignment(name: str, id: int | None = None) -> str:
    offering = find_offering(name)
    record, feedback = own_feedback(offering, id)
    has_handout = handout_folder(offering) is not None
    return render_template(
        "assignment.html", record=record, feedback=feedback, has_handout=has_handout
    )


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
