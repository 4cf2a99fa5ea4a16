"""Chooses the Python that student code runs in, and builds one if none serves."""

from collections.abc import Callable
from dataclasses import dataclass

from autograder.errors import AutograderError
from autograder.execution import installer, package_names
from autograder.execution.environment import Environment, current_environment, named_environment
from autograder.execution.salvage import Salvage, name_of
from autograder.model.assignment import Assignment, Inherited

Imports = Callable[[], frozenset[str]]


@dataclass(frozen=True)
class Provision:
    environment: Environment
    packages: tuple[str, ...]
    """Those of the assignment's that it has."""
    notices: tuple[str, ...] = ()


def provide(
    assignment: Assignment, python: str | None, imports: Imports | None = None
) -> Provision:
    """`imports` finds what the submissions import. Without it, they may import anything."""
    packages = assignment.settings.packages
    environment = named_environment(python) if python else current_environment()
    if assignment.inherited:
        return _inherit(assignment, assignment.inherited, environment, python, imports)
    if not (missing := environment.missing(packages)):
        return Provision(environment, packages)
    if python:
        raise AutograderError(f"{python} lacks what the assignment needs: {', '.join(missing)}.")
    try:
        return Provision(Environment.of(installer.build(packages)), packages)
    except installer.CannotInstall as reason:
        raise AutograderError(
            f"The assignment needs {', '.join(missing)}, which could not be installed. "
            f"Name a Python that has it with --python. uv said: {reason}"
        ) from None


def _inherit(
    assignment: Assignment,
    inherited: Inherited,
    environment: Environment,
    python: str | None,
    imports: Imports | None,
) -> Provision:
    listed = list(assignment.settings.packages)
    if python or inherited.only_imported:  # Staff chose this environment, so its versions serve.
        listed = [name_of(p) if name_of(p) in environment.installed else p for p in listed]
    salvage = Salvage(inherited, assignment.settings_file.name)
    for entry, why in inherited.unobtainable:
        if entry not in environment.installed and not inherited.only_imported:
            salvage.leave_out(entry, why)
    # The submissions are searched only if something that they might import is absent.
    theirs = imports() if imports and environment.missing(listed) else None
    needed = [p for p in listed if theirs is None or _is_needed(name_of(p), inherited, theirs)]
    if missing := environment.missing(needed):
        if python:
            salvage.notices.append(f"{python} lacks {', '.join(missing)}.")
        else:
            environment = salvage.environment_with(needed, environment)
    present = tuple(name for name in map(name_of, listed) if name in environment.installed)
    return Provision(environment, present, tuple(salvage.notices))


def _is_needed(name: str, inherited: Inherited, theirs: frozenset[str]) -> bool:
    waits = inherited.only_imported or package_names.waits_for_an_import(name)
    return not waits or package_names.is_imported(name, inherited.imports | theirs)
