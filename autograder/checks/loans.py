"""Lends files to the student's code for one case of a check.

That code can read nothing of the course's, so a path that a check passes in is swapped for the
path of a copy. Whatever it writes in its copy of `tmp_path` is brought back.
"""

import operator
import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from autograder.checks.scratch import Contents, Scratch, contents_of
from autograder.errors import AutograderError
from autograder.execution.host.remote import Remote


class Loans:
    def __init__(self, ask: Callable[..., Any], shared: Collection[str]) -> None:
        """`shared` are the paths that the student's code can read as they are."""
        self._ask, self._shared = ask, shared
        self._scratch: Scratch | None = None
        self._copies: dict[Path, str] = {}
        self._to_place: dict[str, Path] = {}
        self._is_lending = self._has_leftovers = False

    @property
    def is_lending(self) -> bool:
        return self._is_lending or bool(self._to_place)

    def begin(self) -> None:
        self._has_leftovers |= self._is_lending
        self._scratch, self._copies, self._to_place, self._is_lending = None, {}, {}, False

    def share(self, tmp_path: Path, withheld: Contents) -> Contents:
        """Return what this side will have written there."""
        self._scratch = Scratch(tmp_path, self._ask, withheld)
        return self._scratch.written

    def hand_over(self, path: Path, name: str) -> None:
        self._to_place[name] = path

    def lend_for(self, arguments: Any) -> Any:
        """Bring the student's files up to date, and return the arguments with their paths."""
        if self._has_leftovers:
            self._has_leftovers = False
            self._ask("take_back")
        while self._to_place:
            name, path = self._to_place.popitem()
            self._is_lending = True
            self._ask("place", name, path.read_bytes())
        if self._scratch and self._scratch.copy:
            self._scratch.send()
        return self._swapped(arguments)

    def _swapped(self, value: Any, depth: int = 0) -> Any:
        if type(value) in (list, tuple) and depth < 3 and len(value) < 1000:
            parts = [self._swapped(part, depth + 1) for part in value]
            return (
                value if all(map(operator.is_, parts, value, strict=True)) else type(value)(parts)
            )
        if type(value) is dict and depth < 3 and len(value) < 1000:
            parts = self._swapped(list(value.values()), depth)
            return (
                value
                if all(map(operator.is_, parts, value.values(), strict=True))
                else dict(zip(value, parts, strict=True))
            )
        if type(value) is str:
            in_scratch = self._scratch and value.startswith(str(self._scratch.folder))
            return self._path_of_copy(Path(value)) if in_scratch else value
        is_path = not isinstance(value, Remote) and hasattr(type(value), "__fspath__")
        return Path(self._path_of_copy(Path(value))) if is_path else value

    def _path_of_copy(self, path: Path) -> str:
        if self._scratch and path.is_relative_to(self._scratch.folder):
            self._is_lending = True
            return self._scratch.path_of_copy(path)
        is_shared = any(map(path.resolve().is_relative_to, self._shared))
        if is_shared or not (path.is_absolute() and path.exists()):
            return str(path)
        if path not in self._copies:
            if any(path.rglob("test_*.py")):
                raise AutograderError(f"{path} holds checks, so it cannot be lent to a student.")
            self._is_lending = True
            files = {path.name: None if path.is_dir() else path.read_bytes()}
            files |= contents_of(path, path.parent)
            folder = self._ask("lend", len(self._copies) + 1, files, [])
            self._copies[path] = os.path.join(str(folder), path.name)
        return self._copies[path]

    def bring_back(self) -> bool:
        """Return whether the student's code has had the chance to write in `tmp_path`."""
        if not (self._scratch and self._scratch.copy):
            return False
        self._scratch.fetch()
        return True
