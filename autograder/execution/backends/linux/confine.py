"""Puts a freshly forked process into the sandbox, before any student byte has reached it."""

import ctypes
import os
import resource
import signal
import socket
import stat
from collections.abc import Sequence
from pathlib import Path

import pyseccomp
from py_landlock import LandlockError, landlock_sys

from autograder.execution.backends.linux import files, gate, seccomp_notify, syscalls
from autograder.execution.backends.linux.syscalls import checked, libc
from autograder.execution.backends.linux.workspace import Workspace
from autograder.model.limits import OPEN_FILES, Limits

CONFINED = b"+"
_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE, _PR_SET_CHILD_SUBREAPER = 1, 4, 36
_CAPABILITY_VERSION, _CAP_DAC_READ_SEARCH = 0x20080522, 1 << 2
_FIRST_SPARE_UID = 40_000


class Unavailable(Exception):
    """This kernel cannot confine student code."""


def adopt_orphans() -> None:
    checked(libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))


class Sandbox:
    """Prepared once in the warden, and entered by each fork.

    With Landlock, a fork keeps its user. Without it, and only where `spare_users` says that the
    machine is a throwaway container, it becomes a user of its own and file modes do that job.
    """

    def __init__(
        self, limits: Limits, readable: Sequence[Path], secret: Sequence[Path], spare_users: bool
    ) -> None:
        self._limits = limits
        self._files: files.FileRules | None = None
        try:
            abi = landlock_sys.get_abi_version()
        except LandlockError as error:
            if not (spare_users and os.geteuid() == 0):
                raise Unavailable(f"Landlock (Linux 5.13 or later) is missing: {error}") from error
            _require_private(secret)
        else:
            self._files = files.FileRules(abi, readable, secret)
            if pyseccomp.get_api() < 5:
                raise Unavailable("seccomp user notification (libseccomp 2.5 or later) is missing")
            self._gate = gate.gate_filter(hold_sockets=abi < files.UNIX_SOCKET_ABI)
        if not Path("/proc/thread-self/children").exists():
            raise Unavailable("/proc does not list child processes (CONFIG_PROC_CHILDREN)")
        self._allow_list = syscalls.allow_list(has_gate=self.has_gate)

    @property
    def has_gate(self) -> bool:
        return self._files is not None

    def admit(self, workspace: Workspace, number: int) -> None:
        """Open a new workspace to whichever fork is given it."""
        if self._files:
            workspace.ruleset = self._files.ruleset(workspace.folder, workspace.temp)
            return
        root = Path(workspace.folder).parent
        root.parent.chmod(0o711)
        for path in (root, workspace.folder, workspace.temp):
            os.chown(path, _FIRST_SPARE_UID + number, _FIRST_SPARE_UID + number)

    def note_inherited_memory(self) -> None:
        """A fork server calls this once it is warm. What it holds is not its students' doing."""
        pages = int(Path("/proc/self/statm").read_text().split()[5])
        self._inherited = pages * resource.getpagesize()

    def enter(self, folder: str, ruleset: int, largest_file: int, warden: socket.socket) -> None:
        """Confine this process. The warden is sent the gate's listener, if there is one."""
        os.setsid()
        adopt_orphans()
        self._set_limits(largest_file)
        listeners = []
        if self._files:
            _drop_capabilities()
            files.enforce(ruleset)
            listeners.append(seccomp_notify.listen(self._gate))
        else:
            syscalls.forbid_new_privileges()
            self._become_user(os.stat(folder).st_uid)
        checked(libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0))
        _limit(resource.RLIMIT_NOFILE, OPEN_FILES)
        self._allow_list.load()
        socket.send_fds(warden, [CONFINED], listeners)

    def _set_limits(self, largest_file: int) -> None:
        score = os.open("/proc/self/oom_score_adj", os.O_WRONLY)
        os.write(score, b"1000")
        os.close(score)
        for kind, wanted in (
            # Memory counts here before it is used, so this cap is looser than the warden's.
            (resource.RLIMIT_DATA, self._inherited + (self._limits.memory_mb << 20) * 2),
            (resource.RLIMIT_FSIZE, largest_file),
            (resource.RLIMIT_CPU, int(self._limits.total_seconds) * 2 + 60),
            (resource.RLIMIT_CORE, 0),
        ):
            _limit(kind, wanted)

    def _become_user(self, user: int) -> None:
        _limit(resource.RLIMIT_NPROC, self._limits.processes)
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
        checked(libc.prctl(_PR_SET_DUMPABLE, 1, 0, 0, 0))


def _limit(kind: int, wanted: int) -> None:
    ceiling = resource.getrlimit(kind)[1]
    limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
    resource.setrlimit(kind, (limit, limit))


def _drop_capabilities() -> None:
    # Root keeps the right to enter folders, for a Python under another user's home.
    # Landlock still decides what it can read there.
    header, sets = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
    checked(libc.capget(header, sets))
    kept = sets[0] & _CAP_DAC_READ_SEARCH
    checked(libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)))


def _require_private(secret: Sequence[Path]) -> None:
    for path in filter(Path.exists, secret):
        folders = [folder for folder in [path, *path.parents] if folder.is_dir()]
        if all(folder.stat().st_mode & stat.S_IXOTH for folder in folders):
            raise Unavailable(f"Landlock is missing, and other users can reach {path}")
