"""Starts the Python that student code runs in, and lays out its folder."""

import contextlib
import importlib.util
import json
import os
import site
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs

from autograder.execution.backends import support
from autograder.execution.backends.machine import MachineFault
from autograder.folders import is_program

_BOOT = Path(__file__).with_name("boot.py")
_BORROWED = ("autograder", "py_landlock", "pyseccomp")
_INHERITED_VARIABLES = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "SYSTEMROOT")
_THREAD_POOLS = ("OMP", "OPENBLAS", "MKL", "NUMEXPR")


@dataclass(frozen=True)
class Containment:
    """Where student code runs, and what is kept from it."""

    python: str = sys.executable
    sandbox: bool = True
    secret: tuple[str, ...] = ()
    """Paths to hide even where they lie inside the Python environment."""
    spare_users: bool = False
    """The machine is a throwaway container, where other users can stand in for Landlock."""
    readable: tuple[str, ...] = ()
    """The assignment's data, which lies outside it."""
    extra_paths: tuple[str, ...] = ()
    """Folders of packages that are searched after that Python's own."""


def start_python(
    containment: Containment,
    options: dict[str, Any],
    folder: Path,
    temp: Path,
    stdin: Any,
    stdout: Any,
) -> "subprocess.Popen[bytes]":
    """`options` are for `start.start`."""
    specs = filter(None, map(importlib.util.find_spec, _BORROWED))
    borrowed = {spec.name: spec.origin for spec in specs}
    python, paths = containment.python, {"borrowed": borrowed, "extra": containment.extra_paths}
    return subprocess.Popen(
        [python, "-P", str(_BOOT), json.dumps(options | paths)],
        stdin=stdin,
        stdout=stdout,
        cwd=folder,
        env=_environment(python, folder, temp),
        start_new_session=True,
    )


def furnish(folder: Path, copied: str | None, files: Mapping[str, bytes]) -> None:
    """The given files take the place of any support file, but not of a folder in their way."""
    try:
        if copied:
            support.copy_into(folder, copied)
        for name, data in files.items():
            with contextlib.suppress(FileExistsError, IsADirectoryError, NotADirectoryError):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                if (folder / name).is_file():
                    (folder / name).unlink()  # It is a link to a file that the class shares.
                with open(folder / name, "xb") as file:
                    file.write(data)
                if is_program(data):
                    (folder / name).chmod(0o755)
    except OSError as error:
        raise MachineFault(f"A submission could not be written to {folder}: {error}.") from None


def _environment(python: str, home: Path, temp: Path) -> dict[str, str]:
    """Built from nothing, so that no secret of the TA's is ever in the student's memory."""
    return {
        **{name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ},
        **{f"{pool}_NUM_THREADS": "1" for pool in _THREAD_POOLS},
        "PATH": os.pathsep.join([str(Path(python).parent), os.defpath]),
        "HOME": str(home),
        "USERPROFILE": str(home),
        "TMPDIR": str(temp),
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",
        "PYTHONUSERBASE": site.getuserbase(),
        "MALLOC_ARENA_MAX": "2",
        "BZIP2": "-f",  # It would refuse a support file, for having other links.
        "MPLBACKEND": "agg",
        "MPLCONFIGDIR": str(platformdirs.user_cache_path("autograder") / "matplotlib"),
        # A fresh interpreter for each job would not be seeded, and would soon fill the memory.
        "JOBLIB_MULTIPROCESSING": "0",
    }
