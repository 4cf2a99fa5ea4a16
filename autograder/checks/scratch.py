"""Keeps one process's copy of `tmp_path` in step with the check's own."""

import contextlib
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from autograder.folders import is_inside

Contents = dict[str, bytes | None]
"""By relative path. An entry with no bytes is a folder."""
_KEY = 0
_MOST_FILES = 1000


class Scratch:
    def __init__(self, folder: Path, ask: Callable[..., Any], withheld: Contents) -> None:
        """Files that are `withheld` hold the reference's output, which a student must not get."""
        self.folder, self._ask, self._withheld = folder, ask, withheld
        self.written: Contents = {}
        """The files that this process has made or changed."""
        self.copy = ""
        """The path of its copy, once it has one."""
        self._theirs: Contents = {}

    def path_of_copy(self, path: Path) -> str:
        """The reference's output is cleared from there, or it would pass for the student's."""
        for name in self._still_withheld(contents_of(self.folder, self.folder)):
            if (self.folder / name).is_relative_to(path):
                (self.folder / name).unlink()
        self.send()
        return str(Path(self.copy, path.relative_to(self.folder)))

    def _still_withheld(self, ours: Contents) -> set[str]:
        return {name for name, data in self._withheld.items() if ours.get(name) == data}

    def send(self) -> None:
        """Only changes are sent, since the process may hold a file open."""
        ours = contents_of(self.folder, self.folder)
        ours = {name: ours[name] for name in ours.keys() - self._still_withheld(ours)}
        changed, gone = _changes(self._theirs, ours)
        if changed or gone or not self.copy:
            self.copy, self._theirs = str(self._ask("lend", _KEY, changed, gone)), ours

    def fetch(self) -> None:
        reply = self._ask("collect", _KEY)
        entries = list(reply.items())[:_MOST_FILES] if type(reply) is dict else []
        theirs = {name: data for name, data in entries if _is_safe(name, data)}
        changed, gone = _changes(self._theirs, theirs)
        self._theirs = theirs
        self.written.update({name: data for name, data in changed.items() if data is not None})
        for name in gone:
            with contextlib.suppress(OSError, ValueError):  # A name that no file can have.
                path = self.folder / name
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        for name, data in changed.items():
            with contextlib.suppress(OSError, ValueError):
                path = self.folder / name
                (path if data is None else path.parent).mkdir(parents=True, exist_ok=True)
                if data is not None:
                    path.write_bytes(data)


def _changes(old: Contents, new: Contents) -> tuple[Contents, list[str]]:
    changed = {name: data for name, data in new.items() if old.get(name, "absent") != data}
    return changed, sorted(old.keys() - new.keys())


def _is_safe(name: object, data: object) -> bool:
    return is_inside(name) and type(data) in (bytes, type(None))


def contents_of(folder: Path, base: Path) -> Contents:
    return {
        path.relative_to(base).as_posix(): None if path.is_dir() else path.read_bytes()
        for path in folder.rglob("*")
    }
