"""Describes a Python that student code could run in."""

import json
import os
import re
import shutil
import site
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from autograder.errors import AutograderError

IPYTHON = "ipython>=8.18"
OLDEST_PYTHON = (3, 11)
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
    extra_paths: tuple[str, ...] = ()
    """Folders that are searched after its own."""

    @classmethod
    def of(cls, python: str, extra_paths: tuple[str, ...] = ()) -> Environment:
        if python == sys.executable:
            version, path = sys.version_info[:3], own_package_folders()
        else:
            try:
                version, path = json.loads(subprocess.check_output([python, "-Ic", _DESCRIBE]))
            except (OSError, ValueError, subprocess.CalledProcessError) as error:
                raise AutograderError(f"{python} is not a working Python: {error}") from None
        # Folder names give the same answer as importlib.metadata, in a hundredth of the time.
        installed = {}
        for folder in filter(os.path.isdir, reversed([*path, *extra_paths])):
            for entry in os.listdir(folder):
                if found := re.fullmatch(r"([^-]+)-([^-]+).*\.(?:dist|egg)-info", entry):
                    installed[str(canonicalize_name(found[1]))] = found[2], f"{folder}/{entry}"
        return cls(python, tuple(version), installed, extra_paths)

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

        return [str(r) for r in _requirements([*packages, IPYTHON]) if not satisfied(r)]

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


def own_package_folders() -> list[str]:
    users = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    return [*users, *site.getsitepackages()]


def _requirements(packages: Iterable[str]) -> list[Requirement]:
    parsed = []
    for package in packages:
        try:
            parsed.append(Requirement(package))
        except InvalidRequirement:
            raise AutograderError(f"`{package}` is not a package requirement.") from None
    return [r for r in parsed if r.marker is None or r.marker.evaluate()]


def on_python_path() -> tuple[str, ...]:
    """Return what PYTHONPATH supplies, but for a folder that holds the course or the whole home."""
    private = (Path.cwd().resolve(), Path.home().resolve())
    entries = (
        Path(entry).resolve() for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep)
    )
    shared = (entry for entry in entries if not any(p.is_relative_to(entry) for p in private))
    return tuple(str(entry) for entry in shared if entry.is_dir())


def current_environment() -> Environment:
    return Environment.of(sys.executable, on_python_path())


def named_environment(python: str) -> Environment:
    # Not resolved: a virtual environment's Python is a link out of that environment.
    named = Environment.of(os.path.abspath(shutil.which(python) or python))
    if named.version < OLDEST_PYTHON:
        raise AutograderError(f"{python} is older than Python 3.11.")
    return named
