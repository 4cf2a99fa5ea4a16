"""Chooses the Python that student code runs in, and builds one if none serves."""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from msgspec import json

from autograder.errors import AutograderError
from autograder.execution import installer, package_names
from autograder.execution.environment import (
    OLDEST_PYTHON,
    Environment,
    current_environment,
    named_environment,
    own_package_folders,
)
from autograder.model.assignment import Assignment, Inherited

_THIS_PYTHON = "{}.{}".format(*sys.version_info)
_REMEDY = "If it is needed, list it under `packages` in {}, or pass --python."
Imports = Callable[[], frozenset[str]]


@dataclass(frozen=True)
class Provision:
    environment: Environment
    packages: tuple[str, ...]
    """Those of the assignment's that it was made to have."""
    notices: tuple[str, ...] = ()


def provide(
    assignment: Assignment, python: str | None, imports: Imports | None = None
) -> Provision:
    """`imports` finds what the submissions import. Without it, they may import anything."""
    packages, environment = (
        assignment.settings.packages,
        named_environment(python) if python else current_environment(),
    )
    if assignment.inherited:
        return _Inheritance(assignment, assignment.inherited, imports).provide(environment, python)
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


@dataclass(frozen=True)
class _Plan:
    python: str
    options: tuple[str, ...]
    choices: dict[str, str]
    """For each requirement, the nearest that can be had. It is empty if none can."""

    @property
    def packages(self) -> list[str]:
        return list(filter(None, self.choices.values()))

    @property
    def compromises(self) -> int:
        return sum(wanted != chosen for wanted, chosen in self.choices.items())


class _Inheritance:
    """Another tool's list may be years old, so as much of it is met as can be."""

    def __init__(
        self, assignment: Assignment, inherited: Inherited, imports: Imports | None
    ) -> None:
        self._inherited, self._imports = inherited, imports
        self._listed = assignment.settings.packages
        self._remedy = _REMEDY.format(assignment.settings_file.name)

    def provide(self, given: Environment, python: str | None) -> Provision:
        any_version = python or self._inherited.only_imported
        listed = [
            _name(package) if any_version and not given.missing([_name(package)]) else package
            for package in self._listed
        ]
        needed = self._needed(listed, given)
        notices = [
            f"`{entry}` {why}, so it was left out. {self._remedy}"
            for entry, why in self._inherited.unobtainable
            if entry not in given.installed and not self._inherited.only_imported
        ]
        if missing := given.missing(needed):
            if python:
                notices.append(f"{python} lacks {', '.join(missing)}.")
            else:
                plan = self._plan(needed)
                notices += self._compromises(plan)
                given = self._built(plan, given, notices)
        present = [name for name in map(_name, listed) if name in given.installed]
        return Provision(given, tuple(present), tuple(notices))

    def _needed(self, listed: list[str], given: Environment) -> list[str]:
        """The submissions are searched only if something that they might import is absent."""
        own = self._inherited

        def is_optional(name: str) -> bool:
            waits = own.only_imported or package_names.waits_for_an_import(name)
            return waits and not package_names.is_imported(name, own.imports)

        optional = [package for package in listed if is_optional(_name(package))]
        needed = [package for package in listed if package not in optional]
        if self._imports and given.missing(listed):
            imports = self._imports()
            optional = [p for p in optional if package_names.is_imported(_name(p), imports)]
        return [*needed, *optional]

    def _plan(self, needed: list[str]) -> _Plan:
        file = installer.cache_folder(
            "plan", needed, self._inherited.options, self._inherited.python
        )
        if file.exists():
            return json.decode(file.read_bytes(), type=_Plan)
        print("Finding which of the assignment's packages can be had…", file=sys.stderr)
        plan = self._plan_for(_THIS_PYTHON, needed)
        if plan.compromises and self._inherited.python:
            older = "{}.{}".format(
                *max(OLDEST_PYTHON, tuple(map(int, self._inherited.python.split("."))))
            )
            other = self._plan_for(older, needed)
            plan = (
                other
                if other.compromises < plan.compromises and installer.has_python(older)
                else plan
            )
        if all(plan.choices.values()):  # A package that is absent may be a passing fault.
            file.write_bytes(json.encode(plan))
        return plan

    def _plan_for(self, python: str, needed: list[str]) -> _Plan:
        options = self._inherited.options
        is_reachable = not options or installer.is_available("numpy", python, options, wheel=True)
        options = options if is_reachable else ()

        def choose(package: str) -> str:
            name = _name(package)
            # On PyPI, the name of a package from another index could be anyone's.
            if not (is_reachable or " @ " in package or package_names.is_well_known(name)):
                return ""
            # An old version with no wheel would take minutes to build, and then seldom work.
            trials = [(package, True), (name, True), (package, False)]
            for trial, wheel in trials[2:] if " @ " in package else trials:
                if installer.is_available(trial, python, options, wheel=wheel):
                    return trial
            return ""

        with ThreadPoolExecutor(8) as pool:
            return _Plan(python, options, dict(zip(needed, pool.map(choose, needed), strict=True)))

    def _compromises(self, plan: _Plan) -> list[str]:
        for wanted, chosen in plan.choices.items():
            if not chosen and package_names.is_imported(_name(wanted), self._inherited.imports):
                raise AutograderError(
                    f"The assignment imports `{wanted}`, which cannot be had. {self._remedy}"
                )
        return [
            f"`{wanted}` has no build for Python {plan.python}, so another version is used."
            if chosen
            else f"`{wanted}` cannot be had, so it was left out. {self._remedy}"
            for wanted, chosen in plan.choices.items()
            if wanted != chosen
        ]

    def _built(self, plan: _Plan, current: Environment, notices: list[str]) -> Environment:
        is_same_python = plan.python == _THIS_PYTHON
        if is_same_python and not current.missing(plan.packages):
            return current
        python = sys.executable if is_same_python else plan.python
        # The course ran in this environment, and may use more of it than any list says.
        layers = own_package_folders() if self._inherited.only_imported else []
        extra = (*current.extra_paths, *layers) if is_same_python else ()
        unpinned = [package if " @ " in package else _name(package) for package in plan.packages]
        try:
            return Environment.of(installer.build(plan.packages, python, plan.options), extra)
        except installer.CannotInstall as reason:
            problem = (
                f"The assignment's packages cannot be installed. {self._remedy} uv said: {reason}"
            )
        if unpinned != plan.packages:
            notices.append("The listed versions cannot be installed together, so others are used.")
            return self._built(
                _Plan(plan.python, plan.options, {p: p for p in unpinned}), current, []
            )
        raise AutograderError(problem)


def _name(package: str) -> str:
    return Environment.names([package])[0]
