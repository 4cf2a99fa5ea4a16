"""Signing in and out, and a member's own tokens."""

import logging

from flask import Blueprint, abort, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from autograder.course.people import sign_in_link
from autograder.model.course import Member, Role
from autograder.store.keys import KeyKind
from autograder.web.access import allow, current_member, served_course

SESSION_DAYS = 180
_SPENT = "This link has been used, or has expired. Ask staff for a new one."
pages = Blueprint("accounts", __name__)
log = logging.getLogger(__name__)


def start_session(member: Member) -> None:
    """The cookie holds a key that the server can revoke, and not just a name."""
    session.clear()
    session.permanent = True
    session["key"] = served_course().store.keys.issue(member.number, KeyKind.SESSION, SESSION_DAYS)
    log.info("Signed in %r", member.id)


@pages.get("/sign-in/<secret>")
@allow(is_public=True)
def confirm(secret: str) -> str:
    """Mail scanners open every link, so opening one does not use it up."""
    holder = served_course().store.holder(secret, KeyKind.LINK) or abort(403, _SPENT)
    return render_template("sign_in.html", holder=holder)


@pages.post("/sign-in/<secret>")
@allow(is_public=True)
def sign_in(secret: str) -> ResponseReturnValue:
    store = served_course().store
    start_session(store.member(store.keys.use_up(secret, KeyKind.LINK)) or abort(403, _SPENT))
    return redirect(url_for("students.home"), 303)


@pages.post("/sign-out")
@allow(*Role)
def sign_out() -> str:
    served_course().store.keys.use_up(session["key"], KeyKind.SESSION)
    session.clear()
    return render_template("problem.html", message="You have signed out.", status=200)


def _account_page(**new: str) -> str:
    tokens = served_course().store.keys.of(current_member().number, KeyKind.TOKEN)
    return render_template("account.html", tokens=tokens, **new)


@pages.get("/account")
@allow(*Role)
def account() -> str:
    return _account_page()


@pages.post("/account/link")
@allow(*Role)
def new_link() -> str:
    course = served_course()
    return _account_page(link=sign_in_link(course.store, course.settings, current_member()))


@pages.post("/account/token")
@allow(Role.STUDENT)
def new_token() -> str:
    keys = served_course().store.keys
    return _account_page(token=keys.issue(current_member().number, KeyKind.TOKEN))


@pages.post("/account/revoke")
@allow(Role.STUDENT)
def revoke() -> ResponseReturnValue:
    served_course().store.keys.revoke(current_member().number, request.form["digest"])
    return redirect(url_for(".account"), 303)
