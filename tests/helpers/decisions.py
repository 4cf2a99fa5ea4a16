"""Records a decision through the review application's own form handling, without a browser."""

import contextlib

from werkzeug.datastructures import MultiDict

from autograder.model.course import CourseSettings
from autograder.reports.published_ledger import PublishedLedger
from autograder.web.forms import read_choice


@contextlib.contextmanager
def opened(course):
    with contextlib.closing(PublishedLedger(course.out)) as gradebook:
        yield gradebook


def snapshot(course):
    with opened(course) as gradebook:
        return gradebook.snapshot


def decide(course, kind, about, question="", **fields):
    with opened(course) as gradebook:
        now = gradebook.snapshot
        standing = now.by_student.get(about)
        about = str(standing.attempt.id) if kind == "SetAside" else about
        form = {"kind": kind, "subject": about, "question": question, "reason": "Agreed"}
        form |= {"comment": "", "digest": standing.digest if standing else ""} | fields
        if kind == "Mark" and not fields.keys() & {"item", "adjustment", "comment"}:
            form["adjustment"] = "0"
        form = MultiDict({k: v if isinstance(v, list) else str(v) for k, v in form.items()})
        zone = CourseSettings(()).zone_for(now.outline.settings.late)
        decided = read_choice(form, now, gradebook.book, zone)
        gradebook.decide(*decided, now.version(*decided[:3]), "Sample TA")


def accept(course, student):
    flags = [doubt.key for doubt in snapshot(course).by_student[student].doubts]
    decide(course, "Reviewed", student, flag=flags)
