"""Grades several answers to one question against one check."""

from textwrap import dedent, indent

from tests.helpers.course import Course, notebook, question


def one_check(folder, solution, check, *, fixtures="", top="", setup="", points=1, **options):
    """`solution` is the master's whole answer cell, and `check` the body of its only check."""
    checks = (
        f"import numpy as np, pytest\nfrom autograder import *\n{dedent(top)}\n"
        f"@pytest.mark.question('q')\n@pytest.mark.points({points})\n"
        f"def test_q(student, reference, rng, {fixtures}):\n{indent(dedent(check), '    ')}"
    )
    cells = [setup or "pass", *answered("q", points, solution)]
    return Course(folder, cells=cells, checks=checks, **options)


def answered(name, points, solution):
    cells = question(name, points, "pass")
    cells[3]["source"] = f"# BEGIN SOLUTION\n{dedent(solution).strip()}\n# END SOLUTION"
    return cells


def scores_of(course, *setup, **answers):
    course.grade({f"{name}.ipynb": notebook(*setup, code) for name, code in answers.items()})
    return {name: float(total) if total else None for name, total in course.totals().items()}
