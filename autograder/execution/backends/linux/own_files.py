"""What a submission does to its own files, where Landlock alone cannot allow it.

Landlock does not govern modes and times, so the warden sets those, on files that it has found to be
inside the workspace. A support file is one read-only inode that every submission links to. It is
replaced by a copy just before a submission changes it.
"""

import contextlib
import os
import shutil
import stat
from collections.abc import Iterator

from autograder.execution.backends.linux.seccomp_notify import AT_FDCWD
from autograder.execution.backends.linux.syscalls import checked, libc
from autograder.execution.backends.linux.workspace import UNTOUCHED, Workspace
from autograder.folders import SHARED_FILE_MODE

_ORDINARY_MODE = 0o644
_AT_SYMLINK_NOFOLLOW = 0x100


class OwnFiles:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def prepare_write(self, path: str, *, emptied: bool) -> None:
        """The open itself is left to the kernel, so nothing here can widen what it may reach."""
        if _looks_shared(path):
            with self._changeable(path, keep_contents=not emptied):
                pass

    def check_writable(self, path: str) -> int | None:
        return 0 if _looks_shared(path) else None

    def lock(self, path: str) -> int | None:
        """Pretend to lock a file that other submissions can open, so that none of them waits."""
        is_own = self._workspace.holds(os.readlink(path)) and not _looks_shared(path)
        return None if is_own else 0

    def set_mode(self, path: str, mode: int) -> int:
        if mode & 0o666 == SHARED_FILE_MODE:  # It was taken from a support file.
            mode |= _ORDINARY_MODE
        with self._changeable(path) as file:
            os.chmod(file, mode & 0o1777)
        return 0

    def set_times(self, path: str, times: bytes | None, flags: int) -> int:
        if flags & _AT_SYMLINK_NOFOLLOW and os.path.islink(path):
            return 0
        with self._changeable(path) as file:
            checked(libc.utimensat(AT_FDCWD, os.fsencode(file), times, 0))
            if os.path.isdir(file) and os.stat(file).st_mtime == UNTOUCHED:
                os.utime(file)  # A changed folder must not pass for one that needs no clearing.
        return 0

    def truncate(self, path: str, length: int) -> int:
        with self._changeable(path) as file:
            os.truncate(file, length)
        return 0

    @contextlib.contextmanager
    def _changeable(self, path: str, *, keep_contents: bool = True) -> Iterator[str]:
        """Yield a fixed name for a file that is this submission's alone, copying it if need be."""
        with self._workspace.pinned(path) as file:
            info = os.stat(file)
            if self._workspace.shares(info.st_ino):
                with self._copy(file, keep_contents) as copy:
                    self._workspace.credit(info)
                    yield copy
                return
            if _looks_shared(file):  # `cp` gives a copy the mode of its source.
                os.chmod(file, stat.S_IMODE(info.st_mode) | _ORDINARY_MODE)
            yield file

    @contextlib.contextmanager
    def _copy(self, file: str, keep_contents: bool) -> Iterator[str]:
        folder, name = os.path.split(os.readlink(file))
        with self._workspace.pinned(folder) as parent:
            os.unlink(f"{parent}/{name}")
            with open(f"{parent}/{name}", "xb") as created:
                copy = f"/proc/self/fd/{created.fileno()}"
                if keep_contents:
                    shutil.copyfile(file, copy)
                os.chmod(copy, stat.S_IMODE(os.stat(file).st_mode) | _ORDINARY_MODE)
                yield copy


def _looks_shared(path: str) -> bool:
    try:
        return os.stat(path).st_mode & ~0o111 == stat.S_IFREG | SHARED_FILE_MODE
    except OSError:
        return False
