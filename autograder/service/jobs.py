"""The jobs that a worker does for a submission."""

import contextlib
from typing import TYPE_CHECKING, NamedTuple

from autograder import similarity
from autograder.model.notebook import Unreadable, read_notebook
from autograder.model.results import Result, Status
from autograder.text import clip

if TYPE_CHECKING:
    from autograder.service.grader import Grader


class Graded(NamedTuple):
    result: Result
    shingles: bytes = b""
    own_code: str = ""


def practise_files(name: str, files: dict[str, bytes], grader: Grader) -> Result:
    try:
        return grader.practise(name, read_notebook(name, files[name]), files)
    except Unreadable as error:
        return Result(Status.UNREADABLE, f"{name} {error}.")


def fault_of(failure: Exception) -> Result:
    return Result(Status.GRADER_FAULT, clip(str(failure).strip().rpartition("\n")[2], 500))


def graded_or_fault(outcome: Graded | Exception) -> Graded:
    return outcome if isinstance(outcome, Graded) else Graded(fault_of(outcome))


def grade_files(name: str, files: dict[str, bytes], grader: Grader) -> Graded:
    try:
        notebook = read_notebook(name, files[name])
    except Unreadable as error:
        return Graded(Result(Status.UNREADABLE, f"{name} {error}."))
    handout = grader.assignment.handout_code
    modules = (files[name] for name in grader.assignment.modules if name in files)
    sources = [*(c.source for c in notebook.code), *(m.decode(errors="replace") for m in modules)]
    for other in (n for n in grader.assignment.outline.notebooks if n != name and n in files):
        with contextlib.suppress(Unreadable):
            sources += (cell.source for cell in read_notebook(other, files[other]).code)
    code = similarity.own_code(sources, handout)
    return Graded(grader.grade(name, notebook, files), similarity.shingles(code), code)
