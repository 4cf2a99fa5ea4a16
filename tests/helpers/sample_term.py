"""The course and the class behind the gradebooks in tests/store/released."""

from tests.helpers.course import (
    DOUBLE,
    ESSAY,
    ESSAY_PROMPT,
    MISTAKES,
    RUBRIC,
    SQUARE,
    Course,
    cell,
    notebook,
    with_essay,
    write,
)

SETTINGS = "[late]\ndue = 2027-03-04T12:00:00Z\npercent_per_day = 20\n" + RUBRIC
ROSTER = """\
ID,Username,Name,Group
001,ada,Zoë Sample,
002,bo,Bo Sample,
003,cy,Cy Sample,Red
004,di,Di Sample,Red
005,ed,Ed Sample,
006,flo,Flo Sample,
007,gus,Gus Sample,
008,hal,Hal Sample,
009,ivy,Ivy Sample,
"""
PICTURE = {"a.png": {"image/png": "iVBORw0KGgo="}}
CLASS = {
    "ada/hw/hw.ipynb": notebook(
        DOUBLE,
        SQUARE,
        cell(ESSAY_PROMPT, "markdown"),
        cell("See ![this](attachment:a.png)", "markdown", attachments=PICTURE),
    ),
    "ada/hw/timestamp.txt": "2027-03-05 13:00:00 UTC",
    "bo/hw/hw.ipynb": with_essay("Linear.", DOUBLE, "square = abs"),
    "cy/hw/hw.ipynb": with_essay("Linear.", "from helpers import double", SQUARE),
    "cy/hw/helpers.py": DOUBLE,
    "Untitled/hw/hw.ipynb": with_essay("Linear.", "double = lambda x: 3 * x", SQUARE),
    "stray/hw/hw.pdf": b"%PDF",
    "hal/hw/hw.pdf": b"%PDF-1",
    "ivy/hw/hw.ipynb": with_essay("Linear.", "other = 1"),
}


def sample_course(folder):
    course = Course(folder, extra=ESSAY, settings=SETTINGS)
    write(course.assignment, {"answers.py": MISTAKES})
    write(folder / "class", CLASS)
    write(folder, {"roster.csv": ROSTER.encode("cp1252")})
    return course
