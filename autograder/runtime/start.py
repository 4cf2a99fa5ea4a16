"""Warms an interpreter up, and then hands it to the warden or straight to one student."""

import contextlib
import gc
import importlib
import os
import socket
import sys
from pathlib import Path
from typing import Any

from autograder.limits import Limits
from autograder.runtime import figures, stand_ins
from autograder.runtime.server import Server
from autograder.runtime.shell import Shell


def start(options: dict[str, Any]) -> None:
    incoming, outgoing = os.dup(0), os.dup(1)
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    os.dup2(null, 1)

    shell = Shell.create()
    stand_ins.install()
    figures.install()
    if not options["confined"]:
        os.dup2(null, 2)
        Server(shell, incoming, outgoing).run(Path.cwd())

    from autograder.runtime.warden import Warden

    os.close(outgoing)
    warden = Warden(socket.socket(fileno=incoming), Limits(**options["limits"]), shell)
    warden.build_sandbox(_python_folders(), options["secret"], options["spare_users"])
    for module in options["preload"]:
        with contextlib.suppress(Exception):  # A notebook that needs it will say what went wrong.
            importlib.import_module(module)
    figures.warm_up()
    shell.warm_up()
    gc.freeze()  # A collection in a fork would otherwise copy every inherited page.
    warden.serve()


def _python_folders() -> list[Path]:
    """The parts of the environment that Python needs. A course may sit in the prefix itself."""
    parts = ("bin", "lib", sys.platlibdir, "share", "pyvenv.cfg")
    folders = filter(Path.is_dir, map(Path, sys.path))
    return [
        *map(Path, sys.path),
        *(entry for folder in folders for entry in folder.iterdir() if entry.is_symlink()),
        *(Path(home, part) for home in (sys.prefix, sys.base_prefix) for part in parts),
        Path(__file__).parents[1],
    ]
