"""A written answer is found wherever a student plausibly types it."""

import pytest

from autograder import grade
from tests.helpers.course import DOUBLE, ESSAY, ESSAY_PROMPT, SQUARE, Course, cell, notebook, write

END, NEXT = "<!-- END QUESTION -->", "Now run the cell below, and hand in the zip."
BLANK = "_Type your answer here, replacing this text._"
EDITED = ESSAY_PROMPT.replace("why", "briefly why") + " Linear."
PLACES = {
    "below": ([ESSAY_PROMPT, "Linear.", END, "A note to self."], "Linear."),
    "same_cell": ([f"{ESSAY_PROMPT}\n\nLinear.", BLANK, END], "Linear."),
    "edited_prompt": ([EDITED, BLANK, END], EDITED),
    "in_the_end_cell": ([ESSAY_PROMPT, BLANK, f"{END}\nLinear."], "Linear."),
    "runs_into_the_end_cell": ([ESSAY_PROMPT, "Mine:", f"{END}\nLinear."], "Mine:\n\nLinear."),
    "above_the_next_text": ([ESSAY_PROMPT, BLANK, f"Linear.\n{END}\n\n{NEXT}"], "Linear."),
    "after_the_end_cell": ([ESSAY_PROMPT, BLANK, END, "Linear.", NEXT], "Linear."),
    "nowhere": ([ESSAY_PROMPT, BLANK, f"{END}\n\n{NEXT}", "A note to self."], ""),
}


@pytest.fixture(scope="module")
def standings(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("written"), extra=[*ESSAY, cell(NEXT, "markdown")])
    files = {
        f"{name}.ipynb": notebook(DOUBLE, *(cell(text, "markdown") for text in texts), SQUARE)
        for name, (texts, _) in PLACES.items()
    }
    submissions = write(course.folder / "class", files)
    return grade(course.assignment, submissions, out=course.out).snapshot.by_student


@pytest.mark.parametrize("name", PLACES)
def test_the_marker_gets_the_answer(standings, name):
    assert standings[name].result.question("essay").answer == PLACES[name][1]


@pytest.mark.parametrize("deleted", [None, "Why?"])
def test_two_questions_that_end_in_the_same_cell_get_one_answer_each(tmp_path, deleted):
    def written(name, statement):
        opening = cell(f"# BEGIN QUESTION\nname: {name}\npoints: 1\nmanual: true", "raw")
        return [opening, cell(statement, "markdown"), cell(same, "markdown"), *ESSAY[2:]]

    same = "Explain your reasoning."
    course = Course(tmp_path, extra=[*written("a", "Why?"), *written("b", "How?")])
    texts = ["Why?", same, "First.", "How?", same, "Second."][3 if deleted else 0 :]
    write(tmp_path, {"a.ipynb": notebook(DOUBLE, *(cell(text, "markdown") for text in texts))})
    [standing] = grade(course.assignment, tmp_path / "a.ipynb", out=course.out).standings
    answers = [standing.result.question(name).answer for name in "ab"]
    assert answers == ["" if deleted else "First.", "Second."]
