"""Reads the lists of packages that were written for pip or conda."""

import posixpath
import re
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from autograder.execution import package_names
from autograder.execution.backends.preload import imported_by
from autograder.formats.sources import parse_yaml
from autograder.model.assignment import Inherited

_STAPLES = ("matplotlib", "pandas", "scikit-learn", "scipy", "seaborn", "statsmodels", "sympy")
_ENCODINGS = ["utf_8", "utf_16", "latin_1"]  # Only comments hold anything but ASCII.
_OPTIONS = {"index_url": "--index-url", "extra_index_urls": "--extra-index-url"}
_OPTIONS |= {"find_links": "--find-links"}


@dataclass(frozen=True)
class Wanted:
    packages: tuple[str, ...]
    inherited: Inherited


def read_requirements(
    find: Callable[[str], bytes | None], code: Iterable[str], *, only_imported: bool = False
) -> Wanted:
    """`find` reads a file by its name. With `only_imported`, the lists are a whole server's."""
    reader = _Reader(find)
    for name in ("environment.yml", "environment.yaml"):
        reader.read_conda(name)
    reader.read_file("requirements.txt")
    imports = imported_by(code) - sys.stdlib_module_names
    # Otter depends on pandas, so its assignments can use it, and NumPy, without saying so.
    implied = [*_STAPLES, *map(package_names.providing, sorted(imports))] if only_imported else []
    for name in filter(None, ["numpy", "pandas", *implied]):
        reader.packages.setdefault(name, name)
    inherited = Inherited(
        imports, only_imported, tuple(reader.options), reader.python, tuple(reader.unobtainable)
    )
    packages = (
        reader.pins.get(name, own) if own == name else own for name, own in reader.packages.items()
    )
    return Wanted(tuple(packages), inherited)


class _Reader:
    def __init__(self, find: Callable[[str], bytes | None]) -> None:
        self._find = find
        self._seen: set[str] = set()
        self.packages: dict[str, str] = {}
        self.pins: dict[str, str] = {}
        """From files of constraints."""
        self.options: list[str] = []
        self.python = ""
        self.unobtainable: list[tuple[str, str]] = []

    def read_conda(self, file: str) -> None:
        listed = parse_yaml(self._find(file) or b"", lambda line: f"{file}:{line}")
        for entry in listed.get("dependencies") or ():
            if isinstance(entry, dict):
                self._read_lines("\n".join(map(str, entry.get("pip") or ())), "")
            elif python := re.fullmatch(r"python *[=>~]* *(3\.\d+).*", str(entry)):
                self.python = python[1]
            elif not package_names.is_tooling(str(entry)):
                self._add_from_conda(str(entry))

    def _add_from_conda(self, line: str) -> None:
        import rattler  # Only here, since it is slow to import.

        try:
            spec: Any = rattler.MatchSpec(line)
            name = spec.name.normalized
        except Exception:  # It has no one class for what it cannot read.
            self.unobtainable.append((line, "is not a conda requirement"))
            return
        if known := package_names.from_conda(name):
            self.packages[known] = known + _as_specifier(spec.version or "")
        elif not package_names.is_tooling(name):
            self.unobtainable.append((name, "is conda's, and may be something else on PyPI"))

    def read_file(self, file: str) -> bool:
        data = self._find(file := posixpath.normpath(file))
        if data and file not in self._seen:
            self._seen.add(file)
            import charset_normalizer

            text = charset_normalizer.from_bytes(data, threshold=1, cp_isolation=_ENCODINGS).best()
            self._read_lines(str(text), posixpath.dirname(file))
        return data is not None

    def _read_lines(self, lines: str, folder: str) -> None:
        if not lines:
            return
        from pip_requirements_parser import RequirementsFile

        with tempfile.TemporaryDirectory() as temporary:  # The parser reads only files.
            path = Path(temporary, "requirements.txt")
            path.write_text(lines, encoding="utf-8-sig")  # With no mark, it uses the locale's.
            parsed = RequirementsFile.from_file(str(path), include_nested=False)
        for requirement in parsed.requirements:
            self._add(requirement)
        for invalid in parsed.invalid_lines:
            self.unobtainable.append((invalid.line, "is not a pip requirement"))
        for options in (line.options for line in parsed.options):
            self._use_options(options, folder)

    def _use_options(self, options: dict[str, Any], folder: str) -> None:
        for file in options.get("requirements", ()):
            # Otter's own set-up unpacks a bundle there.
            if not self.read_file(posixpath.join(folder, file).removeprefix("/autograder/source/")):
                self.unobtainable.append((f"-r {file}", "names a file that is not there"))
        for file in options.get("constraints", ()):
            constraints = _Reader(self._find)
            constraints._seen = self._seen
            constraints.read_file(posixpath.join(folder, file))
            self.pins |= constraints.packages
        for key, flag in _OPTIONS.items():
            given = options.get(key) or []
            addresses = [given] if isinstance(given, str) else given
            self.options += [f"{flag}={address}" for address in addresses if "://" in address]
        self.options += ["--prerelease=allow"] if options.get("pre") else []

    def _add(self, requirement: Any) -> None:
        address = requirement.link.url if requirement.link else ""
        if address and (not re.match(r"[\w+]+://", address) or address.startswith("file:")):
            self.unobtainable.append((address, "is a path on another machine"))
            return
        # An address that gives no name is known by its last part.
        last_part = re.sub(
            r"(\.git|\.zip|\.tar\.gz)?([@#].*)?$", "", _without_revision(address).rpartition("/")[2]
        )
        guess = re.sub(r"[^A-Za-z0-9]+", "-", last_part).strip("-") or "unnamed"
        name = package_names.on_pypi(requirement.name or guess)
        if package_names.is_tooling(name) or (
            requirement.marker and not requirement.marker.evaluate()
        ):
            return
        extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
        is_renamed = name != canonicalize_name(requirement.name or name)
        version = "" if is_renamed else str(requirement.specifier or "")
        # A bare name, as in Otter's own list, leaves an earlier version standing.
        if address or version or extras or name not in self.packages:
            self.packages[name] = f"{name} @ {address}" if address else f"{name}{extras}{version}"


def _without_revision(address: str) -> str:
    return re.sub(r"(://[^/]*/[^@#]*).*", r"\1", address)


def _as_specifier(version: str) -> str:
    """Spell conda's range as pip does. pip has no `or`, so the last choice is taken."""
    clauses = (clause for clause in version.rpartition("|")[2].split(",") if clause != "*")
    spelt = ",".join(f"=={clause}" if clause[:1].isdigit() else clause for clause in clauses)
    try:
        return str(SpecifierSet(spelt))
    except InvalidSpecifier:
        return ""
