"""Interpreters that have their imports done, and fork a confined process on request.

A notebook starts with the modules loaded that it and the master import, and with no others, so
what its classmates import changes nothing. There is a server for each such set of modules. A new
one is forked from the nearest, and has only the difference to import.
"""

import contextlib
import gc
import json
import os
import signal
import socket
import traceback
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from autograder.execution.backends.linux.confine import Sandbox
from autograder.execution.backends.linux.usage import Usage
from autograder.execution.backends.preload import HANDOUT_FILE
from autograder.execution.protocol import control

if TYPE_CHECKING:
    from autograder.execution.child.warm_up import MakeServer

_MOST_SERVERS = 8
_IMPORT_SECONDS = 300


@dataclass(eq=False)
class ForkServer:
    """The warden's end of one."""

    socket: socket.socket
    pid: int

    def fork(self, place: dict[str, Any], fds: list[int]) -> int:
        return int(control.ask(self.socket, {"fork": place}, fds)["pid"])

    def reap(self, leader: int) -> int:
        return int(control.ask(self.socket, {"reap": leader})["status"])


class ForkServers:
    def __init__(self, sandbox: Sandbox, base_modules: list[str], private: socket.socket) -> None:
        """`private` is the warden's own socket, which no server may keep open."""
        ours, theirs = control.pair()
        if not os.fork():
            ours.close()
            private.close()
            _start(sandbox, theirs, base_modules)
        theirs.close()
        self._servers = {frozenset[str](): ForkServer(ours, control.receive(ours)[0]["pid"])}
        """By the modules that each has beyond the base, with the last used last."""

    @property
    def pids(self) -> set[int]:
        return {server.pid for server in self._servers.values()}

    def get(self, modules: frozenset[str], in_use: Collection[ForkServer]) -> ForkServer:
        if modules not in self._servers:
            # What this notebook shares with an earlier one, later ones are likely to share too.
            self._ensure(max((modules & known for known in self._servers), key=len))
            self._ensure(modules)
        server = self._servers[modules] = self._servers.pop(modules)
        idle = [key for key, other in self._servers.items() if key and other not in in_use]
        for key in idle[:-_MOST_SERVERS]:
            self._servers.pop(key).socket.close()
        return server

    def _ensure(self, modules: frozenset[str]) -> None:
        if modules in self._servers:
            return
        nearest = max((known for known in self._servers if known < modules), key=len)
        self._servers[nearest] = self._servers.pop(nearest)
        try:
            self._servers[modules] = self._derive(nearest, sorted(modules - nearest))
        except ConnectionResetError:  # An import ended it. The notebook will meet that itself.
            self._servers[modules] = self._derive(nearest, [])

    def _derive(self, parent: frozenset[str], modules: list[str]) -> ForkServer:
        ours, theirs = control.pair()
        with theirs:
            control.send(self._servers[parent].socket, {"derive": modules}, [theirs.fileno()])
        return ForkServer(ours, control.receive(ours)[0]["pid"])


def _start(sandbox: Sandbox, warden: socket.socket, modules: list[str]) -> NoReturn:
    try:
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)
        from autograder.execution.child.warm_up import rehearse, warm_up

        make_server = warm_up(modules, json.loads(Path(HANDOUT_FILE).read_bytes()))
        gc.freeze()  # IPython collects garbage as the rehearsal ends.
        rehearse(make_server)
        _serve(sandbox, warden, make_server)
    except ConnectionError:
        pass
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)


def _serve(sandbox: Sandbox, warden: socket.socket, make_server: "MakeServer") -> None:
    gc.freeze()  # A collection in a fork would otherwise copy every inherited page.
    control.send(warden, {"pid": os.getpid()})
    sandbox.note_inherited_memory()
    leaders = set()
    try:
        while True:
            request, fds = control.receive(warden)
            match request:
                case {"fork": place}:
                    if not (leader := os.fork()):
                        warden.detach()
                        _become_student(sandbox, make_server, place, *fds)
                    leaders.add(leader)
                    control.send(warden, {"pid": leader})
                case {"reap": leader}:
                    leaders.remove(leader)
                    status = os.waitstatus_to_exitcode(os.waitpid(leader, 0)[1])
                    control.send(warden, {"status": status})
                case {"derive": modules}:
                    if not (between := os.fork()):
                        warden.close()
                        _become_server(sandbox, make_server, modules, *fds)
                    os.waitpid(between, 0)
            for fd in fds:
                os.close(fd)
    finally:  # If any are left, the warden was killed, and with its gate gone they cannot fork.
        for pid in (pid for leader in leaders for pid in Usage(leader).pids):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


def _become_server(
    sandbox: Sandbox, make_server: "MakeServer", modules: list[str], warden_fd: int
) -> NoReturn:
    from autograder.execution.child.warm_up import preload

    try:
        if not os.fork():  # Orphaned at once, so that the warden adopts it.
            signal.alarm(_IMPORT_SECONDS)
            preload(modules)
            signal.alarm(0)
            _serve(sandbox, socket.socket(fileno=warden_fd), make_server)
    finally:
        os._exit(0)


def _become_student(
    sandbox: Sandbox,
    make_server: "MakeServer",
    place: dict[str, Any],
    channel: int,
    handshake: int,
    ruleset: int = -1,
) -> NoReturn:
    try:
        last_fd = max(map(int, os.listdir("/proc/self/fd"))) + 8  # The listener is to come.
        os.dup2(1, 2)
        with socket.socket(fileno=handshake) as warden:
            try:
                sandbox.enter(place["folder"], ruleset, place["largest_file"], warden)
            except Exception as error:
                warden.send(f"confinement was refused: {error}".encode())
                raise
        os.closerange(3, channel)
        os.closerange(channel + 1, last_fd)
        gc.enable()
        make_server(channel, channel).run(place["folder"], place["temp"])
    finally:
        os._exit(1)
