"""The marking screens in ordinary, hurried use, in a real browser."""

import base64
import io
import random
import re
import subprocess
import time

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.helpers.course import (
    CHECKS,
    COMMAND,
    DOUBLE,
    ESSAY,
    ESSAY_PROMPT,
    RUBRIC,
    SQUARE,
    Course,
    cell,
    notebook,
    question,
    with_essay,
    write,
)
from tests.helpers.decisions import decide
from tests.helpers.pages import click, mark, open_answer, press, status
from tests.helpers.server import eventually

LATE = "[late]\ndue = 2027-03-04T12:00:00\nzone = 'Asia/Tokyo'\npercent_per_day = 50\n"
MATHS = r"""With C<Copt it underfits, and with C>Copt it overfits: $a_1 < b_1 * c_1 * d$.

\begin{aligned} x &= \binom{n}{2} \\ y &= \boxed{\operatorname*{argmin}_w \|w\|} \end{aligned}"""


def picture(width):
    noise = Image.frombytes("RGB", (width, width), random.Random(0).randbytes(3 * width * width))
    noise.save(saved := io.BytesIO(), "PNG")
    return base64.b64encode(saved.getvalue()).decode()


def rich_answer():
    drawn = [{"output_type": "display_data", "data": {"image/png": picture(30)}}]
    attached = {"a b.png": {"image/png": picture(20)}}
    return notebook(
        *(DOUBLE, SQUARE, cell(ESSAY_PROMPT, "markdown"), cell(MATHS, "markdown")),
        cell("![](attachment:a%20b.png)", "markdown", attachments=attached),
        cell(f"![](data:image/png;base64,{picture(130)})\n\nThe end.", "markdown"),
        cell("for x in 'a': pass", outputs=drawn),
    )


CLASS = {
    "ada.ipynb": rich_answer(),
    "bo.ipynb": with_essay("One.", DOUBLE, "square = abs"),
    "cy.ipynb": with_essay("Two.", DOUBLE, "square = lambda x: y"),
    "di.ipynb": with_essay("", "double = abs", SQUARE),
    "ed.ipynb": with_essay(" "),
}


@pytest.fixture
def course(tmp_path):
    course = Course(tmp_path, extra=ESSAY, settings=LATE + RUBRIC)
    course.grade(CLASS)
    return course


