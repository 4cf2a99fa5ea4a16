"""Declares usual mistakes and other right solutions, in an assignment's answers*.py files.

    @mistake("ridge_closed_form")
    def missing_n(X, y, lam):
        '''The loss is a mean, so the penalty enters the normal equations as nλ.'''
        return reference.ridge_closed_form(X, y, lam / len(y))

The grader reads the decorators from the source. The code itself runs confined, as a student's does.
"""

import ast
import copy
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
_scopes: list[dict[str, Any]] = []
"""Where `reference` looks: what was replaced, then its module, then the notebook."""
_inputs: dict[str, Any] = {}
_outcomes: list[Exception | None] = []


class _Reference:
    def __getattr__(self, name: str) -> Any:
        for scope in _scopes:
            if name in scope:
                return scope[name]
        raise AttributeError(f"the master has not defined `{name}` by this point")


reference: Any = _Reference()
"""Everything that the master defines."""


def mistake(
    replaces: str = "", *, question: str = "", keeps: float = 0, also_costs: Sequence[str] = ()
) -> Callable[[T], T]:
    """Mark a wrong answer to the name that it replaces. Its docstring is the student's hint.

    It `keeps` a share of its question's points, and `also_costs` names later questions that use it.
    """
    return lambda answer: answer


def alternative(replaces: str = "", *, question: str = "") -> Callable[[T], T]:
    """Mark another right answer, which `autograder verify` requires to earn full marks."""
    return lambda answer: answer


def remember(notebook: dict[str, Any], names: Sequence[str]) -> None:
    _inputs.update({name: copy.deepcopy(notebook[name]) for name in names if name in notebook})


def substitute(scope: dict[str, Any], source: str, name: str, replaces: str) -> None:
    """Put one declared answer in the reference's place. For a value or a plot, it is called."""
    try:
        original = scope[replaces] if replaces else None
        _scopes[:] = [{replaces: original}, scope, vars(sys.modules["__main__"])]
        declared = _load(source, name)
        is_code = callable(original) and (isinstance(original, type) or not _is_model(original))
        scope[replaces] = declared if is_code else declared(**_inputs)
    except Exception as error:
        _outcomes.append(error)
        raise
    _outcomes.append(None)


def require_substitution() -> None:
    if (
        problem := _outcomes[-1]
        if _outcomes
        else ImportError("the master never imports its module")
    ):
        raise problem


def _is_model(value: object) -> bool:
    return hasattr(value, "state_dict")


def _load(source: str, name: str) -> Any:
    """Another class in the file may extend one that the master has yet to define."""
    declared: dict[str, Any] = {"__name__": "answers"}
    for node in ast.parse(source).body:
        try:
            exec(compile(ast.Module([node], []), "<answers>", "exec"), declared)
        except AttributeError:
            if getattr(node, "name", name) == name:
                raise
    return declared[name]
