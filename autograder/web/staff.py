"""Staff's pages for the whole course, and its health check."""

import logging

from flask import Blueprint, abort, current_app, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from autograder.course.handout import handout_folder
from autograder.course.people import find_member, matching, sign_in_link
from autograder.model.course import Role, Stage
from autograder.service.fair_queue import Lane
from autograder.web.access import STAFF, allow, current_member, served_course

_MOST_FAULTS, _MOST_PEOPLE = 50, 100
pages = Blueprint("staff", __name__)
log = logging.getLogger(__name__)


@pages.get("/health")
@allow(is_public=True)
def health() -> ResponseReturnValue:
    is_well = not served_course().ailments()
    return {"status": "ok" if is_well else "ailing"}, 200 if is_well else 503


@pages.get("/staff")
@allow(*STAFF)
def status() -> str:
    course = served_course()
    return render_template(
        "status.html",
        course=course,
        offerings=list(course.offerings.values()),
        handout_folder=handout_folder,
        loads={lane: course.dispatcher.queue.load(lane) for lane in Lane},
        faults=course.store.faults(_MOST_FAULTS),
    )


@pages.post("/staff/stage")
@allow(*STAFF)
def set_stage() -> ResponseReturnValue:
    offering = served_course().offerings.get(request.form["assignment"])
    stage = request.form.get("stage", type=Stage)
    if offering is None or stage is None:
        abort(400, "There is no such assignment, or no such stage.")
    served_course().move(offering, stage)
    log.info("%r has made %s %s.", current_member().id, offering.name, stage)
    return redirect(url_for(".status"), 303)


@pages.post("/staff/faults")
@allow(*STAFF)
def try_again() -> ResponseReturnValue:
    course = served_course()
    course.store.clear_faults()
    for offering in list(course.offerings.values()):
        current_app.config["CARETAKER"].try_again(offering)
    return redirect(url_for(".status"), 303)


def _people_page(**news: object) -> str:
    members = [member for member in served_course().store.members() if not member.is_removed]
    found = matching(members, request.values.get("search", ""))
    return render_template("people.html", members=found[:_MOST_PEOPLE], total=len(found), **news)


@pages.get("/staff/people")
@allow(Role.INSTRUCTOR)
def people() -> str:
    return _people_page()


@pages.post("/staff/people")
@allow(Role.INSTRUCTOR)
def change_access() -> str:
    course = served_course()
    member = find_member(course.store, request.form["id"])
    if "revoke" in request.form:
        course.store.keys.revoke(member.number)
        log.info("%r has revoked the keys of %r.", current_member().id, member.id)
        return _people_page(revoked=member)
    log.info("%r has made a link for %r.", current_member().id, member.id)
    return _people_page(holder=member, link=sign_in_link(course.store, course.settings, member))
