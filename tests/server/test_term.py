"""A small term, as two TAs and a student, in a real browser."""

import csv
import json
import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.helpers.course import DOUBLE, ESSAY, RUBRIC, SQUARE, Course, with_essay, write
from tests.helpers.pages import choose, click, mark, press, sign_in
from tests.helpers.server import STAFF, Server

NOW = datetime.now(UTC).replace(microsecond=0)
ROSTER = "ID,Name,Section\nada,Ada Sample,A\nbo,Bo Sample,A\ncy,Cy Sample,B\ndi,Di Sample,B"
SETTINGS = """
assignments = ["hw", "hw2", "quiz"]
slip_days = 2
[categories.homework]
weight = 3
assignments = ["hw", "hw2"]
drop_lowest = 1
[categories.tests]
weight = 1
assignments = ["quiz"]
"""


def due(hours_ago):
    time = NOW - timedelta(hours=hours_ago)
    return f"[late]\ndue = {time.isoformat()}\npercent_per_day = 10\n"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("term"), extra=ESSAY, settings=due(23) + RUBRIC)
    plain = Course(tmp_path_factory.mktemp("plain")).assignment
    for name, settings in (("hw2", due(47)), ("quiz", due(-24))):
        files = {f"{name}.ipynb": (plain / "hw.ipynb").read_bytes(), "assignment.toml": settings}
        write(
            course.folder / "solutions" / name,
            files | {"test_hw.py": (plain / "test_hw.py").read_bytes()},
        )
    server = Server(course, "--jobs", 1, settings=SETTINGS, roster=ROSTER)
    server.add(STAFF["ta"] + "uma,Uma Sample", "--role", "ta")
    with server:
        yield server


def gradebook(server):
    lines = server.browser("tam").get("/staff/gradebook.csv").text.splitlines()
    return {row[0]: row[2:] for row in csv.reader(lines)}


