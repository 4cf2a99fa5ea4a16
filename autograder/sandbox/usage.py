"""What a confined process tree consumes, read from /proc.

The tree's leader adopts its orphans and cannot stop doing so, so a walk from it finds them all.
"""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

MAX_FILES = 20_000
_UNMEASURABLE = 1 << 62
_SOCKET_BUFFER = 256 << 10
_TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")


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


def _processes(leader: int) -> Iterator[list[str]]:
    """Yield the /proc folders of each process's threads."""
    pending = [str(leader)]
    while pending:
        pid = pending.pop()
        if threads := [f"/proc/{pid}/task/{tid}" for tid in _list(f"/proc/{pid}/task")]:
            yield threads
            pending += [child for t in threads for child in _read(f"{t}/children").split()]


def _stat(folder: str) -> list[str]:
    return _read(f"{folder}/stat").rpartition(")")[2].split()


def count_tasks(leader: int) -> int:
    return sum(map(len, _processes(leader)))


def activity(leader: int) -> tuple[float, bool]:
    """Return the tree's CPU seconds, and whether any thread is running or waiting to."""
    ticks, busy = 0, False
    for threads in _processes(leader):
        ticks += sum(map(int, _stat(threads[0].partition("/task/")[0])[11:15]))
        busy = busy or any(_stat(thread)[:1] in (["R"], ["D"]) for thread in threads)
    return ticks / _TICKS_PER_SECOND, busy


def _bytes(text: str, *fields: str) -> int:
    return 1024 * sum(map(int, re.findall(rf"^(?:{'|'.join(fields)}):\s+(\d+)", text, re.M)))


def _open_files(thread: str) -> Iterator[tuple[str, os.stat_result]]:
    for fd in _list(f"{thread}/fd"):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            yield os.readlink(f"{thread}/fd/{fd}"), os.stat(f"{thread}/fd/{fd}")


def _live_threads(leader: int) -> list[str]:
    # The last thread, because a main thread that has exited shows no memory and no files.
    return [threads[-1] for threads in _processes(leader)]


def exceeds_memory(leader: int, limit: int) -> bool:
    """Pages that forks share count once. That is slow to work out, so an upper bound goes first."""
    threads = _live_threads(leader)
    resident = kernel = 0
    for thread in threads:
        with contextlib.suppress(PermissionError):  # Seen while a process exits.
            status = _read(f"{thread}/status")
            resident += _bytes(status, "RssAnon", "RssShmem", "VmSwap")
            sockets = sum(name.startswith("socket:") for name, _ in _open_files(thread))
            kernel += _bytes(status, "VmPTE") + sockets * _SOCKET_BUFFER
    if resident + kernel <= limit:
        return False
    shared_out = 0
    for thread in threads:
        with contextlib.suppress(PermissionError):
            shared_out += _bytes(
                _read(f"{thread}/smaps_rollup"), "Pss_Anon", "Pss_Shmem", "SwapPss"
            )
    return shared_out + kernel > limit


def disk(leader: int, scratch: Path, largest_file: int, *, thorough: bool) -> int:
    """Return the bytes that the tree holds on disk, deleted files included.

    A file that is deleted and closed, but still mapped, is slow to find, and needs `thorough`.
    """
    deleted: dict[int, int] = {}
    for thread in _live_threads(leader):
        with contextlib.suppress(PermissionError):
            mapped = rf"(\d+) +{re.escape(str(scratch))}/.* \(deleted\)$"
            for inode in re.findall(mapped, _read(f"{thread}/maps") if thorough else "", re.M):
                deleted.setdefault(int(inode), largest_file // 2)  # Its size cannot be read.
            for name, info in _open_files(thread):
                if name.endswith(" (deleted)"):
                    deleted[info.st_ino] = info.st_blocks * 512
    return sum(deleted.values()) + _folder_size(scratch)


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
