"""What a confined process tree consumes, read from /proc.

The tree's leader adopts its orphans and cannot stop doing so, so a walk from it finds them all.
"""

import contextlib
import errno
import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

MAX_FILES = 20_000
_UNMEASURABLE = 1 << 62
_SOCKET_BUFFER = 256 << 10
_TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
_CPU_TICKS, _THREADS = slice(11, 15), 17  # Fields of /proc/PID/stat, counted from after the name.
_DELETED = " (deleted)"
_RESIDENT = re.compile(r"\n(?:RssAnon|RssShmem|VmSwap):\s+(\d+)")
_PAGE_TABLES = re.compile(r"\nVmPTE:\s+(\d+)")
_SHARED_OUT = re.compile(r"\n(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+)")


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
        self._processes: list[str] = []
        pending = [str(leader)]
        while pending:
            pending += self._visit(pending.pop())

    def _visit(self, pid: str) -> list[str]:
        """Count one process in, and return its children."""
        if not (stat := _stat(f"/proc/{pid}")):
            return []
        alone = stat[_THREADS] == "1"
        ids = [pid] if alone else _list(f"/proc/{pid}/task")
        threads = [f"/proc/{pid}/task/{id}" for id in ids]
        self.cpu_seconds += sum(map(int, stat[_CPU_TICKS])) / _TICKS_PER_SECOND
        self.tasks += len(threads)
        stats = [stat] if alone else map(_stat, threads)
        self.busy = self.busy or any(fields[:1] in (["R"], ["D"]) for fields in stats)
        # The last thread, because a main thread that has exited shows no memory and no files.
        self._processes += threads[-1:]
        return [child for thread in threads for child in _read(f"{thread}/children").split()]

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

    def exceeds_memory(self, limit: int) -> bool:
        """Pages that forks share count once. That is slow to find, so an upper bound goes first."""
        status = "".join(self._texts("status"))
        sockets = sum(name.startswith("socket:") for _, name in self._open_files)
        limit -= _bytes(_PAGE_TABLES, status) + sockets * _SOCKET_BUFFER
        if _bytes(_RESIDENT, status) <= limit:
            return False
        return _bytes(_SHARED_OUT, "".join(self._texts("smaps_rollup"))) > limit

    def disk(self, scratch: Path, largest_file: int, *, thorough: bool) -> int:
        """Return the bytes that the tree holds on disk, deleted files included.

        A file that is deleted and closed, but still mapped, is slow to find, and needs `thorough`.
        """
        deleted: dict[int, int] = {}
        for maps in self._texts("maps") if thorough else ():
            for line in maps.split("\n") if _DELETED in maps else ():
                if line.endswith(_DELETED) and f" {scratch}/" in line:
                    deleted[int(line.split()[4])] = largest_file // 2  # Its size cannot be read.
        for link, name in self._open_files:
            if name.endswith(_DELETED):
                with contextlib.suppress(FileNotFoundError, ProcessLookupError, PermissionError):
                    info = os.stat(link)
                    deleted[info.st_ino] = info.st_blocks * 512
        return sum(deleted.values()) + _folder_size(scratch)


def _bytes(fields: re.Pattern[str], text: str) -> int:
    return 1024 * sum(map(int, fields.findall(text)))


def _folder_size(root: Path) -> int:
    total, files, pending = 0, 0, [str(root)]
    while pending:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    with contextlib.suppress(FileNotFoundError):
                        total += entry.stat(follow_symlinks=False).st_blocks * 512
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    if (files := files + 1) > MAX_FILES:
                        return _UNMEASURABLE
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # Unreadable, or nested past the longest path.
            return _UNMEASURABLE
    return total
