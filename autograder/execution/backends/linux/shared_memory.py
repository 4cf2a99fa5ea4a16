"""Shared memory for one submission: /dev/shm, `memfd_create` and shared anonymous mappings.

Such memory can stay filled while no process has it in its page tables, so it is counted here and
not in /proc. Each object is a memfd that the warden holds, and none is in the machine's /dev/shm.
"""

import errno
import fcntl
import heapq
import os

from autograder.execution.backends.linux.seccomp_notify import failure
from autograder.execution.backends.linux.syscalls import checked, libc

SHM = "/dev/shm/"
_MOST_OBJECTS = 4096
_OPEN_FLAGS = os.O_ACCMODE | os.O_APPEND | os.O_TRUNC
# The portable builds of Python, such as uv installs, have neither these nor `os.memfd_create`.
MFD_CLOEXEC, _MFD_ALLOW_SEALING, _F_ADD_SEALS, _F_SEAL_GROW = 1, 2, 1033, 4


class SharedMemory:
    def __init__(self) -> None:
        self._held: set[int] = set()
        self._named: dict[str, int] = {}
        self._anonymous_sizes: list[int] = []

    def create(self) -> int:
        return _reopen(self._new_object(), os.O_RDWR)

    def open(self, name: str, flags: int) -> int:
        if name in self._named:
            if flags & os.O_CREAT and flags & os.O_EXCL:
                raise failure(errno.EEXIST)
        elif flags & os.O_CREAT:
            self._require_room(len(self._named))
            self._named[name] = self._new_object()
        return _reopen(self._find(name), flags & _OPEN_FLAGS)

    def link(self, old: str, new: str) -> int:
        if new in self._named:
            raise failure(errno.EEXIST)
        self._require_room(len(self._named))
        self._named[new] = self._find(old)
        return 0

    def unlink(self, name: str) -> int:
        self._find(name)
        del self._named[name]
        return 0

    def count_anonymous(self, size: int) -> None:
        full = len(self._anonymous_sizes) >= _MOST_OBJECTS * 16  # More than a process can map.
        (heapq.heappushpop if full else heapq.heappush)(self._anonymous_sizes, size)

    @property
    def has_anonymous(self) -> bool:
        return bool(self._anonymous_sizes)

    def size(self, anonymous_mappings: int) -> int:
        """/proc does not say how large a mapping first was, so the largest so far are assumed."""
        self._release_unused()
        objects = sum(os.fstat(fd).st_blocks * 512 for fd in self._held)
        return objects + sum(heapq.nlargest(anonymous_mappings, self._anonymous_sizes))

    def close(self) -> None:
        while self._held:
            os.close(self._held.pop())

    def _find(self, name: str) -> int:
        if name not in self._named:
            raise failure(errno.ENOENT)
        return self._named[name]

    def _require_room(self, count: int) -> None:
        if count >= _MOST_OBJECTS:
            raise failure(errno.EMFILE)

    def _new_object(self) -> int:
        if len(self._held) >= _MOST_OBJECTS:
            self._release_unused()
        self._require_room(len(self._held))
        created = checked(libc.memfd_create(b"shared", MFD_CLOEXEC | _MFD_ALLOW_SEALING))
        try:
            held = _reopen(created, os.O_RDONLY)  # A lease needs a descriptor made by `open`.
        finally:
            os.close(created)
        self._held.add(held)
        return held

    def _release_unused(self) -> None:
        for fd in self._held - set(self._named.values()):
            try:
                # A write lease is granted only if nothing else has the file open or mapped.
                fcntl.fcntl(fd, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            except OSError:
                continue
            try:
                _empty(fd)
            finally:
                self._held.remove(fd)
                os.close(fd)


def _reopen(fd: int, flags: int) -> int:
    return os.open(f"/proc/self/fd/{fd}", flags)


def _empty(fd: int) -> None:
    """An O_PATH descriptor is no bar to a lease, but could keep the pages or fill them again."""
    fcntl.fcntl(fd, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    with open(_reopen(fd, os.O_WRONLY), "wb") as file:
        fcntl.fcntl(file, _F_ADD_SEALS, _F_SEAL_GROW)
        file.truncate(0)
