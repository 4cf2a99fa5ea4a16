"""Every route, as everyone."""

import re
from types import SimpleNamespace

import pytest
import requests

from autograder.model.course import CourseSettings
from autograder.web.app import course_app
from tests.helpers.course import DOUBLE, SQUARE, Course, notebook, write
from tests.helpers.server import Browser, Server, csrf_token, eventually

ANYONE = {"nobody", "student", "ta", "instructor", "token"}
MEMBERS, STAFF = {"student", "ta", "instructor"}, {"ta", "instructor"}
MAY_USE = {
    "static": ANYONE,
    "staff.health": ANYONE,
    "accounts.confirm": ANYONE,
    "accounts.sign_in": ANYONE,
    "accounts.account": MEMBERS,
    "accounts.new_link": MEMBERS,
    "accounts.sign_out": MEMBERS,
    "accounts.new_token": {"student"},
    "accounts.revoke": {"student"},
    "api.hand_in": {"token"},
    "api.attempt": {"token"},
    "students.home": MEMBERS,
    "students.handout": MEMBERS,
    "students.assignment": {"student"},
    "students.hand_in": {"student"},
    "students.files": {"student"},
    "students.notebook": {"student"},
    "students.request_regrade": {"student"},
    "staff.status": STAFF,
    "staff.set_stage": STAFF,
    "staff.try_again": STAFF,
    "staff.people": {"instructor"},
    "staff.change_access": {"instructor"},
}
FOR_STAFF = ("class.", "gradebook.", "marking.")
SECRETS = ("CHECK-SECRET", "return 2 * x", "BO-SECRET", "LATER-SECRET", "Bo Sample")


def rules():
    course = SimpleNamespace(store=SimpleNamespace(signing_key=lambda: "x"))
    course.settings = CourseSettings(())
    return list(course_app(course).url_map.iter_rules())


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("course"))
    write(
        course.folder / "assignments", {"hw/hw.ipynb": notebook("..."), "later/a": "LATER-SECRET"}
    )
    later = {name: (course.assignment / name).read_bytes() for name in ("hw.ipynb", "test_hw.py")}
    later["later.ipynb"] = later.pop("hw.ipynb")
    write(course.folder / "solutions/later", later)
    listed = 'assignments = ["hw", "later"]\nunopened = ["later"]'
    server = Server(course, "--jobs", 1, settings=listed)
    server.add_staff()
    with server:
        server.hand_in("ada", notebook("double = square = abs"))
        server.hand_in("bo", notebook(DOUBLE, SQUARE, "raise ValueError('BO-SECRET')"))
        yield server


def visitor(server, who):
    if id := {"student": "ada", "ta": "tam", "instructor": "ina"}.get(who):
        return server.browser(id)
    browser = Browser(server.address)
    browser.headers.update(server.bearer("ada") if who == "token" else {})
    return browser


def visit(server, browser, rule, assignment, attempt):
    values = {"name": assignment, "assignment": assignment, "attempt": attempt, "id": attempt}
    values |= {"filename": "hand_in.js", "secret": server.link("cy").rpartition("/")[2]}
    values |= {"id": f"{assignment}-{attempt}"} if rule.endpoint == "api.attempt" else {}
    path = re.sub(r"<(?:\w+:)?(\w+)>", lambda found: str(values[found[1]]), rule.rule)
    if "GET" in rule.methods:
        return browser.get(path, params={"id": "bo", "question": "double"})
    fields = {"csrf_token": csrf_token(browser.get(server.link("di")))}
    return browser.post(path, fields, allow_redirects=False)


@pytest.mark.parametrize("who", sorted(ANYONE))
def test_each_route_lets_in_just_those_whom_it_is_for(server, who):
    for rule in rules():
        allowed = STAFF if rule.endpoint.startswith(FOR_STAFF) else MAY_USE[rule.endpoint]
        status = visit(server, visitor(server, who), rule, "hw", 1).status_code
        assert (status not in (401, 403)) == (who in allowed), (rule, status)
        assert status < 500, rule


@pytest.mark.parametrize("who", ["student", "token"])
@pytest.mark.parametrize(("assignment", "attempt"), [("hw", 2), ("later", 1), ("hw", 10**30)])
def test_no_route_gives_a_student_what_is_not_theirs(server, who, assignment, attempt):
    for rule in rules():
        response = visit(server, visitor(server, who), rule, assignment, attempt)
        assert not [secret for secret in SECRETS if secret in response.text], rule
        if "id" in rule.arguments or (assignment == "later" and "name" in rule.arguments):
            assert response.status_code in (401, 403, 404), rule
    assert "later" not in server.browser("ada").get("/").text.partition("<body>")[2]


def test_staff_open_an_assignment(server):
    student = server.browser("di")
    server.move("open", "later")
    assert student.get("/assignments/later/handout").ok
    server.move("not open", "later")
    assert student.get("/assignments/later/handout").status_code == 404


def test_every_form_needs_its_own_page(server):
    forms = [r for r in rules() if "POST" in r.methods and not r.endpoint.startswith("api.")]
    for browser in (server.browser("ada"), server.browser("ina")):
        token = csrf_token(browser.get("/account"))
        for rule in forms:
            path = re.sub("<.*?>", "hw", rule.rule)
            assert browser.post(path).status_code == 403
            elsewhere = {"Origin": "http://127.0.0.1:1"}
            assert browser.post(path, {"csrf_token": token}, headers=elsewhere).status_code == 403


def test_a_link_works_once_and_expires(server):
    link = server.course.run("people", "link", "cy").stdout.strip()
    first, second = Browser(server.address), Browser(server.address)
    tokens = [csrf_token(browser.get(link)) for browser in (first, second)]
    assert "Cy Sample" in first.post(link, {"csrf_token": tokens[0]}).text
    assert second.post(link, {"csrf_token": tokens[1]}).status_code == 403
    assert second.get("/").status_code == 401

    settings = (server.course.folder / "course.toml").read_text()
    write(server.course.folder, {"course.toml": f"{settings}\nlink_days = 1e-9"})
    brief = server.course.run("people", "link", "cy").stdout.strip()
    write(server.course.folder, {"course.toml": settings})
    assert "expired" in requests.get(brief).text


def test_a_session_ends_on_signing_out_and_on_removal(server):
    browser = server.browser("cy")
    copied = dict(browser.cookies)
    assert requests.get(server.address, cookies=copied).ok
    browser.send_form("/sign-out")
    assert requests.get(server.address, cookies=copied).status_code == 401

    server.add("ID\nzed")
    browser = server.browser("zed")
    assert browser.get("/assignments/hw").ok
    server.course.run("people", "remove", "zed")
    assert browser.get("/").status_code == 401
    eventually(lambda: requests.get(f"{server.address}/health").json() == {"status": "ok"})
