"""Who is asking, and whether they may. A view that does not say who may use it is closed to all."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from flask import Flask, abort, current_app, g, request, session
from flask_wtf.csrf import CSRFProtect
from werkzeug import Response

from autograder.course.course import Course
from autograder.course.offering import Offering
from autograder.model.course import Member, Role, Stage
from autograder.store.keys import KeyKind

STAFF = (Role.TA, Role.INSTRUCTOR)
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; font-src 'self'; "
    "img-src data:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
csrf = CSRFProtect()


@dataclass(frozen=True)
class Access:
    roles: tuple[Role, ...] = ()
    by_token: bool = False
    """A token is the only way in, and opens nothing else."""
    is_public: bool = False


def allow[V: Callable[..., Any]](
    *roles: Role, by_token: bool = False, is_public: bool = False
) -> Callable[[V], V]:
    def mark(view: V) -> V:
        vars(view)["access"] = Access(roles, by_token, is_public)
        return view

    return mark


def served_course() -> Course:
    course: Course = current_app.config["COURSE"]
    return course


def current_member() -> Member:
    member: Member = g.member
    return member


def find_offering(name: str) -> Offering:
    """To a student, one that is not open yet does not exist."""
    offering = served_course().offering(name)
    is_staff = current_member().role in STAFF
    if offering is None or (offering.stage is Stage.UNOPENED and not is_staff):
        abort(404, "There is no such assignment.")
    return offering


def by_session() -> Member | None:
    if local := current_app.config["LOCAL_USER"]:
        return local if session.get("is_local") else None
    return served_course().store.holder(session.get("key", ""), KeyKind.SESSION)


def by_token() -> Member | None:
    given = request.authorization
    token = given.token if given and given.type == "bearer" else None
    return served_course().store.holder(token, KeyKind.TOKEN) if token else None


def guard(app: Flask) -> None:
    app.config.update(WTF_CSRF_CHECK_DEFAULT=False, WTF_CSRF_TIME_LIMIT=None)
    csrf.init_app(app)
    app.before_request(_admit)
    app.after_request(_harden)


def _admit() -> None:
    g.member = None
    if request.endpoint in (None, "static"):
        return
    access = getattr(current_app.view_functions[request.endpoint or ""], "access", Access())
    g.member = by_token() if access.by_token else by_session()
    if not access.is_public:
        _require(access, g.member)
    if not access.by_token:  # No browser sends a token unasked.
        _require_own_page()
        csrf.protect()


def _require(access: Access, member: Member | None) -> None:
    if member is None and access.by_token:
        abort(401, "The token is missing, wrong or revoked.")
    if member is None and current_app.config["LOCAL_USER"]:
        abort(403, "Open the address that `autograder review` printed. It holds the token.")
    if member is None:
        abort(401, "You are not signed in. Open your personal link, or ask staff for a new one.")
    if member.role not in access.roles:
        abort(403, f"This is not for a {'TA' if member.role is Role.TA else member.role}.")


def _require_own_page() -> None:
    """Another port on this machine is the same site to a cookie, but not the same origin."""
    is_link = request.method == "GET" and request.headers.get("Sec-Fetch-Mode") == "navigate"
    is_foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    is_foreign |= request.origin not in (None, f"{request.scheme}://{request.host}")
    if is_foreign and not is_link:
        abort(403, "This request came from another site.")


def _harden(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["Cache-Control"] = "no-cache" if request.endpoint == "static" else "no-store"
    return response
