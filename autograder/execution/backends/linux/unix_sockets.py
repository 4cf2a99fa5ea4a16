"""Unix sockets within one submission, on kernels whose Landlock cannot keep them there.

`multiprocessing` needs them for managers and for passing descriptors, as PyTorch's loaders do. The
warden makes a socket of its own, binds or connects it, and puts it in the place of the caller's.
"""

import errno
import os
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from autograder.execution.backends.linux import files
from autograder.execution.backends.linux.seccomp_notify import AT_FDCWD, HeldCall, failure
from autograder.execution.backends.linux.workspace import Workspace

_LONGEST_ADDRESS = 110


class UnixSockets:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def bind(self, call: HeldCall, fd: int, address: int, size: int) -> int:
        path = os.path.join(os.readlink(call.locate(AT_FDCWD, "")), _path(call, address, size))

        # A socket reports the very path that it was given, which the caller could redirect
        # meanwhile. So a thread binds it, under the caller's own Landlock rules.
        def bind_confined() -> None:
            files.enforce(self._workspace.ruleset)
            replacement.bind(path)

        with socket.socket(socket.AF_UNIX) as replacement, ThreadPoolExecutor(1) as thread:
            thread.submit(bind_confined).result()
            return _replace(call, fd, replacement)

    def connect(self, call: HeldCall, fd: int, address: int, size: int) -> int:
        path = call.locate(AT_FDCWD, _path(call, address, size))
        with self._workspace.pinned(path) as file, socket.socket(socket.AF_UNIX) as replacement:
            replacement.setblocking(False)
            replacement.connect(file)
            return _replace(call, fd, replacement)


def _path(call: HeldCall, address: int, size: int) -> str:
    path = call.read(address, min(size, _LONGEST_ADDRESS))[2:].partition(b"\0")[0]
    if not path:  # An abstract name, which the whole machine shares.
        raise failure(errno.EACCES)
    return os.fsdecode(path)


def _replace(call: HeldCall, fd: int, replacement: socket.socket) -> int:
    info = Path(f"/proc/{call.thread}/fdinfo/{fd}").read_text()
    flags = int(re.findall(r"^flags:\s*(\d+)", info, re.M)[0], 8)
    replacement.setblocking(not flags & os.O_NONBLOCK)
    call.give(replacement.detach(), close_on_exec=bool(flags & os.O_CLOEXEC), replacing=fd)
    return 0
