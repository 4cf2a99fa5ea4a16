"""Tries each kind of diagnosis on a failed question, with the most telling first."""

import ast
import contextlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from autograder.checks.context import CheckContext
from autograder.checks.diagnosis import inputs
from autograder.checks.diagnosis.calls import Call
from autograder.checks.diagnosis.relations import relation
from autograder.execution.child.statements import parse
from autograder.execution.host.failures import StudentFailure
from autograder.model.assignment import Assignment
from autograder.text import clip

Diagnosis = Callable[[list[Call]], str | None]
_TIGHTEST, _LOOSEST = 1e-6, 3e-3


def parameters_of(assignment: Assignment) -> dict[str, list[str]]:
    """By each function that the master defines."""
    sources = [*(source for _, source in assignment.reference), *assignment.modules.values()]
    return {
        node.name: [parameter.arg for parameter in (*node.args.posonlyargs, *node.args.args)]
        for source in sources
        for node in (parse(source, salvage=True)[0] if "def " in source else ())
        if isinstance(node, ast.FunctionDef)
    }


def hint_for(
    context: CheckContext,
    question: str,
    calls: list[Call],
    parameters: dict[str, list[str]],
    own: Sequence[Diagnosis],
) -> str:
    """`own` are the course's. One that raises gives no hint, and never touches a grade."""
    names = {call.name for call in calls if not call.passed}
    if len(names) != 1:
        return ""
    [name] = names
    calls = [call for call in calls if call.name == name]
    context.begin(question, "diagnosis")
    for find in _finders(context, question, calls, parameters.get(name, []), own):
        with contextlib.suppress(Exception, StudentFailure), np.errstate(all="ignore"):
            if hint := find():
                return clip(" ".join(hint.split()), 500)
    return ""


def _finders(
    context: CheckContext,
    question: str,
    calls: list[Call],
    parameters: list[str],
    own: Sequence[Diagnosis],
) -> Iterator[Callable[[], str | None]]:
    failed, name = [call for call in calls if not call.passed], calls[0].name
    allowed = context.assignment.settings.for_question(question).tolerance
    tolerance = min(max(allowed, _TIGHTEST), _LOOSEST)

    def student(*args: object, **kwargs: object) -> object:
        return context.student.get(name)(*args, **kwargs)

    def reference(*args: object, **kwargs: object) -> object:
        return context.reference.get(name)(*args, **kwargs)

    yield lambda: relation(failed, parameters, tolerance)
    yield lambda: next(inputs.integer_trouble(calls, parameters, student, allowed), "")
    yield from (partial(diagnose, calls) for diagnose in own)
    yield lambda: next(inputs.ignored_argument(failed[0], parameters, student, reference), "")
    yield lambda: next(inputs.kind_of_input(calls, parameters), "")
