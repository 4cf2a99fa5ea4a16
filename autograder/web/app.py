"""Puts the application together, for a course or for one local user."""

import hashlib
import secrets
from datetime import UTC, datetime, timedelta, tzinfo
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import jinja2
import msgspec
from flask import Flask, current_app, g

from autograder.course.course import Course
from autograder.model.course import Member, Role
from autograder.model.settings import LatePolicy
from autograder.reports.pages import templates
from autograder.scoring.ledger import Ledger
from autograder.web import accounts, api, local_user, marking, problems, rendering, staff, students
from autograder.web.access import guard


def course_app(course: Course) -> Flask:
    app = _app(course.store.signing_key())
    address = urlsplit(course.settings.address)
    app.config.update(
        COURSE=course,
        PERMANENT_SESSION_LIFETIME=timedelta(accounts.SESSION_DAYS),
        SESSION_COOKIE_PATH=address.path.rstrip("/") or "/",
        SESSION_COOKIE_SECURE=address.scheme == "https",
    )
    for part in (accounts, api, staff, students):
        app.register_blueprint(part.pages)
    app.register_blueprint(marking.pages, url_prefix="/staff/assignments/<assignment>")
    return _compiled(app)


def review_app(ledger: Ledger, user: str, token: str) -> Flask:
    app = _app(secrets.token_hex(32))
    app.config.update(
        LEDGER=ledger,
        LOCAL_USER=Member(0, user, user, Role.INSTRUCTOR),
        TRUSTED_HOSTS=["127.0.0.1", "localhost"],
    )
    local_user.sign_in_by(token, app)
    app.register_blueprint(marking.pages)
    return _compiled(app)


def _app(secret: str) -> Flask:
    app = Flask(__name__)
    app.config.update(
        COURSE=None,
        LOCAL_USER=None,
        SECRET_KEY=secret,
        # Cookies take no account of ports, and one machine may serve several courses.
        SESSION_COOKIE_NAME=f"autograder-{hashlib.sha256(secret.encode()).hexdigest()[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
    )
    shared = templates()
    loaders = [loader for loader in (app.jinja_loader, shared.loader) if loader]
    app.jinja_options = {"loader": jinja2.ChoiceLoader(loaders), "trim_blocks": True}
    app.jinja_env.filters.update(shared.filters, markdown=rendering.markdown, when=_when)
    app.jinja_env.filters.update(outputs=rendering.outputs, fields=msgspec.structs.asdict)
    app.register_blueprint(problems.pages)
    return app


def _compiled(app: Flask) -> Flask:
    guard(app)
    for name in app.jinja_env.list_templates():  # Now, so that no first visit is slow.
        app.jinja_env.get_template(name)
    return app


def _when(time: datetime | str, policy: LatePolicy | None = None, seconds: bool = False) -> str:
    """Show a time in the course's zone, or failing that in the deadline's."""
    time = datetime.fromisoformat(time) if isinstance(time, str) else time
    course = current_app.config["COURSE"]
    policy = policy or (g.ledger.frame.outline.settings.late if "ledger" in g else None)
    zone: tzinfo | None = UTC
    if course and course.settings.zone:
        zone = ZoneInfo(course.settings.zone)
    elif policy:
        zone = ZoneInfo(policy.zone) if policy.zone else policy.due.tzinfo
    time = policy.in_zone(time) if policy else time
    local = time.astimezone(zone) if time.tzinfo else time
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M{':%S' if seconds else ''} %Z}".strip()
