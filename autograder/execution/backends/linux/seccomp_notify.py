"""A system call that the kernel holds until the warden answers it. See seccomp_unotify(2).

The caller's memory and descriptors can change after they have been read. So a call may be let
through on the strength of its registers, or because Landlock will judge it anyway. Any other call
is carried out by the warden itself, on its own copy of the arguments.
"""

import ctypes
import errno
import fcntl
import os
import struct

from autograder.execution.backends.linux.syscalls import CompiledFilter

AT_FDCWD = -100
_PATH_MAX = 4096
_NEW_LISTENER, _WAIT_KILLABLE_RECV = 1 << 3, 1 << 5

# seccomp_notif, seccomp_notif_resp and seccomp_notif_addfd, with their ioctls.
_QUESTION, _RECEIVE = struct.Struct("QIIiIQ6Q"), 0xC0502100
_ANSWER, _SEND = struct.Struct("QqiI"), 0xC0182101
_NEW_FD, _ADD_FD = struct.Struct("QIIII"), 0x40182103
_CONTINUE = _SET_FD = 1


def listen(rules: CompiledFilter) -> int:
    """Load a filter into this process, and return the descriptor that its held calls arrive on."""
    try:
        return rules.load(_NEW_LISTENER | _WAIT_KILLABLE_RECV)
    except OSError as error:
        if error.errno != errno.EINVAL:
            raise
        return rules.load(_NEW_LISTENER)  # Before Linux 5.19, a signal can cut any held call short.


def as_int(register: int) -> int:
    return ctypes.c_int32(register).value


def failure(number: int) -> OSError:
    return OSError(number, os.strerror(number))


class HeldCall:
    def __init__(self, listener: int) -> None:
        question = bytearray(_QUESTION.size)
        fcntl.ioctl(listener, _RECEIVE, question)
        self._listener = listener
        self._id, self.thread, _, self.number, _, _, *self.arguments = _QUESTION.unpack(question)

    def read(self, address: int, size: int) -> bytes:
        memory = os.open(f"/proc/{self.thread}/mem", os.O_RDONLY)
        try:
            return os.pread(memory, size, address)
        finally:
            os.close(memory)

    def write(self, address: int, data: bytes) -> None:
        with open(f"/proc/{self.thread}/mem", "r+b", buffering=0) as memory:
            os.pwrite(memory.fileno(), data, address)

    def path(self, address: int) -> str:
        return os.fsdecode(self.read(address, _PATH_MAX).partition(b"\0")[0])

    def locate(self, folder_fd: int, path: str) -> str:
        """Spell one of the caller's paths so that it leads to the same file from this process."""
        caller = f"/proc/{self.thread}"
        if path.startswith("/proc/self/"):
            return caller + path.removeprefix("/proc/self")
        start = "cwd" if as_int(folder_fd) == AT_FDCWD else f"fd/{as_int(folder_fd)}"
        return os.path.join(caller, start, path) if path else f"{caller}/{start}"

    def give(self, fd: int, *, close_on_exec: bool, replacing: int | None = None) -> int:
        """Move a descriptor into the caller, and return its number there."""
        flags = 0 if replacing is None else _SET_FD
        request = _NEW_FD.pack(self._id, flags, fd, replacing or 0, os.O_CLOEXEC * close_on_exec)
        try:
            return int(fcntl.ioctl(self._listener, _ADD_FD, bytearray(request)))
        finally:
            os.close(fd)

    def answer(self, result: int | None) -> None:
        """End the call with this result, or with None, let the kernel carry it out."""
        self._send(result or 0, 0, _CONTINUE if result is None else 0)

    def fail(self, error: int) -> None:
        self._send(0, -error, 0)

    def _send(self, result: int, error: int, flags: int) -> None:
        fcntl.ioctl(self._listener, _SEND, _ANSWER.pack(self._id, result, error, flags))