@pytest.fixture
def page(course, browser):
    command = [*COMMAND, "review", course.out, "--no-browser", "--marker", "Tam Sample"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        with browser.new_context() as context:
            page = context.new_page()
            page.goto(re.search(r"http\S+", server.stdout.readline())[0])
            yield page
        server.terminate()


def essays(course):
    return {student: row["essay"] for student, row in course.scores().items()}


def test_an_answer_looks_as_it_did_in_jupyter(course, page):
    open_answer(page, "ada")
    answer = page.locator(".answer")
    expect(answer.locator(".katex")).to_have_count(2)
    expect(answer.locator(".katex .fbox")).to_be_visible()
    expect(answer.locator(".py-k").first).to_have_text("for")
    for shown in (answer, page.locator(".answer")):
        expect(shown).to_contain_text("With C<Copt it underfits, and with C>Copt it overfits")
        expect(shown).to_contain_text("The end.")
        widths = shown.locator("img").evaluate_all("all => all.map(own => own.naturalWidth)")
        assert widths == [20, 130, 30]
        page.goto((course.out / "feedback/ada.html").as_uri())


def test_quick_keys_and_typed_text_are_never_lost(course, page):
    open_answer(page, "bo")
    page.route("**/*", lambda route: (time.sleep(0.2), route.continue_()))
    page.keyboard.type("12n2cSay why.")
    expect(page.get_by_label("Comment")).to_have_value("Say why.")
    second = page.locator("h1").inner_text().removeprefix("essay: ")
    page.unroute_all(behavior="wait")
    page.keyboard.type(" Please.")
    page.reload()
    expect(page.get_by_label("Comment")).to_have_value("Say why. Please.")
    assert (essays(course)["bo"], essays(course)[second]) == ("3", "1")

    click(page, page.get_by_role("link", name="Failure groups"))
    groups = page.locator("section")
    expect(groups).to_have_count(3)
    expect(groups.filter(has_text="raised NameError")).to_contain_text("cy")
    for number, box in enumerate(page.get_by_label("Comment").all()):
        box.fill(f"Comment {number}")
    click(page, page.get_by_role("button", name="Save").last)
    page.go_back()
    page.go_forward()
    for number, box in enumerate(page.get_by_label("Comment").all()):
        expect(box).to_have_value(f"Comment {number}")
    expect(page.get_by_text("Not saved yet.")).to_have_count(2)


def test_only_a_deliberate_score_counts(course, page):
    open_answer(page, "bo")
    page.keyboard.type("11cA note.")
    page.keyboard.press("Escape")
    expect(status(page)).to_have_text("Saved, and still unmarked.")
    assert essays(course)["bo"] == ""
    page.get_by_label("Other points").fill("35")
    expect(status(page)).to_contain_text("A score is from 0 to 3")
    page.get_by_label("Other points").fill("0,5")
    page.get_by_role("button", name="Save").dblclick()
    expect(status(page)).to_have_text("Saved.")
    assert essays(course)["bo"] == "0.5"
    assert re.search(
        r"(?s)Says linear.*0 / 2.*Other points.*\+0.5.*Staff comment", course.feedback("bo")
    )

    decide(course, "Mark", "bo", "essay", item=["Says linear"])
    page.get_by_label("Comment").fill("Mine.")
    expect(status(page)).to_contain_text("Sample TA has changed this")
    assert essays(course)["bo"] == "2"
    page.get_by_role("button", name="Save mine instead").click()
    expect(status(page)).to_have_text("Saved.")
    assert (essays(course)["bo"], "Mine." in course.feedback("bo")) == ("0.5", True)

    open_answer(page, "di")
    mark(page, "0")
    assert (essays(course)["di"], essays(course)["ed"]) == ("0", "0")
    page.get_by_label("Mark this one apart").check()
    page.locator("h1").click()
    mark(page, "2")
    assert (essays(course)["di"], essays(course)["ed"]) == ("1", "0")


def test_the_rubric_can_be_changed_but_not_past_the_question(course, page):
    open_answer(page, "bo")
    mark(page, "1", "2")
    page.get_by_text("Change the rubric").click()
    forms = page.locator("form[data-kind=RubricPoints]")
    forms.last.get_by_label("New item").fill("Is brief")
    forms.last.get_by_label("Points").fill("10")
    forms.last.get_by_role("button").click()
    expect(forms.last).to_contain_text("cannot be worth more")
    forms.last.get_by_label("Points").fill("0,5")
    click(page, forms.last.get_by_role("button"))
    forms.first.get_by_label("Item").fill("Calls it linear")
    click(page, forms.first.get_by_role("button", name="Change"))
    page.on("dialog", lambda dialog: dialog.accept())
    click(page, forms.nth(1).get_by_role("button", name="Remove"))
    expect(page.locator(".item .grow")).to_have_text(["Calls it linear", "Is brief"])
    assert (essays(course)["bo"], course.scores()["bo"]["status"]) == ("2", "graded")


def test_marking_goes_on_through_a_regrade_and_finds_what_it_flags(course, page):
    write(course.assignment, {"test_hw.py": CHECKS + "\nimport time\ndef slow(): time.sleep(1)"})
    write(course.folder, {"class/zed.ipynb": with_essay("Slow.", "while True: pass")})
    with subprocess.Popen(
        [*COMMAND, "grade", "hw", "class", "--jobs", "1"], cwd=course.folder
    ) as run:
        eventually(lambda: page.reload() and page.get_by_role("link", name="zed").count())
        open_answer(page, "bo")
        mark(page, "1")
        run.terminate()
    write(course.folder, {"class/zed.ipynb": with_essay("One.")})
    assert course.grade({})["bo"]["status"] == course.scores()["zed"]["status"] == "graded"
    for student in ("ada", "cy", "di"):
        decide(course, "Mark", student, "essay")
    course.grade({"cy.ipynb": with_essay("Changed.")})
    page.reload()
    press(page, "u")
    expect(page.locator("h1")).to_have_text("essay: cy")
    expect(page.get_by_text("1 unmarked")).to_be_visible()


def test_staff_are_told_of_what_has_no_effect_and_the_report_follows(course, page):
    decide(course, "Override", "bo", "essay", score=1)
    open_answer(page, "bo")
    page.keyboard.press("1")
    expect(status(page)).to_contain_text("no effect")
    click(page, page.get_by_role("link", name="The whole notebook"))
    expect(page.get_by_text("Due Thu 4 Mar 2027, 12:00 JST")).to_be_visible()
    form = page.locator("form[data-kind=Extension]")
    form.get_by_label("Extend to").fill("2027-03-04T11:00")
    form.get_by_label("Reason").fill("Illness")
    form.get_by_role("button").click()
    expect(form).to_contain_text("no effect")
    page.set_viewport_size({"width": 500, "height": 400})
    page.get_by_role("button", name="Set aside").scroll_into_view_if_needed()
    click(page, page.get_by_role("button", name="Set aside"))
    assert page.evaluate("scrollY") > 0
    page.get_by_text("Override the total").click()
    form = page.locator("[data-question=''] form[data-kind=Override]")
    form.get_by_label("Score").fill("1")
    form.get_by_label("Reason").fill("Agreed")
    form.get_by_role("button").click()
    expect(form).to_contain_text("no effect")

    def report():
        return re.findall(
            r"<h2>(\w+)</h2>\s*<strong>(.*?)<", (course.out / "report.html").read_text()
        )

    means = [("double", "mean 1.50 / 2"), ("square", "mean 0.75 / 1")]
    eventually(lambda: report() == [*means, ("essay", "not marked yet")])
    decide(course, "Override", "di", "double", score=0)
    assert report()[:2] == [means[1], ("double", "mean 2.00 / 2")]


def test_a_class_with_many_questions_has_its_totals_in_view(tmp_path, browser):
    cells = [
        part
        for n in range(24)
        for part in question(f"question_{n}", 1, f"a{n} = 1", config="manual: true")
    ]
    course = Course(
        tmp_path, cells=[*question("double", 2, DOUBLE), *question("square", 1, SQUARE), *cells]
    )
    course.grade({"ada.ipynb": notebook(DOUBLE, SQUARE)})
    command = [*COMMAND, "review", course.out, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        page = browser.new_page()
        page.goto(re.search(r"http\S+", server.stdout.readline())[0])
        server.terminate()
    for column in ("Name", "Total", "Status", "Late"):
        expect(page.get_by_role("button", name=column)).to_be_in_viewport()
