"""Staff's pages for the whole term: its totals, and its extensions."""

from collections.abc import Iterator
from datetime import datetime

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from autograder.course import totals
from autograder.course.allowances import extra_days
from autograder.course.course import Course
from autograder.course.extensions import Wanted, grant, read_extensions
from autograder.course.offering import Offering
from autograder.course.people import matching
from autograder.lms.text_files import decode
from autograder.model.person import Person
from autograder.reports.files import to_csv
from autograder.store.decisions import Extension, about_person
from autograder.web.access import STAFF, allow, current_member, served_course

_ROWS_A_PAGE = 200
pages = Blueprint("gradebook", __name__, url_prefix="/staff")


@pages.get("/gradebook")
@allow(*STAFF)
def table() -> str:
    course, start = served_course(), max(request.args.get("start", 0, type=int), 0)
    students = matching(totals.students_of(course), request.args.get("search", ""))
    rows = list(totals.rows_for(course, students[start : start + _ROWS_A_PAGE]))
    return render_template(
        "gradebook.html",
        course=course,
        rows=rows,
        start=start,
        size=len(students),
        step=_ROWS_A_PAGE,
    )


@pages.get("/gradebook.csv")
@allow(*STAFF)
def export() -> ResponseReturnValue:
    return to_csv(totals.as_table(served_course())), {"Content-Type": "text/csv; charset=utf-8"}


@pages.get("/extensions")
@allow(*STAFF)
def extensions(granted: int | None = None) -> str:
    course = served_course()
    standing = [(course.store.member(n), days) for n, days in extra_days(course.store).items()]
    return render_template(
        "extensions.html",
        offerings=[o for o in course.in_service() if o.ledger.frame.outline.settings.late],
        standing=[(member, days) for member, days in standing if member],
        single=list(_extensions_in(course)),
        granted=granted,
    )


def _extensions_in(course: Course) -> Iterator[tuple[Offering, Person, datetime, str]]:
    for offering in course.in_service():
        frame = offering.ledger.frame
        granted = frame.decisions.of_kind(Extension)
        for number, person in frame.people.items() if granted else ():
            if own := granted.get(about_person(number)):
                yield offering, person, own.until, own.reason


@pages.post("/extensions")
@allow(*STAFF)
def grant_extensions() -> str:
    if (file := request.files.get("file")) and (name := file.filename):
        wanted = list(read_extensions(name, decode(name, file.read(), None)))
    else:
        fields = ("student", "assignment", "until", "days", "reason")
        wanted = [Wanted(*(request.form.get(field, "").strip() for field in fields))]
    return extensions(grant(served_course(), wanted, current_member().label))
