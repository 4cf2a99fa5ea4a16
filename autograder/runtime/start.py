"""Warms an interpreter up, and then hands it to the warden or straight to one student."""

import contextlib
import gc
import importlib
import os
import socket
import sys
from pathlib import Path
from typing import Any

from autograder.channel.messages import Channel, Request, Returned
from autograder.channel.script import Script
from autograder.channel.values import Handle
from autograder.limits import Limits
from autograder.runtime import figures, stand_ins
from autograder.runtime.server import Server
from autograder.runtime.shell import Shell


def start(options: dict[str, Any]) -> None:
    gc.disable()  # Warming up makes many objects and no garbage.
    incoming, outgoing = os.dup(0), os.dup(1)
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    os.dup2(null, 1)

    shell = Shell.create()
    stand_ins.install()
    figures.install()
    with contextlib.suppress(ImportError):
        import numpy.random  # noqa: F401  NumPy loads it lazily, which would be too late to seed it.
    if not options["confined"]:
        os.dup2(null, 2)
        gc.enable()
        Server(shell, incoming, outgoing).run(Path.cwd())

    from autograder.runtime.warden import Warden

    os.close(outgoing)
    warden = Warden(socket.socket(fileno=incoming), Limits(**options["limits"]), shell)
    warden.build_sandbox(_python_folders(), options["secret"], options["spare_users"])
    for module in options["preload"]:
        with contextlib.suppress(Exception):  # A notebook that needs it will say what went wrong.
            importlib.import_module(module)
    figures.warm_up()
    _rehearse(shell)
    gc.freeze()  # A collection in a fork would otherwise copy every inherited page.
    gc.enable()
    warden.serve()


def _rehearse(shell: Shell) -> None:
    """Run the usual requests once, so that no fork pays for their first use."""
    requests, replies = socket.socketpair()
    with requests, replies:
        grader = Channel(-1, requests.fileno(), lambda _: Handle(0, ""), lambda handle: handle)
        script = Script([(1, "%time pass"), (2, "(lambda: 0)()")])
        for _ in range(10):
            grader.send(Request("run", [vars(script), False]))
            grader.send(Request("act", ["len", [[0.5]], {}, 0, []]))
            grader.send(Request("examples", [["0"]]))
        grader.send(Returned(None))
        Server(shell, replies.fileno(), 1).serve()
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__


def _python_folders() -> list[Path]:
    """The parts of the environment that Python needs. A course may sit in the prefix itself."""
    parts = ("bin", "lib", sys.platlibdir, "share", "pyvenv.cfg")
    folders = filter(Path.is_dir, map(Path, sys.path))
    return [
        *map(Path, sys.path),
        *(entry for folder in folders for entry in folder.iterdir() if entry.is_symlink()),
        *(Path(home, part) for home in (sys.prefix, sys.base_prefix) for part in parts),
        Path(__file__).parents[1],
        Path(os.environ["MPLCONFIGDIR"]),  # Only a list of fonts, which takes seconds to make.
    ]
