"""Finds an assignment by name or path, reads it, and rejects its author's mistakes."""

import os
from pathlib import Path

from msgspec.structs import replace

from autograder.errors import AuthorError, AutograderError
from autograder.formats.files import outside_data
from autograder.formats.format import FORMATS, format_named
from autograder.formats.master_file import find_master
from autograder.formats.settings_file import locate
from autograder.model.assignment import RESERVED_IDS, Assignment
from autograder.text import points, suggest

SOLUTIONS = Path("solutions")


def find_assignment(name: str | os.PathLike[str]) -> Path:
    for path in (SOLUTIONS / name, Path(name), Path("source", name)):
        if path.suffix.lower() == ".zip" and path.is_file():
            return path.resolve()
        if path.is_dir() and any(format_named(f).recognises(path.resolve()) for f in FORMATS):
            return path.resolve()
    if Path(name).is_dir():
        raise AutograderError(
            f"{name} holds no master named {Path(name).name}.ipynb, and no nbgrader notebook."
        )
    known = sorted(path.name for path in SOLUTIONS.glob("*") if find_master(path))
    listed = f" There are: {', '.join(known)}." if known else ""
    raise AutograderError(
        f"There is no assignment `{name}` under ./{SOLUTIONS}.{suggest(str(name), known) or listed}"
    )


def load_assignment(name: str | os.PathLike[str]) -> Assignment:
    path = find_assignment(name)
    format = next(format for format in map(format_named, FORMATS) if format.recognises(path))
    assignment = format.load(path)
    _check_questions(assignment)
    beside = [*assignment.support_files, *assignment.modules]
    return replace(assignment, data=outside_data(path, assignment.settings, beside))


def _check_questions(assignment: Assignment) -> None:
    questions = {question.id: question for question in assignment.questions}
    if not questions:
        raise AuthorError(assignment.master, "The master has no `# BEGIN QUESTION` cell.")
    for id in questions.keys() & RESERVED_IDS:
        where = questions[id].where or assignment.path
        raise AuthorError(where, f"A question cannot be named `{id}`, a column of scores.csv.")
    for id, settings in assignment.settings.questions.items():
        where = locate(assignment.settings_file, id)
        if id not in questions:
            raise AuthorError(where, f"There is no question `{id}`.{suggest(id, questions)}")
        earned = sum(item.points for item in settings.rubric if item.points > 0)
        if settings.rubric and abs(earned - questions[id].points) > 1e-9:
            worth = points(questions[id].points)
            raise AuthorError(where, f"The rubric adds up to {points(earned)}, not {worth}.")
