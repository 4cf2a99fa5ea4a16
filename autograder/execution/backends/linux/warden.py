"""Starts a confined process on request, watches it, and clears up after it.

It reads students' file names, so it is never forked to run one. It outlives a worker that is
killed, and so is the one to end the students' processes.
"""

import contextlib
import gc
import os
import select
import signal
import socket
import time
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from autograder.execution.backends.linux import confine
from autograder.execution.backends.linux.fork_server import ForkServer, ForkServers
from autograder.execution.backends.linux.tree import Tree
from autograder.execution.backends.linux.usage import own_children
from autograder.execution.backends.linux.workspace import SupportFiles, Workspace, remove_folder
from autograder.execution.protocol import control
from autograder.model.limits import Limits

_TICK = 0.05


@dataclass
class _Running:
    tree: Tree
    server: ForkServer
    listener: int | None


class Warden:
    def __init__(
        self,
        worker: socket.socket,
        limits: Limits,
        sandbox: confine.Sandbox,
        support: str | None,
        preload: list[str],
    ) -> None:
        self._worker, self._limits, self._sandbox = worker, limits, sandbox
        self._support_folder, self._preload = support, preload
        self._home = Path.cwd()
        self._running: dict[int, _Running] = {}
        self._idle: list[Workspace] = []
        self._workspaces_made = 0

    def serve(self) -> NoReturn:
        confine.adopt_orphans()
        try:
            for number in (signal.SIGTERM, signal.SIGHUP):
                signal.signal(number, lambda *_: self._exit())
            self._servers = ForkServers(self._sandbox, self._preload, self._worker)
            gc.enable()
            signal.signal(signal.SIGIO, signal.SIG_IGN)  # Sent to the holder of a file's lease.
            # Only the gate can copy a shared file before it is written to.
            self._support = SupportFiles(self._support_folder if self._sandbox.has_gate else None)
            control.send(self._worker, {"shares_files": self._sandbox.has_gate})
            self._loop()
        except ConnectionError:
            pass  # The worker has gone, or a fork server has.
        except OSError as error:
            with contextlib.suppress(OSError):
                control.send(self._worker, {"failed": str(error)})
        except Exception:
            traceback.print_exc()
        finally:
            self._exit()

    def _loop(self) -> None:
        next_look = 0.0
        while True:
            gated = {r.listener: r for r in self._running.values() if r.listener is not None}
            poller = select.poll()
            for fd in (self._worker.fileno(), *gated):
                poller.register(fd, select.POLLIN)
            events = dict(poller.poll(_TICK * 1000 if self._running else None))
            for fd, running in gated.items():
                if events.get(fd, 0) & select.POLLIN:
                    running.tree.gate.decide(fd)
                elif fd in events:
                    _close_gate(running)
            if self._worker.fileno() in events:
                request, fds = control.receive(self._worker)
                reply = self._start(fds[0], **request) if fds else self._stop(**request)
                control.send(self._worker, reply)
            elif time.monotonic() >= next_look:
                self._watch()
                next_look = time.monotonic() + _TICK

    def _watch(self) -> None:
        for running in self._running.values():
            if not running.tree.watch():
                running.tree.kill()  # What it left behind may be holding the channel open.
                self._end_orphans(spare=self._servers.pids)

    def _start(self, channel: int, modules: list[str], given: list[int]) -> dict[str, Any]:
        in_use = [running.server for running in self._running.values()]
        server = self._servers.get(frozenset(modules), in_use)
        workspace = self._idle.pop() if self._idle else self._new_workspace()
        given_bytes, given_files = given
        largest_file = (self._limits.disk_mb << 20) + max(self._support.largest, given_bytes)
        place = {"folder": workspace.folder, "temp": workspace.temp, "largest_file": largest_file}
        ours, theirs = control.pair()
        with ours:
            with theirs:
                rules = [workspace.ruleset] if self._sandbox.has_gate else []
                leader = server.fork(place, [channel, theirs.fileno(), *rules])
            os.close(channel)
            said, listeners, _, _ = socket.recv_fds(ours, 4096, 1)
        tree = Tree(leader, workspace, self._limits, (given_bytes, given_files))
        self._running[leader] = _Running(tree, server, listeners[0] if listeners else None)
        if said == confine.CONFINED:
            return {"leader": leader, "folder": workspace.folder}
        self._stop(leader)
        if said:
            return {"unavailable": said.decode()}
        return {"failed": "the process died while it was being confined"}

    def _new_workspace(self) -> Workspace:
        self._workspaces_made += 1
        workspace = Workspace(self._home / str(self._workspaces_made), self._support)
        self._sandbox.admit(workspace, self._workspaces_made)
        return workspace

    def _stop(self, leader: int) -> dict[str, Any]:
        running = self._running.pop(leader)
        ending = running.tree.end()
        _close_gate(running)
        ending["status"] = running.server.reap(leader)
        self._end_orphans(spare=self._servers.pids)
        running.tree.workspace.reset()
        if self._sandbox.has_gate:  # Without it, each process needs a user of its own.
            self._idle.append(running.tree.workspace)
        return ending

    def _end_orphans(self, spare: set[int]) -> None:
        """Each one's children are adopted in their turn. None can fork while the gate waits."""
        while orphans := own_children() - spare:
            for pid in orphans:
                os.kill(pid, signal.SIGKILL)
            for pid in orphans:
                os.waitpid(pid, 0)

    def _exit(self) -> NoReturn:
        try:
            signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
            for running in self._running.values():
                running.tree.kill()
            self._end_orphans(spare=set())
            remove_folder(self._home)
        finally:
            os._exit(0)


def _close_gate(running: _Running) -> None:
    if running.listener is not None:
        os.close(running.listener)
        running.listener = None
