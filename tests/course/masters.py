import contextlib
import functools
from pathlib import Path
from types import SimpleNamespace

from autograder.formats.load import load_assignment

SOLUTIONS = Path(__file__).parents[2] / "solutions"


@functools.cache
def solutions_of(name):
    """Run a master's reference cells in this process, and return what they define."""
    names = {}
    with contextlib.chdir(SOLUTIONS / name):
        for _, source in load_assignment(SOLUTIONS / name).reference:
            exec(source, names)
    return SimpleNamespace(**names)
