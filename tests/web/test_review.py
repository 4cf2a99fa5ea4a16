"""Marking in a real browser, against the real server."""

import re
import shutil
import subprocess

import pytest
import requests
from playwright.sync_api import expect

from tests.helpers.course import (
    COMMAND,
    DOUBLE,
    ESSAY,
    RUBRIC,
    SQUARE,
    Course,
    cell,
    read_csv,
    with_essay,
    write,
)
from tests.helpers.decisions import decide
from tests.helpers.pages import click, mark, open_answer, press, status
from tests.helpers.server import csrf_token

LATE = "[late]\ndue = 2027-03-04T12:00:00Z\npercent_per_day = 50\n"
RUNS = "document.title='ran'"
MARKUP = f'<script>{RUNS}</script><img src=x onerror="{RUNS}"><a href="javascript:{RUNS}">link</a>'
SVG = f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="{RUNS}"/>'
OUTPUTS = [
    {"output_type": "display_data", "data": {kind: data}}
    for kind, data in (("text/html", MARKUP + SVG), ("image/svg+xml", SVG), ("text/latex", MARKUP))
]
HOSTILE = f"<img src=x onerror={RUNS}>"
CLASS = {
    "ada/hw/hw.ipynb": with_essay("It is linear: $2 \\cdot 2x = 4x$."),
    "ada/hw/timestamp.txt": "2027-03-04 13:00:00 UTC",
    "bo/hw/hw.ipynb": with_essay("No idea.", DOUBLE, "square = abs"),
    f"{HOSTILE}/hw/hw.ipynb": with_essay(
        f"{MARKUP} $\\text{{{MARKUP}}} \\href{{javascript:{RUNS}}}{{x}}$ ![](/remote.png)",
        cell(DOUBLE, outputs=OUTPUTS),
        f"square = abs\nraise ValueError({HOSTILE!r})",
    ),
}


@pytest.fixture
def course(tmp_path):
    course = Course(tmp_path, extra=ESSAY, settings=LATE + RUBRIC)
    course.grade(CLASS)
    return course


