"""Declares usual mistakes and other right solutions, in an assignment's answers*.py files.

    @mistake("ridge_closed_form")
    def missing_n(X, y, lam):
        '''The loss is a mean, so the penalty enters the normal equations as nλ.'''
        return reference.ridge_closed_form(X, y, lam / len(y))

The grader reads the decorators from the source. The code itself runs confined, as a student's does.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeVar

T = TypeVar("T")

reference: Any = SimpleNamespace()
"""Everything that the master defines."""


def mistake(replaces: str) -> Callable[[T], T]:
    """Mark a wrong answer to the name that it replaces. Its docstring is the student's hint."""
    return lambda answer: answer


def alternative(replaces: str) -> Callable[[T], T]:
    """Mark another right answer, which `autograder verify` requires to earn full marks."""
    return lambda answer: answer


def substitute(notebook: dict[str, Any], source: str, name: str, replaces: str) -> None:
    """Put one declared answer in the reference's place. For a value, it is called to get one."""
    vars(reference).update(notebook)
    declared: dict[str, Any] = {"__name__": "answers"}
    exec(compile(source, "<answers>", "exec"), declared)
    notebook[replaces] = declared[name] if callable(notebook[replaces]) else declared[name]()
