"""Which modules are loaded before a notebook's first cell, where they cost none of its time."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

HANDOUT_FILE = "handout.json"
"""How the handout's cells reach the fork server, as they may be too long for an argument."""
_IMPORT = re.compile(r"^[ \t]*(?:from +([\w.]+) +import +\(?([\w, ]*)|import +([\w., ]+))", re.M)


@dataclass(frozen=True)
class Preload:
    allowed: frozenset[str] = frozenset()
    """Public modules of declared packages. No other is trusted to run outside the sandbox."""
    base: tuple[str, ...] = ()
    """Those that the master imports, which every notebook gets."""
    handout: tuple[str, ...] = ()
    """The code cells that students were given, which are compiled ahead."""

    @classmethod
    def plan(cls, declared: set[str], master: Iterable[str], files: Iterable[str]) -> "Preload":
        """`files` are the assignment's, which are beside every notebook."""
        allowed = _unshadowed(declared, files)
        return cls(allowed, tuple(cls(allowed).wanted_by(master)))

    def wanted_by(self, sources: Iterable[str], files: Iterable[str] = ()) -> list[str]:
        named = {module for source in sources for module in _imports(source)}
        return sorted(_unshadowed(named & self.allowed, files).difference(self.base))


def imported_by(sources: Iterable[str]) -> frozenset[str]:
    """Return the top-level modules that some code imports."""
    return frozenset(name.partition(".")[0] for source in sources for name in _imports(source))


def _unshadowed(modules: set[str], files: Iterable[str]) -> frozenset[str]:
    """A file beside the notebook takes the place of a package with its name."""
    own = {re.split(r"[./]", name)[0] for name in files}
    return frozenset(module for module in modules if module.partition(".")[0] not in own)


def _imports(code: str) -> Iterator[str]:
    for package, members, modules in _IMPORT.findall(code):
        names = [part.split()[0] for part in (members or modules).split(",") if part.strip()]
        for name in [package, *(f"{package}.{name}" for name in names)] if package else names:
            parts = name.split(".")
            yield from (parts[0], ".".join(parts[:2]))
