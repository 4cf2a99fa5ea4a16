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
    prompts = {
        question.id: question.prompt for question in master.questions() if not question.manual
    }
    readings, variables, last_cell = {}, asked & {QUESTION_FIGURES}, 0
    for position, item in enumerate(master.cells):
        if item.cell.kind == "code" and item.cell.number in run:
            last_cell = item.cell.number
            for statement in python_statements(item.cell.source):
                is_code = isinstance(statement, DEFINITIONS + IMPORTS)
                variables |= set() if is_code else bound_names(statement) & asked
        if item.question in prompts and variables:
            later = (i for i in master.cells[position + 1 :] if i.question != item.question)
            given = (i.cell.source.strip() for i in later if i.block in ("", "question"))
            following = next(filter(None, given), "")
            prompt, names = prompts[item.question].strip(), tuple(sorted(variables))
            readings[item.question] = Reading(item.question, names, last_cell, prompt, following)
    return tuple(readings.values())


def _words_in_checks(sources: Mapping[str, Content], master: str) -> Iterator[str]:
    """Yield more than is asked for. The trial run then shows which names really are."""
    for path, content in sources.items():
        name = PurePosixPath(path).name
        if name.endswith(".py") and name != master and not name.startswith("answers"):
            for node in ast.walk(ast.parse(read(content))):
                match node:
                    case ast.Attribute(attr=word) | ast.Constant(str(word)):
                        yield word
