"""Meets as much as it can of another tool's list of packages, which may be years old."""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from msgspec import json

from autograder.errors import AutograderError
from autograder.execution import installer, package_names
from autograder.execution.environment import OLDEST_PYTHON, Environment, own_package_folders
from autograder.model.assignment import Inherited
from autograder.text import clip

_ALWAYS_TRIED = ("datascience", "matplotlib", "numpy", "pandas", "scipy", "sklearn")
"""If they are installed, they must import. Old versions of these often do not."""
_THIS_PYTHON = "{}.{}".format(*sys.version_info)


@dataclass
class _Plan:
    python: str
    options: tuple[str, ...]
    choices: dict[str, str] = field(default_factory=dict)
    """For each requirement, the nearest that can be had. It is empty if none can."""
    from_source: list[str] = field(default_factory=list)
    extra: list[str] = field(default_factory=list)

    @property
    def packages(self) -> list[str]:
        return [*filter(None, self.choices.values()), *self.extra]

    @property
    def compromises(self) -> int:
        return sum(wanted != chosen for wanted, chosen in self.choices.items())


def name_of(package: str) -> str:
    return Environment.names([package])[0]


class Salvage:
    def __init__(self, inherited: Inherited, settings_file: str) -> None:
        self._inherited = inherited
        self._remedy = (
            f"To choose for yourself, set `packages` in {settings_file}, or pass --python."
        )
        self.notices: list[str] = []

    def leave_out(self, package: str, why: str) -> None:
        name = package_names.leading_name(package)
        if package_names.is_imported(name, self._inherited.imports):
            raise AutograderError(
                f"The assignment imports `{package}`, which {why}. {self._remedy}"
            )
        self.notices.append(f"`{package}` {why}, so it was left out. {self._remedy}")

    def environment_with(self, needed: list[str], current: Environment) -> Environment:
        file = installer.cache_folder(
            "plan", needed, self._inherited.options, self._inherited.python
        )
        first = json.decode(file.read_bytes(), type=_Plan) if file.exists() else self._plan(needed)
        for wanted in (wanted for wanted, chosen in first.choices.items() if not chosen):
            self.leave_out(wanted, "cannot be had")
        reason = None
        for plan in self._retreats(first):
            try:
                environment = self._built(plan, current)
            except installer.CannotInstall as error:
                reason = error
                continue
            if all(first.choices.values()) or file.exists():  # An absence may be a passing fault.
                file.write_bytes(json.encode(plan))
            self._explain(first, plan)
            return environment
        cause = clip(str(reason), 600)
        raise AutograderError(
            f"The assignment's packages cannot be installed. {self._remedy} {cause}"
        )

    def _explain(self, first: _Plan, plan: _Plan) -> None:
        for wanted, chosen in plan.choices.items():
            if first.choices[wanted] and not chosen:
                self.leave_out(wanted, "cannot be had")
            elif chosen and chosen != wanted:
                said = (
                    f"`{wanted}` does not work on Python {plan.python}, so another version is used."
                )
                self.notices.append(f"{said} {self._remedy}")

    def _plan(self, needed: list[str]) -> _Plan:
        print("Finding which of the assignment's packages can be had…", file=sys.stderr)
        plan = self._plan_for(_THIS_PYTHON, needed)
        if not (plan.compromises and self._inherited.python):
            return plan
        wanted = tuple(map(int, self._inherited.python.split(".")))
        older = self._plan_for("{}.{}".format(*max(OLDEST_PYTHON, wanted)), needed)
        is_better = older.compromises < plan.compromises and installer.has_python(older.python)
        return older if is_better else plan

    def _plan_for(self, python: str, needed: list[str]) -> _Plan:
        options = self._inherited.options
        is_reachable = not options or installer.is_available("numpy", python, options, wheel=True)
        plan = _Plan(python, options if is_reachable else ())

        def choose(package: str) -> str:
            name, is_address = name_of(package), " @ " in package
            # On PyPI, the name of a package from another index could be anyone's.
            if not (is_reachable or is_address or package_names.is_well_known(name)):
                return ""
            # An old version with no wheel would take minutes to build, and then seldom work.
            for trial in [] if is_address else dict.fromkeys([package, name]):
                if installer.is_available(trial, python, plan.options, wheel=True):
                    return trial
            if not installer.is_available(package, python, plan.options, wheel=False):
                return ""
            plan.from_source.append(package)
            return package

        with ThreadPoolExecutor(8) as pool:
            plan.choices = dict(zip(needed, pool.map(choose, needed), strict=True))
        return plan

    def _retreats(self, plan: _Plan) -> Iterator[_Plan]:
        """Yield the plan, and then others that ask for less and less."""

        def with_choices(choices: dict[str, str]) -> _Plan:
            return _Plan(plan.python, plan.options, choices)

        imports = self._inherited.imports
        unused = [p for p in plan.from_source if not package_names.is_imported(name_of(p), imports)]
        built = {wanted: "" if wanted in unused else own for wanted, own in plan.choices.items()}
        unpinned = {w: own if not own or " @ " in own else name_of(own) for w, own in built.items()}
        yield plan
        yield from [with_choices(built)] if unused else []
        if unpinned != built:
            if plan.python != _THIS_PYTHON:  # Old wheels were built for it, and do not say so.
                yield _Plan(plan.python, plan.options, built, extra=["numpy<2"])
            yield with_choices(unpinned)

    def _built(self, plan: _Plan, current: Environment) -> Environment:
        is_same_python = plan.python == _THIS_PYTHON
        if is_same_python and not current.missing(plan.packages):
            return current
        imports = self._inherited.imports
        used = (n for n in map(name_of, plan.packages) if package_names.is_well_known(n))
        modules = {package_names.module_of(name) for name in used} & {*imports, *_ALWAYS_TRIED}
        python = sys.executable if is_same_python else plan.python
        built = installer.build(plan.packages, python, plan.options, must_import=sorted(modules))
        # The course ran in this environment, and may use more of it than any list says.
        layers = own_package_folders() if self._inherited.only_imported else []
        return Environment.of(built, (*current.extra_paths, *layers) if is_same_python else ())
