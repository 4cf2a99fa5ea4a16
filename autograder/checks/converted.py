"""For tests that were written to run inside the notebook, as `autograder convert` moves them."""

import contextlib
import doctest
import io
import math
import traceback
from collections.abc import Callable, Iterator
from typing import Any

from autograder.checks import doctests
from autograder.checks.assertions import Mismatch, PartialCredit, partial_credit
from autograder.checks.namespace import Namespace, proxy_of
from autograder.checks.student_errors import StudentError
from autograder.errors import AutograderError
from autograder.execution.child.cell_tests import as_score
from autograder.execution.host.failures import Stage
from autograder.execution.host.remote import Remote
from autograder.model.results import safe_kind
from autograder.text import points

_WRONG = "The result is not what this check expects."
__tracebackhide__ = True


@contextlib.contextmanager
def beside(student: Namespace, *, hidden: bool = False) -> Iterator[None]:
    """Have calls behave as in one process, where any error fails the test.

    What they print is printed here, what they do to their arguments is done here, and a seed that
    is set here is set for them. If it is `hidden`, no error's text is shown.
    """
    proxy = proxy_of(student)
    proxy.echoes, proxy.sharing = True, True
    try:
        yield
    except AutograderError, MemoryError, PartialCredit:
        raise
    except Exception as error:
        if isinstance(error, AssertionError | StudentError) and not hidden:
            raise
        said = _WRONG
        if isinstance(error, StudentError):
            said = (
                f"Your code raised {safe_kind(error.kind)}{error.place and f' in {error.place}'}."
            )
        raise Mismatch(Stage.WRONG, said).with_traceback(error.__traceback__) from error


def award(value: Any, most: float) -> None:
    """Take a test's last value as nbgrader does: a number is the points that it earns."""
    score = None if isinstance(value, Remote) else as_score(value)
    if score is None or score is True or score == most:
        return
    if score is False or math.isnan(score) or not 0 <= score <= most:
        raise AutograderError(f"The test gave {score}, which is no score for it.")
    if not score:
        raise Mismatch(Stage.WRONG, _WRONG)
    partial_credit(score / most, f"The tests gave {points(score)} of {points(most)}.")


def assert_shows(step: Callable[[], Any], expected: str, *, options: str = "") -> None:
    """What it prints, returns or raises must read as expected, by doctest's rules."""
    directive = f"  # doctest: {options}" if options else ""
    [example] = doctest.DocTestParser().get_examples(f">>> step(){directive}\n{expected}")
    printed, raised = io.StringIO(), None
    try:
        with contextlib.redirect_stdout(printed):
            if (value := step()) is not None:
                print(repr(value))
    except Exception as error:
        if example.exc_msg is None:
            raise
        raised = traceback.format_exception_only(error)[-1]
        if isinstance(error, StudentError):
            raised = f"{error.kind}: {error.args[0]}".removesuffix(": ") + "\n"
    if not doctests.is_as_expected(example, printed.getvalue(), raised):
        raise Mismatch(Stage.WRONG, _WRONG)
