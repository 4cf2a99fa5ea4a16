"""What staff's pages for one assignment share. In a course, its name starts each address."""

from typing import Any

from flask import Blueprint, current_app, g, render_template, url_for

from autograder.scoring.ledger import Ledger
from autograder.web.access import find_offering


def assignment_blueprint(name: str) -> Blueprint:
    pages = Blueprint(name, __name__)

    @pages.url_value_preprocessor
    def take_name(endpoint: str | None, values: dict[str, Any] | None) -> None:
        g.assignment = (values or {}).pop("assignment", None)

    @pages.url_defaults
    def give_name(endpoint: str, values: dict[str, Any]) -> None:
        values.setdefault("assignment", g.get("assignment"))

    @pages.before_request
    def find_ledger() -> None:
        g.offering = g.assignment and find_offering(g.assignment)
        g.ledger = g.offering.ledger if g.offering else current_app.config["LEDGER"]

    return pages


def current_ledger() -> Ledger:
    ledger: Ledger = g.ledger
    return ledger


def render(page: str, **context: Any) -> str:
    ledger = current_ledger()
    context |= {"problem": ledger.book.problem, "student_page": url_for("class.student")}
    return render_template(page, **{"snapshot": ledger.snapshot} | context)
