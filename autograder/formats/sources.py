"""Gathers and parses the files that an assignment's verdicts depend on."""

import ast
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml

from autograder.errors import AuthorError
from autograder.folders import Content, files_in
from autograder.formats.master_file import find_master


def read_sources(folder: Path) -> dict[str, Content]:
    """Return the assignment's files, and the modules beside it that they import."""
    found: dict[str, Content] = {}
    pending, seen, master = [folder], {folder}, find_master(folder)
    while pending:
        for path in files_in(pending.pop()):
            found[path.relative_to(folder.parent).as_posix()] = path
            if path.suffix != ".py" or path == master:
                continue
            for name in _imports(path):
                neighbours = {folder.parent / name, folder.parent / f"{name}.py"} - seen
                pending += filter(Path.exists, neighbours)
                seen |= neighbours
    return dict(sorted(found.items()))


def _imports(path: Path) -> Iterator[str]:
    for node in ast.walk(parse_file(path)):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]


def read_support_files(
    folder: Path, names: Iterable[str], where: Callable[[str], str]
) -> dict[str, Content]:
    """Lay files out as Otter does: a file keeps its path, and a folder only its own name."""
    files: dict[str, Content] = {}
    for name in names:
        path = folder / name
        if path.is_dir():
            found = filter(Path.is_file, sorted(path.rglob("*")))
            files |= {f.relative_to(path.parent).as_posix(): f for f in found}
        elif path.is_file() and ".." not in Path(name).parts and not Path(name).is_absolute():
            files[Path(name).as_posix()] = path
        else:
            raise AuthorError(
                where(name), f"`{name}`, under `files`, is not in the master's folder."
            )
    return files


def parse_file(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes())
    except SyntaxError as error:
        where = f"{path}:{error.lineno}" if error.lineno else str(path)
        raise AuthorError(where, f"SyntaxError: {error.msg}") from None


def parse_yaml(text: str | bytes, where: Callable[[int], str]) -> dict[str, Any]:
    """`where` names the place of one of its lines."""
    try:
        config = yaml.safe_load(text) or {}
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        line = mark.line + 1 if mark else 1
        raise AuthorError(where(line), f"This is not valid YAML: {problem}.") from None
    if not isinstance(config, dict):
        raise AuthorError(where(1), "Expected lines of `key: value`.")
    return config
