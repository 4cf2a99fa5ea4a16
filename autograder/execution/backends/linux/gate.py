"""Decides each system call that the kernel holds for one submission's processes.

RLIMIT_NPROC cannot cap a tree: it ignores root, and counts all of an ordinary user's processes.
Landlock scopes signals only from Linux 6.12, and its rules cannot follow /proc/self through a fork
or give each submission a /dev/shm of its own. So those calls come here.
"""

import contextlib
import errno
import fcntl
import mmap
import os
import re
import signal
import struct
from collections.abc import Callable
from typing import Any

import pyseccomp as seccomp
from pyseccomp import EQ, MASKED_EQ, NE, Arg

from autograder.execution.backends.linux import usage
from autograder.execution.backends.linux.own_files import OwnFiles
from autograder.execution.backends.linux.seccomp_notify import AT_FDCWD, HeldCall, as_int, failure
from autograder.execution.backends.linux.shared_memory import MFD_CLOEXEC, SHM, SharedMemory
from autograder.execution.backends.linux.syscalls import CompiledFilter
from autograder.execution.backends.linux.unix_sockets import UnixSockets
from autograder.execution.backends.linux.workspace import Workspace

_SHARED_ANONYMOUS = mmap.MAP_SHARED | mmap.MAP_ANONYMOUS
_AS_GZIP_OPENS = os.O_NOFOLLOW | os.O_NOCTTY | os.O_NONBLOCK
"""It refuses a file that has other links, as xz does, so it is given a copy."""
_ALWAYS_HELD = """
    clone fork vfork kill tkill tgkill open openat creat unlink unlinkat link linkat memfd_create
    chmod fchmod fchmodat utimensat truncate
"""
_HELD_WHEN = {
    "mmap": [Arg(3, MASKED_EQ, _SHARED_ANONYMOUS, _SHARED_ANONYMOUS)],
    "access": [Arg(1, MASKED_EQ, os.W_OK, os.W_OK)],
    "faccessat": [Arg(2, MASKED_EQ, os.W_OK, os.W_OK)],
    "faccessat2": [Arg(2, MASKED_EQ, os.W_OK, os.W_OK)],
    "flock": [Arg(1, MASKED_EQ, fcntl.LOCK_EX, fcntl.LOCK_EX)],
    "rt_sigaction": [Arg(0, EQ, signal.SIGCHLD), Arg(1, NE, 0)],
}
_SOCKET_CALLS = ("bind", "connect")
_NAMES = {
    seccomp.resolve_syscall(seccomp.Arch.NATIVE, name): name
    for name in (*_ALWAYS_HELD.split(), *_HELD_WHEN, *_SOCKET_CALLS)
}
_OF_A_PROCESS = re.compile(r"/proc/(self|thread-self|\d+)(?:/(.*))?")
_ABOUT_ITSELF = re.compile(
    r"(task/\d+/?)?(|auxv|cgroup|children|cmdline|comm|cpuset|environ|fd|fdinfo(/\d+)?|io|limits"
    r"|maps|mountinfo|mounts|numa_maps|oom_score(_adj)?|sched|schedstat|smaps(_rollup)?|stat"
    r"|statm|status|task)/?"
)
_SIGACTION_FLAGS, _SA_RESTART = struct.Struct("8xL"), 0x10000000


def gate_filter(*, hold_sockets: bool) -> CompiledFilter:
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for name in (*_ALWAYS_HELD.split(), *(_SOCKET_CALLS if hold_sockets else ())):
        rules.add_rule(seccomp.NOTIFY, name)
    for name, conditions in _HELD_WHEN.items():
        rules.add_rule(seccomp.NOTIFY, name, *conditions)
    return CompiledFilter(rules)


