"""Turns the names under `forbid` into modules that the watch can know, or refuses them."""

import builtins
import difflib
import sys
from collections.abc import Iterator

from msgspec.structs import replace

from autograder.errors import AuthorError
from autograder.execution.environment import Environment
from autograder.formats.settings_file import locate
from autograder.model.assignment import Assignment

_TYPO_SIMILARITY = 0.8


def with_forbidden_modules(assignment: Assignment, environment: Environment) -> Assignment:
    def modules(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(module for name in names for module in _modules(name, assignment, environment))

    settings = assignment.settings
    questions = {
        id: replace(own, forbid=own.forbid and modules(own.forbid))
        for id, own in settings.questions.items()
    }
    settings = replace(settings, forbid=modules(settings.forbid), questions=questions)
    return replace(assignment, outline=replace(assignment.outline, settings=settings))


def _modules(name: str, assignment: Assignment, environment: Environment) -> Iterator[str]:
    def refuse(problem: str) -> AuthorError:
        return AuthorError(locate(assignment.settings_file, "forbid"), problem)

    if assignment.in_process_tests:
        raise refuse(
            "`forbid` needs pytest checks. A test beside the answer cannot be told from it."
        )
    top = name.partition(".")[0]
    own_files = {file.partition("/")[0].removesuffix(".py") for file in assignment.support_files}
    if top == "builtins" or (hasattr(builtins, top) and top not in sys.stdlib_module_names):
        raise refuse(f"`{name}`, under `forbid`, is part of the language, and cannot be watched.")
    if top in sys.stdlib_module_names or top in own_files:
        yield name
    elif provided := {module for module in environment.modules_of(name) if "." not in module}:
        yield from sorted(provided)  # Such as sklearn, for scikit-learn.
    else:
        known = {*environment.top_level_names(), *sys.stdlib_module_names, *own_files}
        near = difflib.get_close_matches(top.lower(), sorted(known), 1, _TYPO_SIMILARITY)
        if near and top not in known:
            raise refuse(f"`{name}`, under `forbid`, is not installed. Did you mean `{near[0]}`?")
        yield name  # If it is not installed, no answer can use it.
