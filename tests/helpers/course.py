"""Builds tiny assignments and notebooks, and runs the real command on them."""

import csv
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "autograder"]

DOUBLE = "def double(x):\n    return 2 * x"
SQUARE = "def square(x):\n    return x * x"
ESSAY_PROMPT = "Explain why doubling twice is not squaring."
CHECKS = """
import pytest
from autograder import assert_close

@pytest.mark.question("double")
@pytest.mark.points(2)
def test_double(student, reference, rng):
    '''Doubles.'''
    x = rng.normal(size=3)  # CHECK-SECRET
    assert_close(student.double(x), reference.double(x))

@pytest.mark.question("square")
@pytest.mark.points(1)
def test_square(student, reference):
    '''Squares.'''
    assert student.square(7) == reference.square(7)
"""
MISTAKES = """
from autograder import mistake

@mistake("double")
def triples(x):
    '''That is three times x.'''
    return 3 * x
"""


ANSWERS = ROOT / "tests" / "course" / "answers"


def cell(source, kind="code", **extra):
    fields = {"outputs": [], "execution_count": None} if kind == "code" else {}
    source = dedent(source).strip("\n")
    return {"cell_type": kind, "metadata": {}, "source": source, **fields, **extra}


def notebook(*cells, **metadata):
    cells = [cell(c) if isinstance(c, str) else c for c in cells]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    document = {"cells": cells, "metadata": kernel | metadata, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(document, indent=1).encode()


RIGHT = notebook(DOUBLE, SQUARE)
HALF_RIGHT = notebook(DOUBLE, "def square(x):\n    return x")


def question(name, points, solution, *tests, config=""):
    """The cells of one question. Every line of the solution after the first is hidden."""
    first, _, rest = dedent(solution).strip().partition("\n")
    marked = f"{first}\n    # BEGIN SOLUTION\n{rest}\n    # END SOLUTION"
    cells = [
        cell(f"# BEGIN QUESTION\nname: {name}\npoints: {points}\n{config}", "raw"),
        cell(f"Answer {name}.", "markdown"),
        cell("# BEGIN SOLUTION", "raw"),
        cell(marked if rest else f"{first}  # SOLUTION"),
        cell("# END SOLUTION", "raw"),
    ]
    if tests:
        cells += [cell("# BEGIN TESTS", "raw"), *tests, cell("# END TESTS", "raw")]
    return [*cells, cell("# END QUESTION", "raw")]


ESSAY = [
    cell("# BEGIN QUESTION\nname: essay\npoints: 3\nmanual: true", "raw"),
    cell(ESSAY_PROMPT, "markdown"),
    cell("# BEGIN SOLUTION", "raw"),
    cell("One is linear.", "markdown"),
    cell("# END SOLUTION", "raw"),
    cell("# END QUESTION", "raw"),
]
RUBRIC = """
[questions.essay]
rubric = [{ text = "Says linear", points = 2 }, { text = "Gives an example", points = 1 }]
"""


def with_essay(text, *code):
    answer = [cell(ESSAY_PROMPT, "markdown"), cell(text, "markdown")]
    return notebook(*(code or (DOUBLE, SQUARE)), *answer)


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data if isinstance(data, bytes) else dedent(data).encode())
    return folder


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def read_csv(path):
    return list(csv.reader(io.StringIO(Path(path).read_text("utf-8"))))


class Course:
    """A course folder with one assignment, `hw`. By default it asks for `double` and `square`."""

    def __init__(self, folder, *, cells=None, checks=CHECKS, settings="", extra=(), config=""):
        self.folder, self.out = folder, folder / "results" / "hw"
        self.assignment = folder / "solutions" / "hw"
        cells = cells or [*question("double", 2, DOUBLE), *question("square", 1, SQUARE)]
        header = cell(f"# ASSIGNMENT CONFIG\nname: hw\n{config}", "raw")
        files = {"hw.ipynb": notebook(header, *cells, *extra), "assignment.toml": settings}
        write(self.assignment, files | ({"test_hw.py": checks} if checks else {}))

    def run(self, *arguments, command=COMMAND, **options):
        options = {"capture_output": True, "text": True, "timeout": 300} | options
        return subprocess.run([*command, *map(str, arguments)], cwd=self.folder, **options)

    def grade(self, files, *arguments, **options):
        write(self.folder / "class", files)
        self.last = self.run("grade", "hw", "class", *arguments, **options)
        assert self.last.returncode in (0, 1), self.last.stderr
        assert "Traceback" not in self.last.stderr, self.last.stderr
        return self.scores()

    def scores(self):
        header, *rows = read_csv(self.out / "scores.csv")
        return {row[0]: dict(zip(header, row, strict=True)) for row in rows}

    def totals(self):
        return {student: row["total"] for student, row in self.scores().items()}

    def feedback(self, student):
        return (self.out / "feedback" / f"{student}.html").read_text("utf-8")


WITHOUT_LANDLOCK = [sys.executable, str(Path(__file__).with_name("without_landlock.py"))]
