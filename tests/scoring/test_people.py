"""A person stays the same whatever they are called, and every attempt of theirs is kept."""

import pytest

from autograder.web.forms import BadForm
from tests.helpers.course import HALF_RIGHT, RIGHT, Course, notebook, write
from tests.helpers.decisions import accept, decide, opened, snapshot

LATE = "[late]\ndue = 2027-03-04T12:00:00Z\npercent_per_day = 20\n"
ROSTER = "ID,Username,Name\n001,ada,Ada Sample\n002,bo,Bo Sample\n003,cy,Cy Sample"


def on(day, student, data):
    return {f"Lab_{student}_attempt_2027-03-{day:02}-09-00-00_hw.ipynb": data}


def with_roster(folder, settings=LATE):
    course = Course(folder, settings=settings)
    write(folder, {"roster.csv": ROSTER})
    course.grade({"cy.ipynb": RIGHT}, "--roster", "roster.csv")
    return course


def by_name(course):
    return {row["name"]: (row["total"], row["status"]) for row in course.scores().values()}


@pytest.mark.parametrize(
    "later_roster",
    [ROSTER, "Username,Full name\nada,Ada Sample\ncy,Cy Sample"],
    ids=["same", "other"],
)
def test_an_extension_for_a_missing_student_waits_for_their_work(tmp_path, later_roster):
    course = with_roster(tmp_path)
    decide(course, "Extension", "001", until="2027-03-10T12:00")
    write(tmp_path, {"roster.csv": later_roster})
    course.grade(on(6, "ada", RIGHT), "--roster", "roster.csv")
    assert by_name(course)["Ada Sample"] == ("3", "graded")


def test_one_id_in_two_rosters_does_not_make_two_people_one(tmp_path):
    course = with_roster(tmp_path)
    decide(course, "Extension", "001", until="2027-03-10T12:00")
    write(tmp_path, {"roster.csv": "ID,Email,Name\n001,di@example.org,Di Sample"})
    course.grade(on(6, "di", RIGHT), "--roster", "roster.csv")
    assert by_name(course)["Di Sample"] == ("1.8", "graded")


def test_a_decision_made_before_the_roster_came_still_counts(tmp_path):
    course = Course(tmp_path, settings=LATE)
    course.grade(on(6, "ada", RIGHT))
    decide(course, "Extension", "ada", until="2027-03-10T12:00")
    write(tmp_path, {"roster.csv": ROSTER})
    assert course.grade({}, "--roster", "roster.csv")["ada"]["total"] == "3"


@pytest.mark.parametrize("student", ["ada", "001", "stranger"])
def test_a_doubtful_owner_cannot_be_accepted_as_it_stands(tmp_path, student):
    course = with_roster(tmp_path)
    course.grade({"ada.ipynb": RIGHT, "001.ipynb": HALF_RIGHT, "stranger.ipynb": RIGHT})
    with pytest.raises(BadForm):
        accept(course, student)
    assert course.scores()[student]["status"] == "needs review"


def test_a_duplicate_counts_once_staff_say_whose_each_is(tmp_path):
    course = with_roster(tmp_path)
    course.grade({"ada.ipynb": RIGHT, "001.ipynb": HALF_RIGHT})
    decide(course, "BelongsTo", "ada", person="001")
    assert course.scores()["001"]["status"] == "needs review"
    decide(course, "BelongsTo", "001", person="002")
    assert by_name(course)["Ada Sample"] == ("3", "graded")
    assert by_name(course)["Bo Sample"] == ("2", "graded")


def test_two_names_of_one_person_become_one_row(tmp_path):
    course = with_roster(tmp_path)
    course.grade({"ada.ipynb": RIGHT, "Untitled.ipynb": HALF_RIGHT})
    decide(course, "BelongsTo", "Untitled", person="001")
    [ada] = [standing for standing in snapshot(course).standings if standing.name == "Ada Sample"]
    assert (len(ada.attempts), ada.status) == (2, "needs review")
    decide(course, "Pick", ada.student, attempt=ada.attempts[1].id)
    assert by_name(course)["Ada Sample"] == ("3", "graded")


def test_another_untitled_notebook_is_a_new_stray(tmp_path):
    course = with_roster(tmp_path)
    course.grade({"Untitled.ipynb": RIGHT})
    decide(course, "BelongsTo", "Untitled", person="001")
    course.grade({"Untitled.ipynb": HALF_RIGHT})
    assert by_name(course)["Ada Sample"] == ("3", "graded")
    assert by_name(course)[""] == ("2", "needs review")
    decide(course, "BelongsTo", "Untitled (2)", person="002")
    course.grade({})
    assert by_name(course)["Bo Sample"] == ("2", "graded")


def test_an_lms_account_stays_with_its_person(tmp_path):
    course = with_roster(tmp_path, "")
    course.run("grade", "hw", write(tmp_path / "a", {"nickname_4812_1_hw.ipynb": HALF_RIGHT}))
    decide(course, "BelongsTo", "4812", person="001")
    course.run("grade", "hw", write(tmp_path / "b", {"nickname_4812_2_hw.ipynb": RIGHT}))
    assert by_name(course)["Ada Sample"] == ("3", "graded")


def test_a_late_attempt_does_not_take_the_first_ones_place(tmp_path):
    course = Course(tmp_path, settings=LATE)
    course.grade(on(1, "ada", HALF_RIGHT))
    assert course.grade(on(7, "ada", RIGHT))["ada"]["total"] == "1.2"
    first, second = snapshot(course).by_student["ada"].attempts
    with opened(course) as gradebook:
        kept = [gradebook.book.contents(attempt.id).files for attempt in (first, second)]
    assert kept == [{"hw.ipynb": HALF_RIGHT}, {"hw.ipynb": RIGHT}]
    decide(course, "Pick", "ada", attempt=first.id)
    assert course.totals() == {"ada": "2"}
    row = course.grade(on(8, "ada", RIGHT))["ada"]
    assert (row["total"], row["status"]) == ("2", "needs review")


def test_the_best_attempt_is_the_best_after_its_penalty(tmp_path):
    course = Course(tmp_path, settings='attempt_that_counts = "best"\n' + LATE)
    files = on(1, "ada", HALF_RIGHT) | on(7, "ada", RIGHT) | on(8, "ada", b"{")
    course.grade(files | on(1, "bo", HALF_RIGHT) | on(2, "bo", RIGHT) | on(3, "bo", HALF_RIGHT))
    assert course.totals() == {"ada": "2", "bo": "3"}


def test_an_attempt_that_may_be_the_best_is_not_passed_over_for_a_refusal(tmp_path):
    course = Course(tmp_path, settings='attempt_that_counts = "best"')
    refused = notebook("from absent import double, square")
    rows = course.grade(on(1, "ada", refused) | on(2, "ada", HALF_RIGHT))
    assert rows["ada"]["status"] == "needs review"
    decide(course, "AcceptCause", snapshot(course).holds[0].cause.key)
    assert (course.totals(), course.scores()["ada"]["status"]) == ({"ada": "2"}, "graded")
