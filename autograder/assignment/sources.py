"""Gathers the files that an assignment's verdicts depend on."""

import ast
from collections.abc import Iterator
from pathlib import Path

from autograder.assignment.variants import parse_file

SETTINGS_FILE = "assignment.toml"


def read_sources(folder: Path) -> dict[str, bytes]:
    """Return the assignment's files, and the modules beside it that they import."""
    found: dict[str, bytes] = {}
    pending, seen = [folder], {folder}
    while pending:
        for path in _files(pending.pop()):
            found[path.relative_to(folder.parent).as_posix()] = path.read_bytes()
            if path.suffix != ".py":
                continue
            for name in _imports(path):
                neighbours = {folder.parent / name, folder.parent / f"{name}.py"} - seen
                pending += filter(Path.exists, neighbours)
                seen |= neighbours
    return dict(sorted(found.items()))


def _files(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir() and not (path / "gradebook.sqlite").exists():
        for child in path.iterdir():
            if not child.name.startswith((".", "__pycache__")):
                yield from _files(child)


def _imports(path: Path) -> Iterator[str]:
    for node in ast.walk(parse_file(path)):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]
