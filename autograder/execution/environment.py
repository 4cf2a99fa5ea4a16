"""Chooses the Python that student code runs in."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from autograder.errors import AutograderError

_ALWAYS_NEEDED = ("ipython>=8.18", "ipywidgets", "numpy", "tqdm")
_DESCRIBE = "import json, sys; print(json.dumps([sys.version_info[:3], sys.path]))"
_MODULE_FILE = re.compile(
    r"^(?!test|conftest|setup)([A-Za-z]\w*)(?:/(?!test|conftest|setup)([A-Za-z]\w*))?"
    r"(?:/__init__)?(?:\.[\w-]+\.so|\.py),",
    re.M,
)


@dataclass(frozen=True)
class Environment:
    python: str
    version: tuple[int, ...]
    installed: dict[str, tuple[str, str]]
    """Each package's version and metadata folder."""

    @classmethod
    def of(cls, python: str) -> Environment:
        if python == sys.executable:
            version, path = sys.version_info[:3], sys.path
        else:
            try:
                version, path = json.loads(subprocess.check_output([python, "-Ic", _DESCRIBE]))
            except (OSError, ValueError, subprocess.CalledProcessError) as error:
                raise AutograderError(f"{python} is not a working Python: {error}") from None
        # Folder names give the same answer as importlib.metadata, in a hundredth of the time.
        installed = {}
        for folder in filter(os.path.isdir, reversed(path)):
            for entry in os.listdir(folder):
                if found := re.fullmatch(r"([^-]+)-([^-]+).*\.(?:dist|egg)-info", entry):
                    installed[str(canonicalize_name(found[1]))] = found[2], f"{folder}/{entry}"
        return cls(python, tuple(version), installed)

    @property
    def versions(self) -> dict[str, str]:
        return {name: version for name, (version, _) in sorted(self.installed.items())}

    @staticmethod
    def names(packages: Sequence[str]) -> list[str]:
        return [canonicalize_name(requirement.name) for requirement in _requirements(packages)]

    def missing(self, packages: Sequence[str]) -> list[str]:
        def satisfied(requirement: Requirement) -> bool:
            found = self.installed.get(canonicalize_name(requirement.name))
            return found is not None and requirement.specifier.contains(found[0], prereleases=True)

        return [str(r) for r in _requirements([*packages, _ALWAYS_NEEDED[0]]) if not satisfied(r)]

    def top_level_names(self) -> set[str]:
        """Return the names of the packages, and of the modules that they install."""
        folders = {Path(folder).parent for _, folder in self.installed.values()}
        entries = (entry for folder in folders for entry in os.listdir(folder))
        return {*self.installed, *(entry.partition(".")[0] for entry in entries)}

    def modules_of(self, package: str) -> set[str]:
        """Return a package's top-level modules, and the public ones just below those."""
        _, folder = self.installed.get(canonicalize_name(package), ("", ""))
        record = Path(folder, "RECORD")
        listing = record.read_text("utf-8") if folder and record.exists() else ""
        return {".".join(filter(None, parts)) for parts in _MODULE_FILE.findall(listing)}


def _requirements(packages: Iterable[str]) -> list[Requirement]:
    parsed = []
    for package in packages:
        try:
            parsed.append(Requirement(package))
        except InvalidRequirement:
            raise AutograderError(f"`{package}` is not a package requirement.") from None
    return [r for r in parsed if r.marker is None or r.marker.evaluate()]


def choose_environment(packages: Sequence[str], python: str | None) -> Environment:
    if python is None:
        current = Environment.of(sys.executable)
        return _build(packages) if current.missing(packages) else current
    # Not resolved: a virtual environment's Python is a link out of that environment.
    named = Environment.of(os.path.abspath(shutil.which(python) or python))
    if named.version < (3, 11):
        raise AutograderError(f"{python} is older than Python 3.11.")
    if missing := named.missing(packages):
        raise AutograderError(f"{python} lacks what the assignment needs: {', '.join(missing)}.")
    return named


def _build(packages: Sequence[str]) -> Environment:
    import uv

    key = hashlib.sha256(repr((sorted(packages), sys.base_prefix, sys.version)).encode())
    cache = platformdirs.user_cache_path("autograder", ensure_exists=True)
    folder = cache / f"env-{key.hexdigest()[:16]}"
    python = "Scripts/python.exe" if os.name == "nt" else "bin/python"
    if not folder.exists():
        print(f"Building an environment with {', '.join(packages)}…", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=cache) as staging:
            new = Path(staging, "env")
            install = ["pip", "install", "--compile-bytecode", "--python", str(new / python)]
            for command in (
                ["venv", "--relocatable", "--python", sys.executable, str(new)],
                [*install, "--", *packages, *_ALWAYS_NEEDED],
            ):
                done = subprocess.run([uv.find_uv_bin(), "-q", *command], capture_output=True)
                if done.returncode:
                    reason = " ".join(done.stderr.decode(errors="replace").split())
                    missing = ", ".join(Environment.of(sys.executable).missing(packages))
                    raise AutograderError(
                        f"The assignment needs {missing}, which could not be installed. "
                        f"Name a Python that has it with --python. uv said: {reason}"
                    )
            if not folder.exists():  # Another run may have been quicker.
                new.rename(folder)
    return Environment.of(str(folder / python))