def test_from_hand_in_through_a_regrade_request_to_the_totals(server, browser):
    ada, tam, uma = pages = [browser.new_context().new_page() for _ in range(3)]
    for page, id in zip(pages, ("ada", "tam", "uma"), strict=True):
        sign_in(page, server.link(id))
    click(tam, tam.get_by_role("link", name="Extensions"))
    extensions = b"Extensions\n\nid;Assignment;Days;Reason\nBO;;1,5;Standing\ncy;HW 2;2 days;Ill\n"
    tam.get_by_label("File of extensions").set_input_files(
        {"name": "e.csv", "mimeType": "text/csv", "buffer": extensions}
    )
    click(tam, tam.get_by_role("button", name="Grant them all"))
    expect(tam.get_by_text("Granted 2.")).to_be_visible()

    click(ada, ada.get_by_role("link", name="hw", exact=True))
    choose(ada, with_essay("It is $2x$.", DOUBLE, "square = abs"))
    ada.get_by_role("button", name="Hand in").click()
    expect(ada.get_by_text("You have full marks in 1 of 2 questions")).to_be_visible()
    for id in ("bo", "cy"):
        server.hand_in(id, with_essay(f"From {id}."))
    for id in ("ada", "bo", "cy"):
        server.hand_in(id, with_essay("", DOUBLE, SQUARE), to="hw2")
        server.hand_in(id, with_essay("", DOUBLE, "square = abs"), to="quiz")
    for name in ("hw", "hw2", "quiz"):
        server.sheet(name)
        tam.goto(f"{server.address}/staff/assignments/{name}/")
        tam.get_by_text("with nothing handed in").click()
        click(tam, tam.get_by_role("button", name="Give each of them 0"))

    for page in (tam, uma):
        page.goto(f"{server.address}/staff/assignments/hw/mark?question=essay")
    assert tam.locator("h1").inner_text() != uma.locator("h1").inner_text()
    mark(tam, "1")
    mark(uma, "1")
    press(uma, "u")
    mark(uma, "1")
    press(uma, "u")
    expect(uma.get_by_text("Every answer here is marked.")).to_be_visible()
    rows = uma.get_by_label("Markers").locator("tr")
    expect(rows).to_have_text([re.compile(t) for t in ("Mean", "Tam.*12.00", "Uma.*22.00")])
    uma.get_by_label("Share of the marking").select_option("section:B")
    click(uma, uma.get_by_role("button", name="Go"))
    expect(uma.locator("h1")).to_have_text("essay: Cy Sample")

    tam.goto(f"{server.address}/staff/assignments/hw/student?id=ada")
    tam.locator("[data-cell='1'] [data-line='2']").click()
    tam.keyboard.type("Neat line.")
    press(tam, "Enter")
    assert "Neat line." not in server.browser("ada").get("/assignments/hw/notebook").text
    tam.goto(f"{server.address}/staff")
    for name in ("hw", "hw2", "quiz"):
        for action in ("Close", "Release grades"):
            click(tam, tam.get_by_label(name, exact=True).get_by_role("button", name=action))

    ada.reload()
    expect(ada.locator(".score")).to_have_text("3.6 / 6")
    essay = ada.locator("[data-question=essay]")
    essay.get_by_text("Ask for a regrade").click()
    essay.get_by_role("textbox").fill("I gave an example.")
    click(ada, essay.get_by_role("button"))
    click(ada, ada.get_by_role("link", name="Your notebook, with 1 comment"))
    expect(ada.locator("[data-cell='1']")).to_contain_text("on line 2: Neat line.")
    with ada.expect_download() as download:
        ada.get_by_role("link", name="Download hw.ipynb").click()
    assert "Neat line." in json.loads(download.value.path().read_text())["cells"][1]["source"]

    uma.goto(f"{server.address}/staff/assignments/hw/requests")
    click(uma, uma.get_by_role("link", name="Change the mark"))
    mark(uma, "2")
    click(uma, uma.get_by_role("link", name="Requests"))
    uma.get_by_label("Reply").fill("So you did.")
    click(uma, uma.get_by_role("button", name="Reply"))
    uma.get_by_label("They close on").fill("2020-01-01T00:00")
    click(uma, uma.get_by_role("button", name="Change"))
    click(ada, ada.get_by_role("link", name="Back to hw"))
    expect(essay).to_contain_text("So you did.")
    expect(ada.get_by_text("Ask for a regrade")).to_have_count(0)
    asked = {"question": "double", "reason": "Please."}
    assert server.browser("ada").send_form("/assignments/hw/requests", asked).status_code == 409

    # Ada's slip days both go on hw2, which was due first. Bo has a day and a half more for each.
    assert gradebook(server) == {
        "student": [
            "hw (of 6)",
            "hw2 (of 3)",
            "quiz (of 3)",
            "slip_days",
            "percent_so_far",
            "percent",
        ],
        "ada": ["4.5", "3", "2", "2", "91.6667", "91.6667"],
        "bo": ["5", "3", "2", "1", "91.6667", "91.6667"],
        "cy": ["5", "3", "2", "1", "91.6667", "91.6667"],
        "di": ["0", "0", "0", "0", "0", "0"],
    }
    ada.goto(server.address)
    expect(ada.get_by_text("Your course total is 91.7%.")).to_be_visible()


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("di,quiz,03/04/2099", "not a clear date"),
        ("di,quiz,March 2099", "not a clear date"),
        ("di,quiz,2099-03-04 09:00 XYZ", "not a clear date"),
        ("di,quiz,2001-01-01", "no later than the deadline"),
        ("di,quizz,2099-03-04", "Did you mean"),
        ("nobody,quiz,2099-03-04", "Nobody in the course"),
        ("di,,2099-03-04", "needs an assignment"),
        ("di,quiz,13/04/2099 5pm", "Mon 13 Apr 2099, 17:00 UTC"),
        ('di,quiz,"Apr 14, 2099 09:30 +01:00"', "Tue 14 Apr 2099, 08:30 UTC"),
    ],
)
def test_a_file_of_extensions_is_read_as_it_was_meant_or_not_at_all(server, row, said):
    files = {"file": ("e.csv", f"ID,Assignment,Until\n{row}")}
    assert said in server.browser("tam").send_form("/staff/extensions", files=files).text
