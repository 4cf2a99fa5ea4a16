"""Puts the application together, for a course or for one local user."""

import hashlib
import secrets
from datetime import timedelta
from urllib.parse import urlsplit

import jinja2
from flask import Flask

from autograder.course.course import Course
from autograder.model.course import Member, Role
from autograder.reports import rendering
from autograder.reports.pages import templates
from autograder.scoring.ledger import Ledger
from autograder.web import (
    accounts,
    api,
    class_pages,
    gradebook,
    local_user,
    marking,
    problems,
    staff,
    students,
    times,
)
from autograder.web.access import guard
from autograder.web.history import in_words


def course_app(course: Course) -> Flask:
    app = _app(course.store.signing_key())
    address = urlsplit(course.settings.address)
    app.config.update(
        COURSE=course,
        PERMANENT_SESSION_LIFETIME=timedelta(accounts.SESSION_DAYS),
        SESSION_COOKIE_PATH=address.path.rstrip("/") or "/",
        SESSION_COOKIE_SECURE=address.scheme == "https",
    )
    for part in (accounts, api, gradebook, staff, students):
        app.register_blueprint(part.pages)
    for part in (class_pages, marking):
        app.register_blueprint(part.pages, url_prefix="/staff/assignments/<assignment>")
    return _compiled(app)


def review_app(ledger: Ledger, user: str, token: str) -> Flask:
    app = _app(secrets.token_hex(32))
    app.config.update(
        LEDGER=ledger,
        LOCAL_USER=Member(secrets.randbits(60), user, user, Role.INSTRUCTOR),
        TRUSTED_HOSTS=["127.0.0.1", "localhost"],
    )
    local_user.sign_in_by(token, app)
    for part in (class_pages, marking):
        app.register_blueprint(part.pages)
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
    app.jinja_env.filters.update(shared.filters, markdown=rendering.markdown, in_words=in_words)
    app.jinja_env.filters.update(outputs=rendering.outputs, highlighted=rendering.highlighted)
    app.jinja_env.filters.update(when=times.when, as_typed=times.as_typed)
    app.register_blueprint(problems.pages)
    return app


def _compiled(app: Flask) -> Flask:
    guard(app)
    for name in app.jinja_env.list_templates():  # Now, so that no first visit is slow.
        app.jinja_env.get_template(name)
    return app
