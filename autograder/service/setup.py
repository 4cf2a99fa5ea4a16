"""Works out what the workers need before the first of them starts."""

import dataclasses
import os
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from autograder.execution.backends.interpreter import Containment
from autograder.execution.backends.preload import Preload
from autograder.execution.provision import Imports, provide
from autograder.formats.forbidden import with_forbidden_modules
from autograder.formats.load import SOLUTIONS
from autograder.model.assignment import Assignment
from autograder.service.worker import Setup


def prepare(
    assignment: Assignment,
    *,
    sandbox: bool = True,
    python: str | None = None,
    secret: Iterable[Path] = (),
    spare_users: bool = False,
    imports: Imports | None = None,
) -> Setup:
    provision = provide(assignment, python, imports)
    environment = provision.environment
    settings = replace(assignment.settings, packages=provision.packages)
    assignment = replace(
        assignment,
        outline=replace(assignment.outline, settings=settings),
        notices=(*assignment.notices, *provision.notices),
    )
    assignment = with_forbidden_modules(assignment, environment)
    declared = ["numpy", *environment.names(provision.packages)]
    modules = {module for name in declared for module in environment.modules_of(name)}
    master = [*(source for _, source in assignment.reference), *assignment.modules.values()]
    preload = Preload.plan(modules, master, [*assignment.support_files, *assignment.modules])
    preload = dataclasses.replace(preload, handout=assignment.handout_code)
    home = assignment.path.parent
    hidden = {assignment.path, *(home / name.partition("/")[0] for name in assignment.sources)}
    hidden |= {folder / ".git" for folder in assignment.path.parents} | set(secret)
    hidden |= {home} if home.name == SOLUTIONS.name else set()
    paths = tuple(sorted(os.path.abspath(path) for path in hidden if path.exists()))
    data = tuple(assignment.data.values())
    containment = Containment(
        environment.python, sandbox, paths, spare_users, data, environment.extra_paths
    )
    return Setup(assignment, containment, preload, environment.versions)