class Gate:
    def __init__(
        self, leader: int, workspace: Workspace, max_tasks: int, measure: Callable[[], None]
    ) -> None:
        self._leader, self._max_tasks, self._measure = leader, max_tasks, measure
        self._files, self._sockets = OwnFiles(workspace), UnixSockets(workspace)
        self.shared_memory = SharedMemory()
        self.signals_sent: set[int] = set()
        """Tells a signal of the submission's own from one that came from outside."""

    def decide(self, listener: int) -> None:
        """Answer one held call."""
        with contextlib.suppress(FileNotFoundError, InterruptedError):  # The caller has gone.
            call = HeldCall(listener)
            try:
                result = self._handle(call)
            except OSError as error:
                call.fail(error.errno or errno.EIO)
            except (OverflowError, ValueError, struct.error):  # A wild pointer, or a wild number.
                call.fail(errno.EFAULT)
            else:
                call.answer(result)

    def _handle(self, call: HeldCall) -> int | None:
        files, memory = self._files, self.shared_memory
        registers: tuple[Any, ...] = (_NAMES[call.number], *call.arguments)
        match registers:
            case "openat", folder, path, flags, *_:
                return self._open(call, folder, _path_if_readable(call, path), flags)
            case "open", path, flags, *_:
                return self._open(call, AT_FDCWD, _path_if_readable(call, path), flags)
            case "creat", path, *_:
                flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
                return self._open(call, AT_FDCWD, _path_if_readable(call, path), flags)
            case "clone" | "fork" | "vfork", *_:
                if usage.Usage(self._leader).tasks >= self._max_tasks:
                    raise failure(errno.EAGAIN)
            case ("kill" | "tkill", target, number, *_) | ("tgkill", target, _, number, *_):
                self._approve_signal(as_int(target), as_int(number))
            case "rt_sigaction", _, action, *_:
                _restart_after_signal(call, action)
            case "mmap", _, length, *_:
                memory.count_anonymous(length)
            case "memfd_create", _, flags, *_:
                return call.give(memory.create(), close_on_exec=bool(flags & MFD_CLOEXEC))
            case ("unlink", path, *_) | ("unlinkat", _, path, *_):
                if (name := _path_if_readable(call, path)).startswith(SHM):
                    return memory.unlink(name)
            case ("link", old, new, *_) | ("linkat", _, old, _, new, *_):
                if (name := _path_if_readable(call, new)).startswith(SHM):
                    return memory.link(call.path(old), name)
            case "chmod", path, mode, *_:
                return files.set_mode(call.locate(AT_FDCWD, call.path(path)), mode)
            case "fchmod", fd, mode, *_:
                return files.set_mode(call.locate(fd, ""), mode)
            case "fchmodat", folder, path, mode, *_:
                return files.set_mode(call.locate(folder, call.path(path)), mode)
            case "utimensat", folder, path, times, flags, *_:
                file = call.locate(folder, call.path(path) if path else "")
                return files.set_times(file, call.read(times, 32) if times else None, flags)
            case "truncate", path, length, *_:
                return files.truncate(call.locate(AT_FDCWD, call.path(path)), length)
            case "access", path, *_:
                return files.check_writable(call.locate(AT_FDCWD, _path_if_readable(call, path)))
            case "faccessat" | "faccessat2", folder, path, *_:
                return files.check_writable(call.locate(folder, _path_if_readable(call, path)))
            case "flock", fd, *_:
                return files.lock(call.locate(fd, ""))
            case "bind", fd, address, size, *_:
                return self._sockets.bind(call, as_int(fd), address, size)
            case "connect", fd, address, size, *_:
                return self._sockets.connect(call, as_int(fd), address, size)
        return None

    def _open(self, call: HeldCall, folder: int, path: str, flags: int) -> int | None:
        fd = None
        if path.startswith(SHM) and path != SHM:
            fd = self.shared_memory.open(path, flags)
        elif flags & os.O_ACCMODE != os.O_RDONLY:
            self._files.prepare_write(call.locate(folder, path), emptied=bool(flags & os.O_TRUNC))
        elif flags & _AS_GZIP_OPENS == _AS_GZIP_OPENS:
            self._files.prepare_write(call.locate(folder, path), emptied=False)
        elif path.startswith("/proc") and not flags & os.O_PATH:
            fd = self._open_in_proc(call.thread, path)
        return None if fd is None else call.give(fd, close_on_exec=bool(flags & os.O_CLOEXEC))

    def _open_in_proc(self, thread: int, path: str) -> int | None:
        """Show /proc as if the submission's processes were the only ones that could be read."""
        if path.rstrip("/") == "/proc":
            return os.open(path, os.O_RDONLY)
        found = _OF_A_PROCESS.fullmatch("/proc/self/mounts" if path == "/proc/mounts" else path)
        if not found or not _ABOUT_ITSELF.fullmatch(file := found[2] or ""):
            return None
        if found[1] == "self":
            owner = usage.process_of(thread)
        else:
            owner = thread if found[1] == "thread-self" else int(found[1])
        if not usage.descends_from(owner, self._leader):
            raise failure(errno.ENOENT)
        return os.open(f"/proc/{owner}/{file}", os.O_RDONLY)

    def _approve_signal(self, target: int, number: int) -> None:
        """A process cannot join a group outside its session, and the leader began a new session."""
        if target == 0:
            self._measure()  # The runtime's cue, after code that may have filled memory or disk.
        elif target > 0 and not usage.descends_from(target, self._leader):
            raise failure(errno.EPERM if os.path.exists(f"/proc/{target}") else errno.ESRCH)
        elif target < 0 and -target not in usage.Usage(self._leader).groups:
            raise failure(errno.ESRCH)
        if 0 < number < signal.NSIG:
            self.signals_sent.add(number)


def _path_if_readable(call: HeldCall, address: int) -> str:
    """For calls that are safe to let through unread. Yama may forbid reading a process's memory."""
    try:
        return call.path(address)
    except OSError:
        return ""


def _restart_after_signal(call: HeldCall, action: int) -> None:
    """Have a held call carry on when a child exits. A shell would report "Cannot fork"."""
    with contextlib.suppress(OSError):
        (flags,) = _SIGACTION_FLAGS.unpack(call.read(action, _SIGACTION_FLAGS.size))
        call.write(action + 8, struct.pack("L", flags | _SA_RESTART))
