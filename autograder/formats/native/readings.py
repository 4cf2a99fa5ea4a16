"""Works out which variables each question's checks may ask for, and where the question ends."""

import ast
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from autograder.execution.child.statements import DEFINITIONS, IMPORTS, bound_names
from autograder.folders import Content, read
from autograder.formats.master import Master, python_statements
from autograder.model.assignment import QUESTION_FIGURES, Reading


def plan_readings(master: Master, sources: Mapping[str, Content]) -> tuple[Reading, ...]:
    asked = set(_words_in_checks(sources, master.path.name))
    run = dict(master.reference())
    readings, variables, last_cell, reached = [], asked & {QUESTION_FIGURES}, 0, 0
    for question in master.questions():
        end = master.question_ends[question.id]
        for cell in (item.cell for item in master.cells[reached:end]):
            if cell.kind == "code" and cell.number in run:
                last_cell = cell.number
                variables |= _variables_in(cell.source) & asked
        reached = end
        if variables and not question.manual:
            given = (
                i.cell.source.strip() for i in master.cells[end:] if i.block in ("", "question")
            )
            names, following = tuple(sorted(variables)), next(filter(None, given), "")
            readings.append(
                Reading(question.id, names, last_cell, question.prompt.strip(), following)
            )
    return tuple(readings)


def _variables_in(source: str) -> set[str]:
    statements = (s for s in python_statements(source) if not isinstance(s, DEFINITIONS + IMPORTS))
    return set().union(*map(bound_names, statements))


def _words_in_checks(sources: Mapping[str, Content], master: str) -> Iterator[str]:
    """Yield more than is asked for. The trial run then shows which names really are."""
    for path, content in sources.items():
        name = PurePosixPath(path).name
        if name.endswith(".py") and name != master and not name.startswith("answers"):
            for node in ast.walk(ast.parse(read(content))):
                match node:
                    case ast.Attribute(attr=word) | ast.Constant(str(word)):
                        yield word
