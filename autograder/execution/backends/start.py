"""Turns a new interpreter into the warden, or straight into one student's process."""

import gc
import os
import socket
import sys
from pathlib import Path
from typing import Any

from autograder.model.limits import Limits


def start(options: dict[str, Any]) -> None:
    gc.disable()  # Warming up makes many objects and no garbage.
    incoming, outgoing = os.dup(0), os.dup(1)
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    os.dup2(null, 1)
    if not options["confined"]:
        from autograder.execution.child.warm_up import warm_up

        server = warm_up(options["preload"])
        os.dup2(null, 2)
        gc.enable()
        server(incoming, outgoing).run(os.getcwd(), os.environ["TMPDIR"])

    os.close(outgoing)
    control = socket.socket(fileno=incoming)
    limits = Limits(**options["limits"])
    try:
        from autograder.execution.backends.linux.confine import Sandbox
        from autograder.execution.backends.linux.warden import Warden

        secret = [Path(path) for path in options["secret"]]
        readable = [*_python_folders(), *map(Path, options["readable"])]
        sandbox = Sandbox(limits, readable, secret, options["spare_users"])
    except Exception as error:  # Importing fails too, where libseccomp is missing.
        from autograder.execution.protocol.control import send

        send(control, {"unavailable": str(error)})
        return
    Warden(control, limits, sandbox, options["support"], options["preload"]).serve()


def _python_folders() -> list[Path]:
    """The parts of the environment that Python needs. A course may sit in the prefix itself."""
    parts = ("bin", "include", "lib", sys.platlibdir, "share", "pyvenv.cfg")
    folders = filter(Path.is_dir, map(Path, sys.path))
    return [
        *map(Path, sys.path),
        *(entry for folder in folders for entry in folder.iterdir() if entry.is_symlink()),
        *(Path(home, part) for home in (sys.prefix, sys.base_prefix) for part in parts),
        Path(__file__).parents[2],
        Path(os.environ["MPLCONFIGDIR"]),  # Only a list of fonts, which takes seconds to make.
    ]