@pytest.fixture
def address(course):
    command = [*COMMAND, "review", course.out, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield re.search(r"http\S+", server.stdout.readline())[0]
        server.terminate()


@pytest.fixture
def page(browser, address):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(address)
        yield page


def test_marking_by_keyboard_reaches_the_scores_and_the_feedback(course, page):
    open_answer(page, "bo")
    mark(page, "2")
    page.keyboard.press("c")
    page.keyboard.type("Say 1 more thing, on linearity.")
    mark(page, "Escape")
    assert (course.scores()["bo"]["essay"], course.totals()["bo"]) == ("1", "3")
    assert "Say 1 more thing" in course.feedback("bo")

    open_answer(page, "ada")
    expect(page.locator(".answer .katex")).to_be_visible()
    press(page, "h")
    assert "ada" not in page.locator("main").inner_text()
    mark(page, "1", "2")
    page.get_by_role("button", name="Say 1 more thing").click()
    expect(status(page)).to_have_text("Saved.")
    assert "Say 1 more thing" in course.feedback("ada")

    page.get_by_text("Change the rubric").click()
    item = page.locator("form[data-kind=RubricPoints]").nth(1)
    item.get_by_label("Points").fill("0.5")
    click(page, item.get_by_role("button", name="Change"))
    assert [course.scores()[student]["essay"] for student in ("ada", "bo")] == ["2.5", "0.5"]


def test_marks_survive_regrading_and_are_flagged_if_the_answer_changes(course, page):
    open_answer(page, "bo")
    mark(page, "1")
    write(course.assignment, {"assignment.toml": "seed = 9\n" + LATE + RUBRIC})
    assert course.grade({})["bo"]["status"] == "graded"
    row = course.grade({"bo/hw/hw.ipynb": with_essay("A new idea.", DOUBLE, SQUARE)})["bo"]
    assert (row["essay"], row["total"], row["status"]) == ("2", "5", "needs review")
    page.reload()
    expect(page.get_by_text("has changed since it was marked")).to_be_visible()
    mark(page, "s")
    assert course.scores()["bo"]["status"] == "graded"


def test_two_tabs_cannot_overwrite_each_other(course, page):
    open_answer(page, "bo")
    other = page.context.new_page()
    other.goto(page.url)
    mark(page, "1")
    other.keyboard.press("2")
    expect(other.get_by_role("status")).to_contain_text("has changed this since")
    assert course.scores()["bo"]["essay"] == "2"


def test_override_extension_group_comment_and_export(course, page):
    click(page, page.get_by_role("link", name="ada"))
    page.locator("[data-question=essay] summary").click()
    form = page.locator("[data-question=essay] form")
    form.get_by_label("Score").fill("3")
    form.get_by_label("Reason").fill("Explained in person")
    click(page, form.get_by_role("button", name="Save"))
    assert (course.totals()["ada"], "Explained in person" in course.feedback("ada")) == ("3", True)

    form = page.locator("form[data-kind=Extension]")
    form.get_by_label("Extend to").fill("2027-03-05T12:00")
    form.get_by_label("Reason").fill("Illness")
    click(page, form.get_by_role("button", name="Grant"))
    assert (course.totals()["ada"], "Illness" in course.feedback("ada")) == ("6", False)
    expect(page.get_by_text("set essay to 3: Explained in person")).to_be_visible()

    click(page, page.get_by_role("link", name="Failure groups"))
    page.get_by_label("Comment").fill("See lecture 2.")
    click(page, page.get_by_role("button", name="Save"))
    assert sum("See lecture 2." in f.read_text() for f in course.out.glob("feedback/*")) == 2

    click(page, page.get_by_role("link", name="Exports"))
    with page.expect_download() as download:
        page.get_by_role("button", name="Download grades").click()
    assert read_csv(download.value.path())[2:] == [["", "", "", "ada", "", "6"]]


def test_the_class_table_sorts_filters_and_searches(page):
    students = page.locator("tbody tr:visible td:first-child")
    for _ in range(2):
        page.get_by_role("button", name="square").click()
    expect(students.first).to_have_text("ada")
    page.get_by_label("Search").fill("BO")
    expect(students).to_have_text(["bo"])
    page.get_by_label("Search").fill("")
    page.get_by_label("Status").select_option("needs marking")
    expect(students).to_have_count(3)


def test_nothing_a_student_wrote_runs_or_loads(course, browser, address):
    # Without the content security policy, so that the escaping alone is on trial.
    with browser.new_context(bypass_csp=True) as context:
        page, requested = context.new_page(), []
        page.on("request", lambda request: requested.append(request.url))

        def assert_inert():
            assert page.title() != "ran"
            active = (
                "[onerror], [onload], [href^=javascript], script:not([src='/static/review.js'])"
            )
            expect(page.locator(active)).to_have_count(0)

        page.goto(address)
        click(page, page.get_by_role("link", name=HOSTILE))
        expect(page.get_by_alt_text("Figure")).to_be_visible()
        assert_inert()
        open_answer(page, HOSTILE)
        assert_inert()
        for name in ("Class", "Failure groups", "Exports", "Report"):
            click(page, page.get_by_role("link", name=name, exact=True))
            assert_inert()
        for file in course.out.rglob("*.html"):
            page.goto(file.as_uri())
            assert_inert()
        assert not [url for url in requested if url.endswith(("/x", "remote.png"))]


def test_the_server_needs_its_token_and_refuses_other_sites(address):
    origin, token = address.split("/?token=")
    assert origin.startswith("http://127.0.0.1:")
    with requests.Session() as user:
        form_token = csrf_token(user.get(f"{origin}/exports?token={token}"))
        cookie = {"Cookie": "; ".join(map("=".join, user.cookies.items()))}

    def fetch(path, data=None, **headers):
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        method = "POST" if data else "GET"
        response = requests.request(
            method, origin + path, data=data, headers=headers, allow_redirects=False
        )
        return response.status_code, response.text

    form = "kind=GroupComment&subject=a&question=square&comment=x&seen=0"
    refusals = [
        fetch("/"),
        fetch("/scores.csv?token=wrong"),
        fetch("/", **cookie, Host="elsewhere.example"),
        fetch("/", **cookie, **{"Sec-Fetch-Site": "same-site"}),
        fetch("/decide", form, **cookie),
        fetch("/decide", f"{form}&csrf_token={form_token}", **cookie, Origin="http://127.0.0.1:1"),
    ]
    assert [status for status, _ in refusals] == [403, 403, 400, 403, 403, 403]
    assert not any(form_token in text for _, text in refusals)
    assert fetch("/decide", f"{form}&csrf_token={form_token}", **cookie)[0] == 303


def test_staff_settle_who_owns_what(course, page):
    write(course.folder, {"roster.csv": "ID,Group\nada,Red\ncy,Red\ndi,\ned,"})
    course.grade({}, "--roster", "roster.csv")

    def visit(student):
        click(page, page.get_by_role("link", name="Class"))
        click(page, page.get_by_role("link", name=student, exact=True))

    visit("bo")
    page.get_by_label("This belongs to").select_option("di")
    click(page, page.get_by_role("button", name="Assign"))
    visit(HOSTILE)
    click(page, page.get_by_role("button", name="Set aside"))
    for student in ("cy", "ed"):
        visit(student)
        page.get_by_text("Override the total").click()
        form = page.locator("[data-question=''] form[data-kind=Override]")
        form.get_by_label("Score").fill("0")
        form.get_by_label("Reason").fill("No work")
        click(page, form.get_by_role("button", name="Save"))
    assert {student: row["status"] for student, row in course.scores().items()} == {
        HOSTILE: "set aside",
        "ada": "needs marking",
        "bo": "needs marking",
        "cy": "graded",
        "ed": "graded",
    }
    course.run("export", course.out, "--to", "canvas")
    assert [(row[2], row[5]) for row in read_csv(course.out / "export/canvas.csv")[2:]] == [
        ("cy", "0"),
        ("ed", "0"),
    ]


def test_staff_accept_a_cause_and_pick_an_attempt(course, page):
    course.grade({"bo/hw/hw.ipynb": with_essay("No idea.", DOUBLE, "from absent import square")})
    decide(course, "Mark", "bo", "essay")
    assert course.scores()["bo"]["status"] == "needs review"
    click(page, page.get_by_role("link", name="Causes"))
    click(page, page.get_by_role("button", name="Accept these scores"))
    assert course.scores()["bo"]["status"] == "graded"
    click(page, page.get_by_role("link", name="bo"))
    click(page, page.get_by_role("button", name="Count this one"))
    expect(page.locator("[data-attempt='1']")).to_contain_text("counts")
    expect(page.get_by_label("Notebook")).to_contain_text("square = abs")


def test_an_unknown_owner_is_asked_for_and_cannot_be_accepted(course, page):
    write(course.folder, {"roster.csv": "ID\nada\ncy"})
    course.grade({}, "--roster", "roster.csv")
    click(page, page.get_by_role("link", name="bo", exact=True))
    expect(page.get_by_text("Whose is it?")).to_be_visible()
    expect(page.get_by_role("button", name="Accept as it stands")).to_have_count(0)


def test_marks_are_refused_once_the_results_have_been_replaced(course, page):
    open_answer(page, "bo")
    shutil.rmtree(course.out)
    course.grade({})
    page.keyboard.press("1")
    expect(status(page)).to_contain_text("nothing can be saved")
    assert course.scores()["bo"]["essay"] == ""


def test_a_groups_answer_is_unmarked_while_any_member_waits_for_it(course, page):
    write(course.folder, {"roster.csv": "ID,Group\nada,Red\naaron,Red\nbo,"})
    course.run("grade", "hw", "class", "--roster", "roster.csv")
    click(page, page.get_by_role("link", name="Mark essay"))
    waiting = page.get_by_text(re.compile(r"\d+ unmarked")).inner_text().split(", ")[1]
    decide(course, "Override", "aaron", "essay", score=0)
    page.reload()
    expect(page.get_by_text(re.compile(r"\d+ unmarked"))).to_contain_text(waiting)
