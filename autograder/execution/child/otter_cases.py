"""Runs the code of Otter test cases. Whether a doctest passed is decided by the grader."""

import __future__

import functools
import inspect
import sys
import traceback
from typing import Any

from autograder.execution.child import refusals
from autograder.execution.child.interpreter import OutOfTime, student_code
from autograder.execution.child.output import Output
from autograder.execution.child.stand_ins import OtterCase


def run_examples(sources: list[str], names: dict[str, Any]) -> list[tuple[str, str | None]]:
    """Return what each doctest example printed, and the last line of what it raised."""
    names = dict(names)
    annotations = __future__.annotations
    flags = annotations.compiler_flag if names.get("annotations") is annotations else 0
    sys.displayhook = sys.__displayhook__
    results = []
    for source in sources:
        output, raised = Output(), None
        output.capture()
        try:
            with student_code():
                exec(compile(source, "<doctest>", "single", flags, dont_inherit=True), names)
        except OutOfTime:
            raise
        except BaseException as error:
            refusals.note(error)
            raised = traceback.format_exception_only(error)[-1]
        results.append((output.text(), raised))
    return results


@functools.cache
def _cases(source: str) -> list[OtterCase]:
    module: dict[str, Any] = {}
    exec(compile(source, "<test>", "exec", dont_inherit=True), module)
    return [value for value in module.values() if isinstance(value, OtterCase)]


def run_function(source: str, position: int, names: dict[str, Any]) -> None:
    """Call one case of an exception-format test file, filling its parameters by name."""
    if position == 0:
        _cases.cache_clear()  # A file's cases share its globals, but only within one check.
    with student_code():
        case = _cases(source)[position]
        parameters = inspect.signature(case.function).parameters
        case.function(**{name: names if name == "env" else names.get(name) for name in parameters})
