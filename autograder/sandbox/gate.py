"""Forks and signals, which the kernel holds until the warm parent has decided on each.

RLIMIT_NPROC cannot cap a tree: it ignores root, and counts all of an ordinary user's processes.
Landlock scopes signals only from Linux 6.12. Both decisions here rest on register arguments
alone, so student code cannot change them after they are read.
"""

import contextlib
import ctypes
import errno
import fcntl
import os
import struct
from collections.abc import Callable

import pyseccomp as seccomp

from autograder.sandbox.syscalls import CompiledFilter
from autograder.sandbox.usage import Usage

NEW_LISTENER = 1 << 3
_FORKS = ("clone", "fork", "vfork")
_SIGNALS = ("kill", "tkill", "tgkill")
_SIGNAL_NUMBERS = {seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) for name in _SIGNALS}

# struct seccomp_notif and struct seccomp_notif_resp, with their ioctls, from <linux/seccomp.h>.
_QUESTION, _RECEIVE = struct.Struct("QIIiIQ6Q"), 0xC0502100
_ANSWER, _SEND = struct.Struct("QqiI"), 0xC0182101
_CONTINUE = 1


def gate_filter() -> CompiledFilter:
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for name in _FORKS + _SIGNALS:
        rules.add_rule(seccomp.NOTIFY, name)
    return CompiledFilter(rules)


def decide(listener: int, leader: int, max_tasks: int, measure: Callable[[], None]) -> None:
    """Answer one held call. A signal to the caller's own group is its cue to be measured."""
    question = bytearray(_QUESTION.size)
    with contextlib.suppress(FileNotFoundError, InterruptedError):  # The caller has gone.
        fcntl.ioctl(listener, _RECEIVE, question)
        id, _, _, number, _, _, target, *_ = _QUESTION.unpack(question)
        if number in _SIGNAL_NUMBERS:
            if target == 0:
                measure()
            error = _refuse_signal(ctypes.c_int32(target).value, leader)
        else:
            error = errno.EAGAIN if Usage(leader).tasks >= max_tasks else 0
        fcntl.ioctl(listener, _SEND, _ANSWER.pack(id, 0, -error, 0 if error else _CONTINUE))


def _refuse_signal(target: int, leader: int) -> int:
    try:
        inside = target in (0, -leader) or (target > 0 and os.getpgid(target) == leader)
    except ProcessLookupError:
        return errno.ESRCH
    return 0 if inside else errno.EPERM
