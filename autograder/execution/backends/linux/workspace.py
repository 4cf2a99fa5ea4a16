"""The folders that a submission works in. They are cleared and used again for the next one.

The assignment's support files are hard links, made once. A folder whose time has not changed holds
nothing else, so neither measuring nor clearing a workspace costs more for a large data set.
"""

import contextlib
import errno
import os
import shutil
import stat
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from autograder.execution.backends.linux.seccomp_notify import failure

UNTOUCHED = 1_000_000_000
"""The modification time of a folder as it was laid out. Any change to its entries ends that."""
_FOLDER_MODE = 0o755


@dataclass
class _Listing:
    files: dict[str, int] = field(default_factory=dict)
    """Each one's inode, by name."""
    folders: set[str] = field(default_factory=set)


class SupportFiles:
    def __init__(self, root: str | None) -> None:
        self.root = root
        self.listings = {"": _Listing()}
        """By relative path, parents first."""
        self.inodes: set[int] = set()
        self.largest = 0
        pending = [""] if root else []
        while pending:
            listing = self.listings[relative := pending.pop()] = _Listing()
            for entry in os.scandir(f"{root}{relative}"):
                if entry.is_dir():
                    listing.folders.add(entry.name)
                    pending.append(f"{relative}/{entry.name}")
                else:
                    listing.files[entry.name] = entry.inode()
                    self.largest = max(self.largest, entry.stat().st_size)
            self.inodes.update(listing.files.values())


class Workspace:
    def __init__(self, root: Path, support: SupportFiles) -> None:
        self.folder, self.temp = f"{root}/work", f"{root}/tmp"
        self.ruleset = -1
        """The Landlock rules that allow these folders, if the kernel has Landlock."""
        self._support = support
        self._listings = {self.folder + path: own for path, own in support.listings.items()}
        self._listings[self.temp] = _Listing()
        self._inodes: dict[str, int] = {}
        self._copied: dict[int, int] = {}
        self.reset()

    def holds(self, real_path: str) -> bool:
        return f"{real_path}/".startswith((f"{self.folder}/", f"{self.temp}/"))

    def shares(self, inode: int) -> bool:
        return inode in self._support.inodes

    def credit(self, support_file: os.stat_result) -> None:
        """Do not count a copy of a support file, which would have cost nothing in Jupyter."""
        self._copied[support_file.st_ino] = support_file.st_blocks * 512

    @contextlib.contextmanager
    def pinned(self, path: str) -> Iterator[str]:
        """Yield a name for a file in here, which no rename or link can point anywhere else."""
        fd = os.open(path, os.O_PATH)
        try:
            if not self.holds(os.readlink(name := f"/proc/self/fd/{fd}")):
                raise failure(errno.EACCES)
            yield name
        finally:
            os.close(fd)

    def size(self, most_files: int) -> int | None:
        """Return the bytes that the submission has added, or None if they cannot be counted."""
        total, files, pending = -sum(self._copied.values()), 0, [self.folder, self.temp]
        while pending:
            folder = pending.pop()
            if self._is_untouched(folder):
                pending += (f"{folder}/{name}" for name in self._listings[folder].folders)
                continue
            listing = self._listings.get(folder, _Listing())
            try:
                with os.scandir(folder) as entries:
                    for entry in entries:
                        if entry.is_dir(follow_symlinks=False):
                            pending.append(entry.path)
                            if entry.name in listing.folders:
                                continue
                        if listing.files.get(entry.name) == entry.inode():
                            continue
                        if (files := files + 1) > most_files + len(self._support.inodes):
                            return None
                        if not self.shares(entry.inode()):
                            total += _size_on_disk(entry)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:  # Unreadable, or nested past the longest path.
                return None
        return total

    def reset(self) -> None:
        self._copied.clear()
        for folder, listing in self._listings.items():
            if not self._is_untouched(folder):
                self._lay_out(folder, listing)

    def _is_untouched(self, folder: str) -> bool:
        try:
            info = os.lstat(folder)
        except OSError:
            return False
        laid_out = self._inodes.get(folder), UNTOUCHED, stat.S_IFDIR | _FOLDER_MODE
        return (info.st_ino, info.st_mtime, info.st_mode) == laid_out

    def _lay_out(self, folder: str, listing: _Listing) -> None:
        """Its parent is laid out already, so `folder` is a real folder or absent."""
        os.makedirs(folder, exist_ok=True)
        os.chmod(folder, _FOLDER_MODE)
        kept = []
        for entry in list(os.scandir(folder)):
            if listing.files.get(entry.name) == entry.inode():
                kept.append(entry.path)
            elif not entry.is_dir(follow_symlinks=False):
                os.unlink(entry)
            elif entry.name not in listing.folders:
                remove_folder(entry.path)
        for name in sorted(listing.folders):
            os.makedirs(f"{folder}/{name}", exist_ok=True)
        if len(kept) < len(listing.files):
            for path in kept:  # All are linked again, since some file systems list by age.
                os.unlink(path)
            source = f"{self._support.root}{folder.removeprefix(self.folder)}"
            for name in sorted(listing.files):
                os.link(f"{source}/{name}", f"{folder}/{name}")
        os.utime(folder, (UNTOUCHED, UNTOUCHED))
        self._inodes[folder] = os.lstat(folder).st_ino


def _size_on_disk(entry: os.DirEntry[str]) -> int:
    try:
        return entry.stat(follow_symlinks=False).st_blocks * 512
    except FileNotFoundError:
        return 0


def remove_folder(folder: str | Path) -> None:
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):  # Folders made unreadable, or nested thousands deep.
        unlock = ["find", folder, "-type", "d", "-execdir", "chmod", "u+rwx", "{}", ";"]
        for command in (["rm", "-rf", folder], unlock, ["rm", "-rf", folder]):
            subprocess.run(command, stderr=subprocess.DEVNULL, check=False)
