"""Staff's decisions outlast a change to the assignment, or are flagged. None is lost quietly."""

import pytest

from autograder.reports.overview import failure_groups
from autograder.web.forms import BadForm
from tests.helpers.course import (
    CHECKS,
    DOUBLE,
    ESSAY,
    ESSAY_PROMPT,
    HALF_RIGHT,
    RUBRIC,
    SQUARE,
    Course,
    cell,
    notebook,
    question,
    with_essay,
    write,
)
from tests.helpers.decisions import accept, decide, snapshot

ONE_MORE = """
@pytest.mark.question("square")
@pytest.mark.points(0)
def test_one(student): assert student.square(1) == 1
"""


def commented(course):
    course.grade({"ada.ipynb": HALF_RIGHT, "bo.ipynb": notebook(DOUBLE, "square = lambda x: 0")})
    [group] = failure_groups(snapshot(course))
    decide(course, "GroupComment", group.key, "square", comment="See lecture 2.")


@pytest.mark.parametrize(
    "checks",
    [
        CHECKS + ONE_MORE,
        CHECKS.replace("Squares.", "Multiplies by itself."),
        CHECKS.replace("test_square", "test_seven"),
    ],
    ids=["added", "reworded", "renamed"],
)
def test_a_group_comment_stays_when_the_checks_change(course, checks):
    commented(course)
    write(course.assignment, {"test_hw.py": checks})
    course.grade({})
    assert all("See lecture 2." in course.feedback(student) for student in ("ada", "bo"))


def test_staff_are_told_of_a_comment_that_reaches_nobody(course):
    commented(course)
    write(course.assignment, {"test_hw.py": CHECKS.replace("(7)", "(0)")})
    course.grade({})
    assert "Nobody now fails square in the way that got this comment" in course.last.stdout


def cut_double_to(course, points):
    cells = [*question("double", points, DOUBLE), *question("square", 1, SQUARE)]
    Course(course.folder, cells=cells, checks=CHECKS.replace("points(2)", f"points({points})"))
    return course.grade({})["ada"]


def test_an_override_above_the_new_maximum_has_to_be_made_again(course):
    course.grade({"ada.ipynb": notebook("double = abs", SQUARE)})
    decide(course, "Override", "ada", "double", score=1.5)
    assert cut_double_to(course, 1)["status"] == "needs review"
    with pytest.raises(BadForm, match="more than it is now worth"):
        accept(course, "ada")
    decide(course, "Override", "ada", "double", score=0.75)
    assert course.scores()["ada"]["status"] == "graded"
    assert cut_double_to(course, 4)["status"] == "needs review"


@pytest.mark.parametrize("what", ["square", ""])
def test_an_override_is_flagged_when_the_score_under_it_changes(course, what):
    course.grade({"ada.ipynb": HALF_RIGHT})
    decide(course, "Override", "ada", what, score=0.5)
    assert course.grade({}, "--regrade")["ada"]["status"] == "graded"
    write(course.assignment, {"test_hw.py": CHECKS.replace("(7)", "(1)")})
    row = course.grade({})["ada"]
    assert row["status"] == "needs review"
    assert ("1 of 1" if what else "3 of 3") in row["remark"]
    accept(course, "ada")
    assert course.scores()["ada"]["status"] == "graded"


def rubric(*items):
    rows = ", ".join(f"{{ text = '{text}', points = {points} }}" for text, points in items)
    return f"[questions.essay]\nrubric = [{rows}]"


@pytest.mark.parametrize(
    ("items", "score"),
    [
        ([("Explains that one of them is a straight line", 2), ("Gives an example", 1)], "2"),
        ([("Gives one example", 1), ("Says it is linear", 2)], "2"),
        ([("Says linear, clearly", 1.5), ("Is short", 0.5), ("Gives an example", 1)], "1.5"),
    ],
)
def test_marks_stand_when_a_rubric_item_is_reworded(tmp_path, items, score):
    course = Course(tmp_path, extra=ESSAY, settings=RUBRIC)
    course.grade({"ada.ipynb": with_essay("Linear.")})
    decide(course, "Mark", "ada", "essay", item="Says linear")
    write(course.assignment, {"assignment.toml": rubric(*items)})
    row = course.grade({})["ada"]
    assert (row["essay"], row["status"]) == (score, "graded")
    assert "marks for “Says linear” now stand for" in course.last.stdout
    assert course.grade({})["ada"]["essay"] == score


def pasted(picture):
    attachments = {"image.png": {"image/png": picture}}
    answer = cell("![image.png](attachment:image.png)", "markdown", attachments=attachments)
    return {"ada/hw.ipynb": notebook(DOUBLE, SQUARE, cell(ESSAY_PROMPT, "markdown"), answer)}


def in_a_file(picture):
    return {"ada/hw.ipynb": with_essay("![](plot.png)"), "ada/plot.png": picture}


def in_the_text(picture):
    return {"ada/hw.ipynb": with_essay(f"![](data:image/png;base64,{'A' * 60_000}{picture})")}


@pytest.mark.parametrize("hand_in", [pasted, in_a_file, in_the_text])
def test_a_mark_is_flagged_when_the_answers_picture_changes(tmp_path, hand_in):
    course = Course(tmp_path, extra=ESSAY, settings=RUBRIC)
    course.grade(hand_in("AAAA"))
    decide(course, "Mark", "ada", "essay", item="Says linear")
    assert course.grade({"ada/other.txt": "1"})["ada"]["status"] == "graded"
    assert course.grade(hand_in("BBBB"))["ada"]["status"] == "needs review"


def test_each_decision_names_its_author(course):
    course.grade({"ada.ipynb": HALF_RIGHT})
    decide(course, "Override", "ada", score=1)
    decide(course, "Override", "ada", withdraw="")
    history = snapshot(course).decisions.history
    assert [(d.author, d.value is None) for d in history] == [
        ("Sample TA", False),
        ("Sample TA", True),
    ]
