"""The warm parent's job: fork a confined process on request, watch it, and clear up after it.

It outlives a worker that is killed, and so is the one to end the students' processes.
"""

import contextlib
import json
import os
import select
import shutil
import signal
import socket
import subprocess
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NoReturn

from autograder.limits import Limits
from autograder.runtime import stand_ins
from autograder.runtime.server import Server
from autograder.runtime.shell import Shell
from autograder.sandbox.usage import Usage

_TICK = 0.05


@dataclass
class _Tree:
    leader: int
    scratch: Path
    listener: int | None
    cpu_seen: float = 0
    measured: int = 0
    exceeded: str = ""


class Warden:
    def __init__(self, control: socket.socket, limits: Limits, shell: Shell) -> None:
        self._control = control
        self._limits = limits
        self._shell = shell
        self._home = Path.cwd()
        self._trees: dict[int, _Tree] = {}

    def build_sandbox(self, readable: list[Path], secret: list[str], spare_users: bool) -> None:
        try:
            from autograder.sandbox import confine

            confine.adopt_orphans()
            self._sandbox = confine.Sandbox(
                self._limits, readable, [*map(Path, secret)], spare_users
            )
        except Exception as error:  # Importing fails too, where libseccomp is missing.
            self._reply(unavailable=str(error))
            self._exit()

    def serve(self) -> NoReturn:
        signal.signal(signal.SIGTERM, lambda *_: self._exit())
        stand_ins.install_semaphores()
        try:
            self._reply()
            self._loop()
        except (BrokenPipeError, ConnectionResetError):
            pass  # The worker has gone.
        except Exception:
            import traceback

            traceback.print_exc()
        self._exit()

    def _loop(self) -> None:
        from autograder.sandbox import gate

        next_survey = 0.0
        while True:
            gates = {t.listener: t for t in self._trees.values() if t.listener is not None}
            poller = select.poll()
            for fd in (self._control.fileno(), *gates):
                poller.register(fd, select.POLLIN)
            events = dict(poller.poll(_TICK * 1000 if self._trees else None))
            for fd, tree in gates.items():
                if events.get(fd, 0) & select.POLLIN:
                    gate.decide(
                        fd, tree.leader, self._limits.processes, partial(self._measure, tree)
                    )
                elif fd in events:
                    os.close(fd)
                    tree.listener = None
            if self._control.fileno() in events:
                request, fds, _, _ = socket.recv_fds(self._control, 4096, 1)
                if not request:
                    return
                if fds:
                    self._start(Path(os.fsdecode(request)), fds[0])
                else:
                    self._reply(**self._stop(self._trees.pop(int(request))))
            elif time.monotonic() >= next_survey:
                for tree in self._trees.values():
                    self._survey(tree)
                next_survey = time.monotonic() + _TICK

    def _reply(self, **fields: object) -> None:
        self._control.send(json.dumps(fields).encode())

    def _start(self, scratch: Path, channel: int) -> None:
        ruleset = self._sandbox.prepare(scratch)
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        leader = os.fork()
        if leader == 0:
            self._become_student(scratch, channel, ruleset, theirs)
        theirs.close()
        os.close(channel)
        if ruleset >= 0:
            os.close(ruleset)
        with ours:
            first, listeners, _, _ = socket.recv_fds(ours, 4096, 1)
            last = ours.recv(4096) if first == b"+" else first
        tree = _Tree(leader, scratch, listeners[0] if listeners else None)
        if last == b"+":
            self._trees[leader] = tree
            self._reply(leader=leader)
        else:
            self._stop(tree)
            self._reply(unavailable=last.decode() or "the process died while being confined")

    def _become_student(
        self, scratch: Path, channel: int, ruleset: int, parent: socket.socket
    ) -> NoReturn:
        try:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            open_fds = max(map(int, os.listdir("/proc/self/fd"))) + 8  # The listener is to come.
            os.dup2(1, 2)
            try:
                self._sandbox.enter(ruleset, parent)
            except Exception as error:
                parent.send(f"confinement was refused: {error}".encode())
                raise
            # Detached, or collecting them would close whatever reuses their numbers.
            parent.detach()
            self._control.detach()
            os.closerange(3, channel)
            os.closerange(channel + 1, open_fds)
            Server(self._shell, channel, channel).run(scratch)
        finally:
            os._exit(1)

    def _survey(self, tree: _Tree) -> None:
        if os.waitid(os.P_PID, tree.leader, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            _kill(tree)  # What it left behind may be holding the channel open.
            return
        usage = Usage(tree.leader)
        if usage.busy or usage.cpu_seconds != tree.cpu_seen or usage.tasks > 1:
            tree.cpu_seen = usage.cpu_seconds
            self._measure(tree, usage)

    def _measure(self, tree: _Tree, usage: Usage | None = None) -> None:
        usage = usage or Usage(tree.leader)
        tree.measured += 1
        disk_limit = self._limits.disk_mb << 20
        if usage.exceeds_memory(self._limits.memory_mb << 20):
            tree.exceeded = "memory"
        elif usage.disk(tree.scratch, disk_limit, thorough=tree.measured % 8 == 0) > disk_limit:
            tree.exceeded = "disk"
        if tree.exceeded:
            _kill(tree)

    def _stop(self, tree: _Tree) -> dict[str, object]:
        _kill(tree)
        status = os.waitstatus_to_exitcode(os.waitpid(tree.leader, 0)[1])
        with contextlib.suppress(ChildProcessError):
            while True:
                os.waitpid(-tree.leader, 0)
        if tree.listener is not None:
            os.close(tree.listener)
        _remove(tree.scratch)
        return {"status": status, "exceeded": tree.exceeded}

    def _exit(self) -> NoReturn:
        try:
            for tree in self._trees.values():
                self._stop(tree)
            _remove(self._home)
        finally:
            os._exit(0)


def _kill(tree: _Tree) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(tree.leader, signal.SIGKILL)


def _remove(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):  # Folders made unreadable, or nested thousands deep.
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, folder], stderr=subprocess.DEVNULL, check=False)
