"""What a confined process tree consumes, read from /proc.

The tree's leader adopts its orphans and cannot stop doing so, so a walk from it finds them all.
"""

import contextlib
import errno
import os
import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # A worker uses this module too, and need not load libseccomp.
    from autograder.execution.backends.linux.workspace import Workspace

_SOCKET_BUFFER = 256 << 10
_TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
# Fields of /proc/PID/stat, counted from after the name.
_PARENT, _GROUP, _FLAGS, _CPU_TICKS, _THREADS = 1, 2, 6, slice(11, 15), 17
_PF_EXITING = 0x4
_DELETED = " (deleted)"
_THREAD_GROUP = re.compile(r"\nTgid:\s+(\d+)")
_RESIDENT = re.compile(r"\n(?:RssAnon|VmSwap):\s+(\d+)")
_RESIDENT_SHARED = re.compile(r"\nRssShmem:\s+(\d+)")
_PAGE_TABLES = re.compile(r"\nVmPTE:\s+(\d+)")
_PROPORTIONAL = re.compile(r"\n(?:Pss_Anon|SwapPss):\s+(\d+)")
_PROPORTIONAL_SHARED = re.compile(r"\nPss_Shmem:\s+(\d+)")
_SHARED_ANONYMOUS = re.compile(r" (\d+) +/dev/zero \(deleted\)$", re.M)
_IN_TRANSIT = re.compile(r"\nscm_fds:\s+[1-9]")
# Where a thread sleeps is a kernel function's name, or 0 if the kernel will not say.
_MAYBE_AT_GATE = re.compile(r"seccomp|secure_computing|^0$")


def _read(path: str) -> str:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read().decode(errors="replace")
    except (FileNotFoundError, ProcessLookupError):
        return ""


def _list(path: str) -> list[str]:
    try:
        return os.listdir(path)
    except (FileNotFoundError, ProcessLookupError):
        return []


def _stat(folder: str) -> list[str]:
    return _read(f"{folder}/stat").rpartition(")")[2].split()


def _target(link: str) -> str:
    try:
        return os.readlink(link)
    except OSError as error:  # A path too long to read may be hiding a deleted file.
        return _DELETED if error.errno == errno.ENAMETOOLONG else ""


class Usage:
    """One look at a tree. The walk is made once, and the dearer figures are read on demand."""

    def __init__(self, leader: int) -> None:
        self.cpu_seconds, self.tasks = 0.0, 0
        self.busy = False
        """Some thread is running, or waiting to."""
        self.pids: list[int] = []
        self.groups: set[int] = set()
        self._processes: list[str] = []
        self._threads: list[str] = []
        pending = [str(leader)]
        while pending:
            pending += self._visit(pending.pop())

    def _visit(self, pid: str) -> list[str]:
        """Count one process in, and return its children."""
        if not (stat := _stat(f"/proc/{pid}")):
            return []
        self.pids.append(int(pid))
        self.groups.add(int(stat[_GROUP]))
        alone = stat[_THREADS] == "1"
        ids = [pid] if alone else _list(f"/proc/{pid}/task")
        threads = [f"/proc/{pid}/task/{id}" for id in ids]
        self.cpu_seconds += sum(map(int, stat[_CPU_TICKS])) / _TICKS_PER_SECOND
        self.tasks += len(threads)
        self._threads += threads
        stats = [stat] if alone else map(_stat, threads)
        self.busy = self.busy or any(fields[:1] in (["R"], ["D"]) for fields in stats)
        # The last thread, because a main thread that has exited shows no memory and no files.
        self._processes += threads[-1:]
        return [child for thread in threads for child in _read(f"{thread}/children").split()]

    @property
    def may_be_at_gate(self) -> bool:
        """Some thread is waiting for the warden to decide its system call."""
        return any(_MAYBE_AT_GATE.search(_read(f"{thread}/wchan")) for thread in self._threads)

    @cached_property
    def _open_files(self) -> list[tuple[str, str]]:
        """Each descriptor's link in /proc, and what that names."""
        links = []
        for process in self._processes:
            with contextlib.suppress(PermissionError):  # Seen while a process exits.
                links += [f"{process}/fd/{fd}" for fd in _list(f"{process}/fd")]
        return [(link, _target(link)) for link in links]

    def _texts(self, file: str) -> Iterator[str]:
        for process in self._processes:
            with contextlib.suppress(PermissionError):
                yield _read(f"{process}/{file}")

    def exceeds_memory(self, limit: int, shared: int) -> bool:
        """Pages that forks share count once. That is slow to find, so an upper bound goes first.

        `shared` is the shared memory that is known to be filled, whether or not it is mapped.
        """

        def used(text: str, private: re.Pattern[str], mapped: re.Pattern[str]) -> int:
            return _bytes(private, text) + max(_bytes(mapped, text), shared)

        status = "".join(self._texts("status"))
        limit -= _bytes(_PAGE_TABLES, status) + len(self._sockets) * _SOCKET_BUFFER
        if used(status, _RESIDENT, _RESIDENT_SHARED) <= limit:
            return False
        rollups = "".join(self._texts("smaps_rollup"))
        return used(rollups, _PROPORTIONAL, _PROPORTIONAL_SHARED) > limit

    @property
    def _sockets(self) -> list[str]:
        return [link for link, name in self._open_files if name.startswith("socket:")]

    @property
    def has_files_in_transit(self) -> bool:
        """A descriptor has been sent down a socket and not received, so nothing shows its file."""
        with contextlib.suppress(PermissionError):
            infos = (_read(link.replace("/fd/", "/fdinfo/")) for link in self._sockets)
            return any(map(_IN_TRANSIT.search, infos))
        return False

    @property
    def anonymous_mappings(self) -> int:
        return len(set(_SHARED_ANONYMOUS.findall("".join(self._texts("maps")))))

    def deleted_files(self, workspace: "Workspace", largest_file: int, *, thorough: bool) -> int:
        """Return the bytes of files that are deleted, but still held.

        A file that is deleted and closed, but still mapped, is slow to find, and needs `thorough`.
        """
        deleted: dict[int, int] = {}
        for maps in self._texts("maps") if thorough else ():
            for line in maps.split("\n") if _DELETED in maps else ():
                if line.endswith(_DELETED) and workspace.holds(line[line.find("/") :]):
                    deleted[int(line.split()[4])] = largest_file // 2  # Its size cannot be read.
        for link, name in self._open_files:
            if name.endswith(_DELETED) and not name.startswith("/memfd:"):
                with contextlib.suppress(FileNotFoundError, ProcessLookupError, PermissionError):
                    info = os.stat(link)
                    deleted[info.st_ino] = info.st_blocks * 512
        return sum(size for inode, size in deleted.items() if not workspace.shares(inode))


def _bytes(fields: re.Pattern[str], text: str) -> int:
    return 1024 * sum(map(int, fields.findall(text)))


def descends_from(task: int, leader: int) -> bool:
    while task != leader and (stat := _stat(f"/proc/{task}")):
        task = leader if process_of(task) == leader else int(stat[_PARENT])
    return task == leader


def process_of(thread: int) -> int:
    found = _THREAD_GROUP.search(_read(f"/proc/{thread}/status"))
    return int(found[1]) if found else 0


def own_children() -> set[int]:
    return set(map(int, _read("/proc/thread-self/children").split()))


def state_of(pid: int) -> str:
    """Return a process's state letter, which is Z from the moment that it starts to exit."""
    stat = _stat(f"/proc/{pid}")
    return "Z" if not stat or int(stat[_FLAGS]) & _PF_EXITING else stat[0]
