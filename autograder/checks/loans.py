"""Lends files to the student's code for one case of a check.

That code can read nothing of the course's, so a path that a check passes in is swapped for the
path of a copy. Whatever it writes in its copy of `tmp_path` is brought back.
"""

import contextlib
import operator
import os
from collections.abc import Callable, Collection
from pathlib import Path, PurePosixPath
from typing import Any

from autograder.errors import AutograderError
from autograder.execution.host.remote import Remote

_SCRATCH = 0
_MOST_FILES = 1000


class Loans:
    def __init__(self, ask: Callable[..., Any], shared: Collection[str]) -> None:
        """`shared` are the paths that the student's code can read as they are."""
        self._ask, self._shared = ask, shared
        self.scratch: Path | None = None
        """This case's `tmp_path`."""
        self._copies: dict[Path, str] = {}
        self._scratch_copy = ""
        self._to_place: dict[str, Path] = {}
        self._is_lending = self._has_leftovers = False

    @property
    def is_lending(self) -> bool:
        return self._is_lending or bool(self._to_place)

    def begin(self) -> None:
        self._has_leftovers |= self._is_lending
        self.scratch, self._copies, self._to_place, self._is_lending = None, {}, {}, False
        self._scratch_copy = ""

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
        if self.scratch and self._scratch_copy:
            self._lend_scratch(self.scratch)
        return self._swapped(arguments)

    def _swapped(self, value: Any, depth: int = 0) -> Any:
        if type(value) in (list, tuple) and depth < 3 and len(value) < 1000:
            parts = [self._swapped(part, depth + 1) for part in value]
            return value if all(map(operator.is_, parts, value)) else type(value)(parts)
        if type(value) is dict and depth < 3 and len(value) < 1000:
            parts = self._swapped(list(value.values()), depth)
            return (
                value
                if all(map(operator.is_, parts, value.values()))
                else dict(zip(value, parts, strict=True))
            )
        if type(value) is str:
            in_scratch = self.scratch and value.startswith(str(self.scratch))
            return self._path_of_copy(Path(value)) if in_scratch else value
        is_path = not isinstance(value, Remote) and hasattr(type(value), "__fspath__")
        return Path(self._path_of_copy(Path(value))) if is_path else value

    def _path_of_copy(self, path: Path) -> str:
        if self.scratch and path.is_relative_to(self.scratch):
            folder = self._scratch_copy or self._lend_scratch(self.scratch)
            return str(Path(folder, path.relative_to(self.scratch)))
        is_shared = any(map(path.resolve().is_relative_to, self._shared))
        if is_shared or not (path.is_absolute() and path.exists()):
            return str(path)
        if path not in self._copies:
            if any(path.rglob("test_*.py")):
                raise AutograderError(f"{path} holds checks, so it cannot be lent to a student.")
            self._is_lending = True
            files = {path.name: None if path.is_dir() else path.read_bytes()}
            files |= _contents(path, path.parent)
            self._copies[path] = os.path.join(self._lend(len(self._copies) + 1, files), path.name)
        return self._copies[path]

    def _lend_scratch(self, scratch: Path) -> str:
        self._is_lending = True
        self._scratch_copy = self._lend(_SCRATCH, _contents(scratch, scratch))
        return self._scratch_copy

    def _lend(self, key: int, files: dict[str, bytes | None]) -> str:
        return str(self._ask("lend", key, files))

    def bring_back(self) -> bool:
        """Return whether the student's code has had the chance to write in `tmp_path`."""
        if not (self.scratch and self._scratch_copy):
            return False
        files = self._ask("collect", _SCRATCH)
        for path in filter(Path.is_file, list(self.scratch.rglob("*"))):
            path.unlink()
        for name, data in list(files.items())[:_MOST_FILES] if type(files) is dict else ():
            relative = PurePosixPath(name if type(name) is str else "..")
            if type(data) is bytes and not relative.is_absolute() and ".." not in relative.parts:
                with contextlib.suppress(OSError, ValueError):  # A name that no file can have.
                    (self.scratch / relative).parent.mkdir(parents=True, exist_ok=True)
                    (self.scratch / relative).write_bytes(data)
        return True


def _contents(folder: Path, base: Path) -> dict[str, bytes | None]:
    return {
        path.relative_to(base).as_posix(): None if path.is_dir() else path.read_bytes()
        for path in folder.rglob("*")
    }
