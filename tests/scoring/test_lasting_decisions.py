"""A decision stays with the person or the work that it was about, whatever changes around it."""

import pytest

from tests.helpers.course import CHECKS, DOUBLE, HALF_RIGHT, RIGHT, Course, notebook, write
from tests.helpers.decisions import accept, decide, opened, snapshot
from tests.scoring.test_people import LATE, by_name, on, with_roster


def use_roster(course, text, submissions):
    write(course.folder, {"roster.csv": text})
    course.grade(submissions, "--roster", "roster.csv")


@pytest.mark.parametrize(
    "before, after",
    [
        ("ID,Name\n00123,Ada Sample", "ID,Name\n123,Ada Sample"),
        ("Name\nAda Sample", 'ID,Name\n7,"Sample, Ada"'),
        ("Username,Name\nada,Ada Sample", "ID,Name\n7,Ada Sample"),
        ("ID,Username,Name\n7,ada,Ada Sample", "ID,Username,Name\n7,adb,Ada Example"),
    ],
)
def test_a_decision_follows_a_person_who_is_listed_differently(tmp_path, before, after):
    course = Course(tmp_path)
    use_roster(course, before, {"stranger.ipynb": RIGHT})
    [ada] = [standing for standing in snapshot(course).standings if standing.person]
    decide(course, "Override", ada.student, score="2")
    use_roster(course, after, {})
    assert [s.total for s in snapshot(course).standings if s.person] == [2]


@pytest.mark.parametrize("newcomer", ["cy,N/A,Cy Sample", "bo2,77,Bo Sample"])
def test_a_placeholder_or_a_name_passes_no_decision_on(tmp_path, newcomer):
    course, others = Course(tmp_path), "Username,Student ID,Name\nada,1,Ada Sample\n"
    use_roster(course, others + "bo,N/A,Bo Sample", {"ada.ipynb": RIGHT})
    decide(course, "Override", "N/A", score="3")
    use_roster(course, others + newcomer, {})
    assert by_name(course)[newcomer.split(",")[-1]][1] == "missing"


def test_a_members_extension_is_theirs_when_they_hand_in_alone(tmp_path):
    course = Course(tmp_path, settings=LATE)
    roster = "Username,Name,Group\nada,Ada Sample,T1\nbo,Bo Sample,T1"
    use_roster(course, roster, on(6, "ada", RIGHT))
    decide(course, "Extension", "bo", until="2027-03-10T12:00")
    course.grade(on(7, "bo", RIGHT))
    assert by_name(course) == {"Ada Sample": ("1.8", "graded"), "Bo Sample": ("3", "graded")}


def test_an_extension_outlasts_an_attempt_that_is_set_aside(tmp_path):
    course = Course(tmp_path, settings=LATE)
    course.grade(on(1, "ada", HALF_RIGHT))
    decide(course, "Extension", "ada", until="2027-03-10T12:00")
    decide(course, "SetAside", "ada")
    assert course.grade(on(7, "ada", RIGHT))["ada"]["total"] == "3"


def test_an_override_follows_a_stray_to_its_right_owner(tmp_path):
    course = with_roster(tmp_path, "")
    course.grade({"Untitled.ipynb": HALF_RIGHT})
    decide(course, "BelongsTo", "Untitled", person="001")
    decide(course, "Override", "Untitled", "square", score="1")
    decide(course, "BelongsTo", "Untitled", person="002")
    assert by_name(course)["Bo Sample"] == ("3", "graded")
    assert by_name(course)["Ada Sample"][1] == "missing"


def from_canvas(course, name, data):
    course.run("grade", "hw", write(course.folder / name, {f"{name}_hw.ipynb": data}))


def test_a_later_attempts_time_does_not_make_the_first_late(tmp_path):
    course = Course(tmp_path, settings='attempt_that_counts = "best"\n' + LATE)
    from_canvas(course, "ada_4812_501", HALF_RIGHT)
    from_canvas(course, "ada_LATE_4812_601", RIGHT)
    decide(course, "HandIn", "4812", time="2027-03-06T09:00")
    row = course.scores()["4812"]
    assert (row["total"], row["status"]) == ("2", "graded")


def test_an_old_download_graded_again_is_no_new_attempt(tmp_path):
    course = Course(tmp_path)
    from_canvas(course, "ada_4812_501", HALF_RIGHT)
    from_canvas(course, "ada_4812_601", RIGHT)
    from_canvas(course, "ada_4812_501", HALF_RIGHT)
    with opened(course) as gradebook:
        ada = gradebook.snapshot.by_student["4812"]
    assert (ada.total, len(ada.attempts)) == (3, 2)


def test_an_older_upload_that_arrives_last_needs_review(tmp_path):
    course = Course(tmp_path)
    from_canvas(course, "ada_4812_601", RIGHT)
    from_canvas(course, "ada_4812_501", HALF_RIGHT)
    assert course.scores()["4812"]["status"] == "needs review"


def test_an_override_that_was_accepted_again_still_notices_a_new_score(tmp_path):
    course = Course(tmp_path)
    course.grade({"ada.ipynb": HALF_RIGHT})
    decide(course, "Override", "ada", "square", score="0.5")
    course.grade({"ada.ipynb": notebook(DOUBLE, "def square(x):\n    return x", "# Again")})
    accept(course, "ada")
    assert course.scores()["ada"]["status"] == "graded"
    write(course.assignment, {"test_hw.py": CHECKS.replace("(7)", "(1)")})
    assert course.grade({})["ada"]["status"] == "needs review"


def test_an_override_of_unreadable_work_notices_other_files(tmp_path):
    course = Course(tmp_path)
    course.grade({"ada/hw.pdf": b"%PDF first", "bo/hw.ipynb": RIGHT})
    decide(course, "Override", "ada", score="1")
    assert course.scores()["ada"]["status"] == "graded"
    assert course.grade({"ada/hw.pdf": b"%PDF second"})["ada"]["status"] == "needs review"
