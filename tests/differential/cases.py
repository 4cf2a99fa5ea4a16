"""Gathers the cases, and sorts their differences into those that the docs name and the rest."""

import random
import re

from tests.differential import docstrings
from tests.differential.compare import compare
from tests.differential.language import LANGUAGE, LIBRARY_USE, OPTIONAL_LIBRARY_USE, PROCESS
from tests.differential.magics import MAGICS

PACKAGES = {"sklearn": "scikit-learn"}
WRITTEN = MAGICS | LANGUAGE | PROCESS | LIBRARY_USE
# By their heading in docs/jupyter.md: what a case's code must hold, and what may then differ.
NAMED = {
    "Devices": (r"\binput\b", r"raw_input"),
    "Command line": (r"\.parse_args\(\)", r""),
    "Open figures": (r"\bdf\.boxplot\(grid", r""),
    "Unfilled memory": (r"\bnnq\.Conv", r"^name output "),
    "Screens and debuggers": (r"\bfig\.show\(\)|\.canvas\.manager\b", r"^errors .*AttributeError"),
}
# The real kernel is not confined, so it is given nothing that writes to /tmp by that name. Nor is
# there anything to compare in memory that was never filled.
_LEFT_OUT = re.compile(r"""["']/tmp\b|\bnp\.(recarray|ndarray)\(""")


def from_docstrings(library, sample=None):
    cases = docstrings.examples_of(library)
    names = [name for name, cells in cases.items() if not _LEFT_OUT.search("".join(cells))]
    chosen = random.Random(0).sample(names, min(sample, len(names))) if sample else names
    return {name: cases[name] for name in chosen}


def compare_written():
    return WRITTEN, compare(WRITTEN, ["matplotlib", "pandas", "scikit-learn"])


def compare_optional():
    return OPTIONAL_LIBRARY_USE, compare(OPTIONAL_LIBRARY_USE, ["seaborn", "torch"])


def compare_docstrings(library, sample=None):
    cases = from_docstrings(library, sample)
    return cases, compare(cases, [PACKAGES.get(library, library), "matplotlib"])


def unnamed(cases, comparison):
    def is_named(name, key, theirs):
        code, said = "\n".join(cases[name]), f"{key} {theirs}"
        return any(re.search(a, code) and re.search(b, said) for a, b in NAMED.values())

    left = {
        name: {key: pair for key, pair in found.items() if not is_named(name, key, pair[0])}
        for name, found in comparison.differences.items()
    }
    return {name: found for name, found in left.items() if found}
