"""Files that a check lends to the student's code, and data that is linked beside the notebook."""

import contextlib
import os
import shutil
import tempfile
import time
from pathlib import Path

from autograder.execution.child import imports

_MOST_FILES = 1000
_MOST_BYTES = 256 << 20
_CLOCK_SLACK_SECONDS = 2
"""File systems keep a coarser clock than the system does."""


class LentFiles:
    def __init__(self) -> None:
        self._home: Path | None = None
        self._placed: list[Path] = []

    def note_start(self) -> None:
        self._started = time.time() - _CLOCK_SLACK_SECONDS

    def written(self) -> dict[str, bytes]:
        """Return the files beside the notebook that it may have written, for the next notebook."""
        folder, room = Path(imports.notebook_folder), _MOST_BYTES
        files: dict[str, bytes] = {}
        for path in filter(Path.is_file, folder.rglob("*")):
            info = path.stat()
            is_own = info.st_nlink == 1 and info.st_mtime >= self._started
            if is_own and info.st_size <= room and len(files) < _MOST_FILES:
                files[path.relative_to(folder).as_posix()] = path.read_bytes()
                room -= info.st_size
        return files

    def _folder(self, key: object) -> Path:
        self._home = self._home or Path(tempfile.mkdtemp())
        return self._home / str(key)

    def lend(self, key: int, files: dict[str, bytes | None], gone: list[str]) -> str:
        """Change a folder in place, and return its path. An entry with no bytes is a folder."""
        folder = self._folder(key)
        folder.mkdir(exist_ok=True)
        for name in gone:
            shutil.rmtree(folder / name, ignore_errors=True)
            with contextlib.suppress(OSError):
                (folder / name).unlink()
        for name, data in files.items():
            _write(folder / name, data)
        return str(folder)

    def collect(self, key: int) -> dict[str, bytes | None]:
        folder = self._folder(key)
        paths = [path for path in folder.rglob("*") if path.is_file() or path.is_dir()]
        return {
            path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
            for path in paths[:_MOST_FILES]
        }

    def place(self, name: str, data: bytes) -> None:
        """Put a file beside the notebook, and set aside any that has its name."""
        path = Path(imports.notebook_folder, name)
        if os.path.lexists(path):
            path.rename(self._folder(f"aside-{len(self._placed)}"))
        self._placed.append(path)
        _write(path, data)

    def take_back(self) -> None:
        while self._placed:
            path = self._placed.pop()
            with contextlib.suppress(OSError):
                path.unlink(missing_ok=True)
                self._folder(f"aside-{len(self._placed)}").rename(path)
        if self._home:
            shutil.rmtree(self._home, ignore_errors=True)
            self._home = None


def _write(path: Path, data: bytes | None) -> None:
    (path if data is None else path.parent).mkdir(parents=True, exist_ok=True)
    if data is not None:
        path.write_bytes(data)


def link_data(links: dict[str, str]) -> None:
    for name, target in links.items():
        os.symlink(target, name)
