"""The HTTP interface for handing in with a token. docs/server.md describes it."""

from typing import Any

from flask import Blueprint, abort, render_template, url_for
from flask.typing import ResponseReturnValue

from autograder.course.offering import Offering
from autograder.course.record import GRADING, QUEUED, Feedback
from autograder.model.assignment import Question
from autograder.model.course import Role
from autograder.model.results import QuestionResult
from autograder.web.access import allow, find_offering
from autograder.web.attempts import own_feedback, take_upload

pages = Blueprint("api", __name__, url_prefix="/api")


@pages.post("/assignments/<name>/attempts")
@allow(Role.STUDENT, by_token=True)
def hand_in(name: str) -> ResponseReturnValue:
    offering = find_offering(name)
    described = _describe(offering, take_upload(offering))
    return described, 201, {"Location": url_for(".attempt", id=described["id"])}


@pages.get("/attempts/<id>")
@allow(Role.STUDENT, by_token=True)
def attempt(id: str) -> ResponseReturnValue:
    name, _, number = id.rpartition("-")
    if not (number.isdecimal() and len(number) < 20):
        abort(404, "You have no such attempt.")
    return _describe(find_offering(name), int(number))


def _describe(offering: Offering, id: int) -> dict[str, Any]:
    record, feedback = own_feedback(offering, id)
    assert feedback
    receipt, grade = feedback.receipt, record.grade if feedback.is_grade else None
    described = {
        "id": f"{offering.name}-{id}",
        "received_at": receipt.time and receipt.time.isoformat(),
        "status": receipt.status,
        "questions": [_question(asked, feedback) for asked in record.outline.questions],
        "is_grade": feedback.is_grade,
        "total": grade and grade.total,
        "late_percent": grade.late_percent if grade else receipt.late.percent,
        "feedback_left": record.feedback_left,
        "next_feedback_at": record.next_feedback and record.next_feedback.isoformat(),
    }
    if receipt.status not in (QUEUED, GRADING):
        described["html"] = render_template("inline.html", record=record, feedback=feedback)
    return described


def _question(asked: Question, feedback: Feedback) -> dict[str, Any]:
    result = feedback.result.question(asked.id) or QuestionResult(asked.id, None)
    failures = (check.message for check in result.checks if not check.passed)
    said = [result.advice or next(filter(None, failures), ""), result.withheld]
    return {
        "id": asked.id,
        "possible": asked.points,
        "score": feedback.scores.get(asked.id),
        "message": " ".join(filter(None, said)),
        "hint": result.hint,
        "example": result.example,
        "checks": [
            {"title": check.title, "outcome": check.outcome, "message": check.message}
            for check in result.checks
        ],
    }
