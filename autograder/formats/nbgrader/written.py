"""Finds the answers that a person is to mark."""

import hashlib
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from autograder.formats.nbgrader.restore import Placed, squeezed
from autograder.formats.nbgrader.source import Role, SourceNotebook
from autograder.formats.written import answer_result
from autograder.model.notebook import Cell, Notebook
from autograder.model.pictures import fenced
from autograder.model.results import QuestionResult


def written_results(
    source: SourceNotebook, placed: list[Placed], notebook: Notebook, files: Mapping[str, bytes]
) -> Iterator[QuestionResult]:
    for position, item in enumerate(placed):
        original = item.original
        if not original or original.role not in (Role.WRITTEN, Role.TASK):
            continue
        is_task = original.role is Role.TASK
        is_touched = not is_task and squeezed(item.cell.source) != squeezed(
            source.released(original)
        )
        cells = [item.cell] if is_touched else []
        cells += _work_in(placed[position + 1 :], is_task)
        answer = "\n\n".join(filter(None, map(_as_markdown, cells)))
        if answer or is_task:
            result = answer_result(original.question, answer, notebook, files)
            if is_task:  # It may be about the whole notebook, so it is like no other student's.
                whole = hashlib.sha256(ascii(notebook.cells).encode())
                result = replace(result, outputs=whole.hexdigest())
            yield result
        else:
            yield QuestionResult(original.question, 0, advice="No answer was given.")


def _work_in(following: list[Placed], is_task: bool) -> Iterator[Cell]:
    """An answer may go on in new cells. A task's takes in the answer cells just below it too."""
    for item in following:
        original = item.original
        if not original or (is_task and original.role is Role.ANSWER):
            yield item.cell
        elif item.cell.source and not (is_task and original.kind == "code"):
            return


def _as_markdown(cell: Cell) -> str:
    text = cell.source.strip()
    return fenced(text) if text and cell.kind == "code" else text
