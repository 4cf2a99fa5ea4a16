"""Works out what the workers need before the first of them starts."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from autograder.assignment.environment import choose_environment
from autograder.assignment.load import SOLUTIONS
from autograder.assignment.model import Assignment
from autograder.engine.worker import Setup
from autograder.session.launcher import Containment


def prepare(
    assignment: Assignment,
    *,
    sandbox: bool = True,
    python: str | None = None,
    notebooks: Sequence[str] = (),
    secret: Iterable[Path] = (),
    spare_users: bool = False,
) -> Setup:
    """`notebooks` is the code of some submissions, which shows what is worth loading ahead."""
    packages = assignment.settings.packages
    environment = choose_environment(packages, python)
    master = "\n".join(source for _, source in assignment.reference)
    preload = {
        *environment.worth_preloading(packages, [master]),
        *environment.worth_preloading(packages, notebooks),
    }
    home = assignment.path.parent
    hidden = {assignment.path, *(home / name.partition("/")[0] for name in assignment.sources)}
    hidden |= {folder / ".git" for folder in assignment.path.parents} | set(secret)
    hidden |= {home} if home.name == SOLUTIONS.name else set()
    paths = tuple(sorted(os.path.abspath(path) for path in hidden if path.exists()))
    containment = Containment(environment.python, sandbox, paths, spare_users)
    return Setup(assignment, containment, sorted(preload), environment.versions)
