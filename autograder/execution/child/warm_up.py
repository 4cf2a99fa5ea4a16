"""Does ahead of time what every student's process would otherwise do for itself."""

import contextlib
import importlib
import socket
import sys
import warnings
from collections.abc import Callable, Iterable
from functools import partial

from autograder.execution.child import figures, given_cells, refusals, seeding, stand_ins
from autograder.execution.child.server import Server
from autograder.execution.child.shell import create_shell
from autograder.execution.protocol import libraries
from autograder.execution.protocol.messages import Channel, Request, Returned
from autograder.execution.protocol.script import Script
from autograder.execution.protocol.values import Handle

MakeServer = Callable[[int, int], Server]


def warm_up(modules: Iterable[str], handout: Iterable[str] = ()) -> MakeServer:
    shell = create_shell()
    stand_ins.install()
    seeding.install()
    figures.install()
    refusals.install()
    preload(["numpy.random", *modules])
    given_cells.prepare(shell, handout)
    return partial(Server, shell)


def preload(modules: Iterable[str]) -> None:
    had_pyplot = "matplotlib.pyplot" in sys.modules
    modules = list(modules)
    # The first optimiser that is made imports this, which takes over a second.
    for module in [*modules, *(["torch._dynamo"] if "torch" in modules else [])]:
        # A notebook that needs it will say what went wrong.
        with contextlib.suppress(Exception, SystemExit):
            importlib.import_module(module)
    for package in list(libraries.in_use()):
        with contextlib.suppress(Exception):
            libraries.named(package)
    if not had_pyplot:
        figures.warm_up()


def rehearse(make_server: MakeServer) -> None:
    """Run the usual requests a few times, so that no fork pays for their first use."""
    requests, replies = socket.socketpair()
    with requests, replies, warnings.catch_warnings():  # A run ends by ignoring them.
        grader = Channel(-1, requests.fileno(), lambda _: Handle(0, ""), lambda handle: handle)
        script = Script([(1, "%time pass"), (2, "def f():\n    return 0\nx = f()\nx"), (3, "f()")])
        for _ in range(10):
            grader.send(Request("run", [vars(script), False, []]))
            grader.send(Request("act", ["len", [[0.5]], {}, 0, True]))
            grader.send(Request("examples", [["0"]]))
        grader.send(Returned(None))
        server = make_server(replies.fileno(), 1)
        server.serve()
        server.forget()
