"""Builds environments with uv, and keeps them in the user's cache folder."""

import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import platformdirs

from autograder.execution.environment import IPYTHON
from autograder.execution.package_names import leading_name

# What a student who has installed Otter and Jupyter can import without being told to.
_ALWAYS_THERE = (
    *(IPYTHON, "dill", "ipykernel", "ipywidgets", "jinja2", "nbformat", "numpy", "otter-grader"),
    *("pyyaml", "requests", "tqdm"),
)
_PYTHON = "Scripts/python.exe" if os.name == "nt" else "bin/python"
_WITHOUT_GPU = ("tensorflow", "xgboost")
"""Each has a much smaller build on Linux, whose name ends in -cpu."""


class CannotInstall(Exception):
    """The message is uv's, or Python's."""


def cache_folder(kind: str, *key: object) -> Path:
    digest = hashlib.sha256(repr((key, _ALWAYS_THERE, sys.base_prefix, sys.version)).encode())
    cache = platformdirs.user_cache_path("autograder", ensure_exists=True)
    return cache / f"{kind}-{digest.hexdigest()[:16]}"


def build(
    packages: Sequence[str],
    python: str = sys.executable,
    options: Sequence[str] = (),
    must_import: Sequence[str] = (),
) -> str:
    """Return the environment's Python. `python` is a path or a version."""
    folder = cache_folder("env", sorted(packages), python, tuple(options))
    if not folder.exists():
        print(f"Building an environment with {', '.join(packages)}…", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=folder.parent) as staging:
            new = Path(staging, "env")
            _uv("venv", "--quiet", "--relocatable", "--python", python, str(new))
            version = "{}.{}".format(*sys.version_info) if python == sys.executable else python
            arguments = [_as_argument(package, version, options) for package in packages]
            _install(new / _PYTHON, [*arguments, *_ALWAYS_THERE], options)
            _require_imports(new / _PYTHON, must_import)
            if not folder.exists():  # Another run may have been quicker.
                new.rename(folder)
    return str(folder / _PYTHON)


def _install(python: Path, packages: list[str], options: Sequence[str]) -> None:
    """PyTorch may come in as another package's dependency, so its CPU build is always asked for."""
    command = ["pip", "install", "--compile-bytecode", "--python", str(python), *options]
    try:
        _uv(*command, "--torch-backend=cpu", "--", *packages, shows_progress=True)
    except CannotInstall as error:
        if "torch" not in str(error):
            raise
        print("PyTorch's CPU build cannot be had, so its full one is used.", file=sys.stderr)
        _uv(*command, "--", *packages, shows_progress=True)


def _require_imports(python: Path, modules: Sequence[str]) -> None:
    command = [str(python), "-Ic", f"import {', '.join(['IPython', *modules])}"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise CannotInstall(done.stderr.strip().rpartition("\n")[2])


def _as_argument(package: str, python: str, options: Sequence[str]) -> str:
    """An address goes without its name, which may have been a guess."""
    if " @ " in package:
        return package.partition(" @ ")[2]
    if (name := leading_name(package)) in _WITHOUT_GPU and sys.platform == "linux":
        smaller = package.replace(name, f"{name}-cpu", 1)
        return smaller if is_available(smaller, python, options, wheel=True) else package
    return package


def is_available(package: str, python: str, options: Sequence[str], *, wheel: bool) -> bool:
    """Whether the index has it for that version of Python."""
    flags = ["--no-deps", f"--python-version={python}", *(["--only-binary=:all:"] if wheel else [])]
    try:
        _uv("pip", "compile", "--quiet", "-", *flags, *options, given=package.rpartition(" @ ")[2])
    except CannotInstall:
        return False
    return True


def has_python(version: str) -> bool:
    """Whether it is on this machine, or uv can fetch it."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            _uv("venv", "--quiet", "--python", version, folder)
        except CannotInstall:
            return False
    return True


def _uv(*arguments: str, given: str = "", shows_progress: bool = False) -> None:
    import uv

    command = [uv.find_uv_bin(), *arguments]
    environment = os.environ | {"GIT_TERMINAL_PROMPT": "0"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    said = []
    with subprocess.Popen(command, env=environment, text=True, errors="replace", **pipes) as run:  # type: ignore[call-overload]
        with run.stdin:
            run.stdin.write(given)
        for line in run.stderr:
            is_progress = line.lstrip().startswith(("Resolved", "Download", "Build", "Installed"))
            if is_progress and shows_progress:
                print(f"  {line.strip()}", file=sys.stderr)
            elif not is_progress:
                said += line.split()
    if run.returncode:
        raise CannotInstall(" ".join(said))
