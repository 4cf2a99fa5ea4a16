"""Masters in plain text and in the short syntax, and the places that their errors name."""

import json
import shutil

import jupytext
import pytest

from tests.helpers.course import COMMAND, Course, cell, notebook, write

ESSAY = """
<!-- question name: why, points: 2, manual: true -->
Why is the median robust?

<!-- solution -->
It looks only at ranks, which an outlier hardly moves.
<!-- end solution -->

The end.
"""


@pytest.fixture
def course(tmp_path):
    course = Course(tmp_path)
    shutil.rmtree(course.assignment)
    assert course.run("new", "hw", "--text").returncode == 0
    course.master = course.assignment / "hw.md"
    return course


def handout_cells(course):
    done = course.run("build", "hw")
    assert done.returncode == 0, done.stderr
    cells = json.loads((course.folder / "assignments/hw/hw.ipynb").read_text())["cells"]
    return [(cell["cell_type"], "".join(cell["source"])) for cell in cells]


def test_a_text_master_verifies_builds_and_grades(course):
    course.master.write_text(course.master.read_text() + ESSAY)
    assert course.run("verify", "hw").returncode == 0
    assert course.run("solutions/hw", command=[*COMMAND[:2], "pytest"]).returncode == 0
    text = str(handout_cells(course))
    assert 'grader.check("median")' in text and "The end." in text
    assert not any(secret in text for secret in ("sorted(", "ranks", '= "b"', "<!-- question"))
    answer = cell("Why is the median robust?", "markdown"), cell("Mine.", "markdown")
    row = course.grade({"a.ipynb": notebook("unchanged = 'b'", *answer)})["a"]
    assert (row["outlier"], row["status"]) == ("1", "needs marking")


@pytest.mark.parametrize(("suffix", "form"), [(".py", "py:percent"), (".ipynb", "ipynb")])
def test_each_form_of_one_master_gives_the_same_handout(course, suffix, form):
    expected, master = handout_cells(course), jupytext.read(course.master)
    course.master.unlink()
    jupytext.write(master, course.master.with_suffix(suffix), fmt=form)
    assert handout_cells(course) == expected
    assert course.run("verify", "hw", "--seeds", 1).returncode == 0


def test_otters_own_cells_work_in_a_text_master(tmp_path):
    course = Course(tmp_path)
    expected, master = handout_cells(course), course.assignment / "hw.ipynb"
    jupytext.write(jupytext.read(master), master.with_suffix(".md"))
    master.unlink()
    assert handout_cells(course) == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("name: outlier, points", "name: outlier, pints", "`pints` is not a question setting"),
        ("name: outlier, points: 1", "name: outlier, points: [1", "not valid YAML"),
        ("name: outlier", "name: median", "a `name` of its own"),
        ("ordered = sorted(values)", "# END SOLUTION\n    # END SOLUTION", "ends no solution"),
        ('unchanged = "b"', "unchanged = missing", "NameError"),
        ("- **c.** The range.", "<!-- solution -->", "no `<!-- end solution -->`"),
        ("# Averages", "<!-- assignment files: [absent.csv] -->", "absent.csv"),
        ("# Averages", "<!-- assignment fiels: [] -->", "fiels"),
        ("assert median([1, 2, 9]) == 2", "assert median([1, 2, 9]) == 3", "fails the test"),
        ("assert median([1, 2, 9]) == 2", "assert median([1, 2, 9) == 2", "invalid Python syntax"),
    ],
)
def test_an_error_names_its_line(course, old, new, message):
    text = course.master.read_text()
    line = text[: text.index(old)].count("\n") + new.count("\n") + 1
    write(course.assignment, {"hw.md": text.replace(old, new)})
    done = course.run("verify", "hw", "--seeds", 1)
    said = done.stdout + done.stderr
    assert done.returncode and f"hw.md:{line}" in said and message in said, said


@pytest.mark.parametrize(
    "slip",
    [
        "<!-- solution -->Ranks.<!-- end solution -->",
        "- a\n  <!-- solution -->\n  Ranks.\n  <!-- end solution -->",
        "<!-- SOLUTION -->\nRanks.\n<!-- END SOLUTION -->",
        "```py\n# BEGIN SOLUTION\nx = 1\n# END SOLUTION\n```",
        "- a\n  ```python\n  x = 1  # SOLUTION\n  ```",
    ],
)
def test_a_solution_that_is_marked_amiss_is_not_published(course, slip):
    course.master.write_text(f"{course.master.read_text()}\n{slip}\n")
    done = course.run("build", "hw")
    assert done.returncode == 2 and "would be published" in done.stderr
