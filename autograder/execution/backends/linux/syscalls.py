"""Which system calls student code may make, enforced by seccomp.

Calls that are not listed fail with ENOSYS, so those that future kernels add are shut too.
"""

import ctypes
import errno
import fcntl
import os
import socket
import tempfile
import termios

import pyseccomp as seccomp
from pyseccomp import EQ, MASKED_EQ, NE, Arg

_ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close dup dup2
    dup3 pipe pipe2 sendfile splice tee copy_file_range fsync fdatasync sync_file_range readahead
    ftruncate flock fadvise64 umask creat
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 getdents64
    readlink readlinkat getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat
    renameat2 link linkat symlink symlinkat mknod mknodat
    brk mmap munmap mremap mprotect madvise msync mincore mlock munlock membarrier get_mempolicy
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
    eventfd eventfd2 signalfd4 timerfd_create timerfd_settime timerfd_gettime
    recvfrom recvmsg sendto sendmsg shutdown getsockname getpeername getsockopt
    listen accept accept4
    fork vfork execve exit exit_group wait4 waitid set_tid_address set_robust_list rseq arch_prctl
    futex sched_yield sched_getaffinity sched_getparam sched_getscheduler sched_rr_get_interval
    sched_get_priority_max sched_get_priority_min getcpu getpriority
    kill tkill tgkill rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigpending
    rt_sigtimedwait sigaltstack restart_syscall pause alarm setitimer getitimer
    timer_create timer_settime timer_gettime timer_getoverrun timer_delete
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage
    getpid getppid gettid getpgrp getpgid getsid getuid geteuid getgid getegid getgroups
    getresuid getresgid setuid setgid setresuid setresgid capget
    getrlimit setrlimit uname sysinfo getrandom
"""
# The gate holds each of these, unless Landlock covers it. Without Landlock, file modes do.
_GUARDED = "chmod fchmod fchmodat utimensat truncate memfd_create bind connect"
# Without the gate to stop its forks, a tree must stay in one group, so that one signal ends it.
_NEW_GROUPS = "setsid setpgid"
# These report success and do nothing.
_IGNORED = """
    chown fchown lchown fchownat utime utimes futimesat sync syncfs
    sched_setaffinity setsockopt mbind set_mempolicy
"""
# A file system may lack these, so programs have a way round them. An ACL can change a file's mode.
_UNSUPPORTED = """
    fallocate listxattr llistxattr flistxattr getxattr lgetxattr fgetxattr
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr
"""
_IOCTLS = ("TCGETS", "TIOCGWINSZ", "FIONREAD", "FIONBIO", "FIOCLEX", "FIONCLEX")
_FCNTLS = """
    F_DUPFD F_DUPFD_CLOEXEC F_GETFD F_SETFD F_GETFL F_SETFL F_GETLK F_SETLK F_SETLKW
    F_OFD_GETLK F_OFD_SETLK F_OFD_SETLKW F_GETPIPE_SZ
"""
_PR_SET_NAME, _PR_GET_NAME, _PR_SET_NO_NEW_PRIVS = 15, 16, 38
_CLONE_FILES, _CLONE_PARENT, _CLONE_THREAD, _CLONE_NEW_ANYTHING = 0x400, 0x8000, 0x10000, 0x7E020000
_CLOSE_RANGE, _CLOSE_RANGE_UNSHARE = 436, 2  # By number: older libseccomp lacks the name.
_SET_MODE_FILTER = 1

libc = ctypes.CDLL(None, use_errno=True)
_SECCOMP = seccomp.resolve_syscall(seccomp.Arch.NATIVE, "seccomp")


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("code", ctypes.c_char_p))


class CompiledFilter:
    """A filter that libseccomp compiled once, so that each fork only has to load it."""

    def __init__(self, rules: seccomp.SyscallFilter) -> None:
        with tempfile.TemporaryFile() as file:
            rules.export_bpf(file)
            file.seek(0)
            code = file.read()
        self._program = _Program(len(code) // 8, code)

    def load(self, flags: int = 0) -> int:
        return checked(libc.syscall(_SECCOMP, _SET_MODE_FILTER, flags, ctypes.byref(self._program)))


def checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def forbid_new_privileges() -> None:
    checked(libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))


def allow_list(*, has_gate: bool) -> CompiledFilter:
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))

    def allow(name: str | int, *conditions: Arg) -> None:
        rules.add_rule(seccomp.ALLOW, name, *conditions)

    for name in (_ALLOWED + _GUARDED).split():
        allow(name)
    for name in _NEW_GROUPS.split():
        rules.add_rule(seccomp.ALLOW if has_gate else seccomp.ERRNO(0), name)
    for name in _IGNORED.split():
        rules.add_rule(seccomp.ERRNO(0), name)
    for name in _UNSUPPORTED.split():
        rules.add_rule(seccomp.ERRNO(errno.EOPNOTSUPP), name)
    for name in _IOCTLS:
        allow("ioctl", Arg(1, EQ, getattr(termios, name)))
    for name in _FCNTLS.split():
        allow("fcntl", Arg(1, EQ, getattr(fcntl, name)))
    for option in (_PR_SET_NAME, _PR_GET_NAME):
        allow("prctl", Arg(0, EQ, option))
    allow("prlimit64", Arg(0, EQ, 0))
    allow("setpriority", Arg(0, EQ, os.PRIO_PROCESS), Arg(1, EQ, 0))
    allow(_CLOSE_RANGE, Arg(2, MASKED_EQ, _CLOSE_RANGE_UNSHARE, 0))  # posix_spawn needs it.

    # Before its third version, Landlock lets a read-only open truncate a file.
    for name, flags in (("open", 1), ("openat", 2)):
        allow(name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allow(name, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))

    # New tasks stay below the first process, and threads share its descriptors.
    escapes = _CLONE_PARENT | _CLONE_NEW_ANYTHING
    thread = _CLONE_THREAD | _CLONE_FILES
    allow("clone", Arg(0, MASKED_EQ, escapes | thread, 0))
    allow("clone", Arg(0, MASKED_EQ, escapes | thread, thread))

    # No datagrams: such a socket can send to any path without connecting.
    unix = Arg(0, EQ, socket.AF_UNIX)
    allow("socket", unix, Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM))
    for kind in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET):
        allow("socketpair", unix, Arg(1, MASKED_EQ, 0xF, kind))
    rules.add_rule(seccomp.ERRNO(errno.ENETUNREACH), "socket", Arg(0, NE, socket.AF_UNIX))
    return CompiledFilter(rules)
