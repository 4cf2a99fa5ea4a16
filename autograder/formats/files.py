"""Sorts a master's files into modules that students fill in, and those that they only use."""

import importlib.util
from pathlib import Path, PurePosixPath

from autograder.errors import AuthorError
from autograder.folders import Content
from autograder.formats.markers import SOLUTION_MARK, unbalanced
from autograder.formats.master import Master
from autograder.formats.settings_file import locate
from autograder.formats.sources import parse_file, read_support_files
from autograder.model.assignment import settings_file_of
from autograder.model.settings import Settings


def listed_files(master: Master, *keys: str) -> dict[str, Content]:
    names = [str(name) for key in keys for name in master.config.get(key) or ()]
    return read_support_files(master.path.parent, names, master.where_set)


def answer_modules(master: Master) -> dict[str, str]:
    modules: dict[str, str] = {}
    for name, path in listed_files(master, "files").items():
        if isinstance(path, Path) and path.suffix == ".py" and b"SOLUTION" in path.read_bytes():
            parse_file(path)
            source = importlib.util.decode_source(path.read_bytes())
            for line, problem in unbalanced(source):
                raise AuthorError(f"{path}:{line}", problem)
            modules |= {name: source} if SOLUTION_MARK.search(source) else {}
    return modules


def outside_data(assignment: Path, settings: Settings, beside: list[str]) -> dict[str, str]:
    """`beside` names the other files that are put beside each notebook."""
    file, found = settings_file_of(assignment), {}
    for name, given in settings.data.items():
        path = (file.parent / Path(given).expanduser()).resolve()
        if PurePosixPath(name).parts != (name,) or name in ("..", "/"):
            raise AuthorError(locate(file, name), f"`{name}` must be a plain name, with no `/`.")
        if any(other.partition("/")[0] == name for other in beside):
            raise AuthorError(locate(file, name), f"`{name}` is under the master's `files` too.")
        if not path.exists():
            raise AuthorError(locate(file, name), f"There is no data at {path}.")
        if assignment.is_relative_to(path):
            raise AuthorError(locate(file, name), f"{path} holds the solutions.")
        found[name] = str(path)
    return found
