"""Puts the student's own line beside each message that names one."""

import re

from msgspec.structs import replace

from autograder.model.notebook import Notebook
from autograder.model.results import QuestionResult, Result
from autograder.text import clip

_PLACE = re.compile(r"\bin cell (\d{1,5}), line (\d{1,6})")


def with_excerpts(result: Result, notebook: Notebook) -> Result:
    sources = {cell.number: cell.source for cell in notebook.code}

    def excerpt(cell: int, line: int) -> str:
        return clip("".join(sources.get(cell, "").split("\n")[line - 1 : line]).strip(), 200)

    def quoted(question: QuestionResult) -> QuestionResult:
        said = question.advice or " ".join(check.message for check in question.checks)
        place = _PLACE.search(said)
        return replace(question, code=excerpt(*map(int, place.groups()))) if place else question

    notes = tuple(replace(note, code=excerpt(note.cell, note.line)) for note in result.notes)
    return replace(result, questions=tuple(map(quoted, result.questions)), notes=notes)
