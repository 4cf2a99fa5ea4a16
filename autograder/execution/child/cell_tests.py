"""Reports how a cell that is a test has ended. What that earns is for the grader to say."""

import ast
import contextlib
import sys
import traceback
from typing import Any

from IPython.lib.pretty import pretty

from autograder.execution.child import tracebacks
from autograder.execution.child.output import Output
from autograder.execution.protocol.messages import Tested


def failure(cell: int, error: BaseException, tests: list[int]) -> Tested:
    raised = tracebacks.describe(error)
    frames = traceback.walk_tb(error.__traceback__)
    places = (tracebacks.place(frame.f_code.co_filename, line) for frame, line in frames)
    lines = [place[1] for place in places if place and place[0] == cell]
    is_the_students = raised.file or raised.cell not in tests
    place = raised.place if is_the_students else ""
    return Tested(cell, raised.kinds[0], raised.text, lines[-1] if lines else 0, place)


def as_score(value: Any) -> float | bool | None:
    """nbgrader reads a score from how the value prints, which NumPy 2 changed."""
    if (np := sys.modules.get("numpy")) and isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bool):
        return value
    with contextlib.suppress(Exception):
        return float(repr(value)) if hasattr(type(value), "__float__") else None
    return None


def standard_error() -> str:
    """Return what has been written there since this was last called."""
    with contextlib.suppress(Exception):
        sys.stderr.flush()
        output: Any = sys.stderr.buffer
        if isinstance(output, Output):
            text = output.text()
            output.kept.clear()
            return text[:500]
    return ""


def shown(code: str, names: dict[str, Any]) -> str:
    """Run some code, and return its last value as a notebook would show it."""
    *before, last = ast.parse(code).body or [ast.Pass()]
    is_value = isinstance(last, ast.Expr)
    exec(compile(ast.Module(before if is_value else [*before, last], []), "<test>", "exec"), names)
    if not isinstance(last, ast.Expr):
        return ""
    return str(pretty(eval(compile(ast.Expression(last.value), "<test>", "eval"), names)))
