"""Turns whatever stopped a request into a page, or into JSON, that names the cause."""

import errno
import logging
import sqlite3

from flask import Blueprint, current_app, g, make_response, render_template, request
from flask_wtf.csrf import CSRFError
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from autograder.course.hand_in import Closed, WouldBeLate
from autograder.course.uploads import BadUpload
from autograder.errors import AutograderError
from autograder.store.gradebook import Conflict
from autograder.web.access import STAFF
from autograder.web.forms import BadForm
from autograder.web.http import DiskFull

_STATUSES: dict[type[Exception], int] = {
    BadForm: 400,
    Closed: 403,
    WouldBeLate: 409,
    BadUpload: 422,
}
pages = Blueprint("problems", __name__)
log = logging.getLogger(__name__)


def wants_json() -> bool:
    return request.path.startswith("/api/") or request.accept_mimetypes.best == "application/json"


def _problem(message: str, status: int) -> Response:
    if wants_json():
        return make_response({"problem": message}, status)
    # This page is also shown to strangers, so it holds nothing of the course's.
    return make_response(render_template("problem.html", message=message, status=status), status)


@pages.app_errorhandler(BadForm)
@pages.app_errorhandler(BadUpload)
@pages.app_errorhandler(Closed)
@pages.app_errorhandler(WouldBeLate)
def refused(error: Exception) -> Response:
    log.info("Refused %r: %r", g.member.id, str(error))
    return _problem(str(error), _STATUSES[type(error)])


@pages.app_errorhandler(Conflict)
def conflict(error: Conflict) -> Response:
    said = f"Not saved: {error.author or 'someone'} has changed this since you opened it."
    if wants_json():
        return make_response({"problem": said, "latest": error.version}, 409)
    return _problem(f"{said} Reload to see that change.", 409)


@pages.app_errorhandler(CSRFError)
def forged(error: CSRFError) -> Response:
    return _problem("This form is out of date, or came from another site. Reload the page.", 403)


@pages.app_errorhandler(HTTPException)
def http_error(error: HTTPException) -> Response:
    response = _problem(error.description or error.name, error.code or 500)
    response.headers.extend((name, value) for name, value in error.get_headers()[1:])
    if error.code == 401 and wants_json():
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


@pages.app_errorhandler(Exception)
def fault(error: Exception) -> Response:
    """Only staff are told the cause, which may name the server's files."""
    is_staff = bool(g.get("member")) and g.member.role in STAFF
    if isinstance(error, AutograderError) and is_staff:
        return _problem(str(error), 400)
    log.error("A request for %s failed.", request.url_rule, exc_info=error)
    if course := current_app.config["COURSE"]:
        course.note_fault("", f"A request for {request.url_rule} failed: {error!r}")
    if _is_full_disk(error):
        return http_error(DiskFull())
    ledger = g.get("ledger")
    cause = (ledger and ledger.book.problem) or f"The server met a fault: {error}."
    return _problem(cause if is_staff else "The server met a fault. Try again, or tell staff.", 500)


def _is_full_disk(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    # SQLite reports a quota, or a limit on a file's size, only as a failed write.
    full = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE)
    return getattr(error, "sqlite_errorcode", None) in full
