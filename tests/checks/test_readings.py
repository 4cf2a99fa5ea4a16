"""A value is judged as it stood at its question, and failing that, as it stands at the end."""

from tests.helpers.checks import answered, one_check, scores_of
from tests.helpers.course import Course, cell, notebook, write

SETUP = "import pandas as pd\ndf = pd.DataFrame({'price': ['$1', '$2', '$2', '$9']})"
PARSE, DEDUPE = "df['price'] = df.price.str[1:].astype(float)", "df = df.drop_duplicates()"
HEADER = "import pytest\nfrom autograder import *\npytestmark = pytest.mark.points(1)\n"
CHECKS = f"""{HEADER}
@pytest.fixture(scope="module")
def tables(student, reference):
    return student.df, reference.df

@pytest.mark.question("parse")
def test_parse(tables): assert_close(*tables)

@pytest.mark.question("dedupe")
def test_dedupe(tables): assert_close(*tables)
"""


def check(question):
    return f'grader.check("{question}")'


def cleaning(folder):
    cells = [SETUP, *answered("parse", 1, PARSE), *answered("dedupe", 1, DEDUPE)]
    return Course(folder, cells=cells, checks=CHECKS, settings="packages = ['pandas']")


def graded(course, **notebooks):
    rows = course.grade({f"{name}.ipynb": notebook(*cells) for name, cells in notebooks.items()})
    return {name: "".join(list(row.values())[1:3]) for name, row in rows.items()}


def test_a_later_cell_does_not_erase_a_right_value(tmp_path):
    parsed, deduped = (SETUP, PARSE, check("parse")), (DEDUPE, check("dedupe"))
    prompts = [cell(f"Answer {name}.", "markdown") for name in ("parse", "dedupe")]
    got = graded(
        cleaning(tmp_path),
        only_first=parsed,
        explores=(*parsed, *deduped, "df = df[df.price < 5]"),
        changes_in_place=(*parsed, *deduped, "df['price'] = 0", "del df"),
        in_one_cell=["\n".join([*parsed, *deduped, "df = None"])],
        mends_it_later=(SETUP, check("parse"), check("dedupe"), PARSE),
        checks_again=(*parsed, "df = df[:1]", check("parse")),
        commented_out=(*parsed, *deduped, f"# {check('parse')}"),
        no_check_cells=(SETUP, prompts[0], PARSE, prompts[1], DEDUPE),
        never_right=(SETUP, check("parse"), *deduped),
    )
    assert got == {
        "only_first": "10",
        "explores": "11",
        "changes_in_place": "11",
        "in_one_cell": "11",
        "mends_it_later": "10",
        "checks_again": "00",
        "commented_out": "11",
        "no_check_cells": "11",
        "never_right": "00",
    }


def test_a_loss_needs_review_if_nothing_shows_where_its_question_ends(tmp_path):
    course = cleaning(tmp_path)
    graded(
        course,
        bare_code=(SETUP, PARSE, DEDUPE),
        bare_and_stops=(SETUP, PARSE),
        wrong_at_its_check=(SETUP, check("parse"), DEDUPE),
    )
    assert {name: row["status"] for name, row in course.scores().items()} == {
        "bare_code": "needs review",
        "bare_and_stops": "graded",
        "wrong_at_its_check": "graded",
    }


def test_a_missing_column_is_named_though_the_check_picks_it_out(tmp_path):
    course = one_check(tmp_path, SETUP, "assert len(student.df['price']) == 4")
    assert scores_of(course, misnamed=SETUP.replace("price", "cost")) == {"misnamed": 0}
    assert "no column <code>price" in course.feedback("misnamed")


def test_a_value_whose_copying_crashes_costs_nothing_else(tmp_path):
    trap = "import os\nclass Trap:\n    def __reduce__(self): os._exit(1)\nreal, df = df, Trap()"
    cells = SETUP, trap, check("parse"), "df = real", PARSE, DEDUPE, check("dedupe")
    assert graded(cleaning(tmp_path), trapped=cells) == {"trapped": "01"}


CHOICE_CHECKS = f"""{HEADER}
@pytest.mark.question("pick")
def test_pick(student, reference): assert_choice(student.pick, reference.pick)

@pytest.mark.question("f")
def test_f(student): assert student.f() == 1
"""


def test_a_choice_and_a_function_are_read_once_at_the_end(tmp_path):
    cells = [*answered("pick", 1, "pick = 'ac'"), *answered("f", 1, "f = lambda: 1")]
    right, wrong = "pick, f = 'ac', lambda: 1", "pick, f = 'b', lambda: 2"
    checks = check("pick"), check("f")
    course = Course(tmp_path, cells=cells, checks=CHOICE_CHECKS)
    got = graded(course, hedges=(right, *checks, wrong), corrects=(wrong, *checks, right))
    assert got == {"hedges": "00", "corrects": "11"}


def test_a_master_that_changes_a_choice_later_is_refused(tmp_path):
    cells = [*answered("pick", 1, "pick = 'a'"), *answered("f", 1, "pick, f = 'b', lambda: 1")]
    done = Course(tmp_path, cells=cells, checks=CHOICE_CHECKS).run("verify", "hw")
    assert done.returncode == 2 and "`pick` is a choice" in done.stderr


MISTAKE = """
from autograder import mistake

@mistake("df", question="parse"%s)
def in_pence(df):
    "Those are pence."
    return df.assign(price=df.price.str[1:].astype(float) * 100)
"""


def test_a_mistake_is_made_where_a_student_would_make_it(tmp_path):
    course = cleaning(tmp_path)
    write(course.assignment, {"answers.py": MISTAKE % ""})
    assert "in_pence costs points in `dedupe` too" in course.run("verify", "hw").stdout
    write(course.assignment, {"answers.py": MISTAKE % ", also_costs=['dedupe']"})
    assert course.run("verify", "hw").returncode == 0
    graded(course, pence=(SETUP, f"{PARSE} * 100", check("parse"), DEDUPE))
    assert "Those are pence." in course.feedback("pence")
    assert "so mend that first" in course.feedback("pence")
