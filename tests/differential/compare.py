"""Runs the same cells in a real ipykernel and through `grade`, and compares what they leave."""

import json
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from autograder import grade
from tests.differential import kernel
from tests.differential.recording import NOTEBOOK_FILE, recorded
from tests.helpers.course import Course, notebook, question, write

CHECKS = """
import json, pathlib, pytest

@pytest.mark.question("case")
@pytest.mark.points(1)
def test_what_is_left(student, notebook):
    if (number := student._case) >= 0:
        left = student._left | {{"printed": notebook.printed}}
        pathlib.Path({folder!r}, f"{{number}}.json").write_text(json.dumps(left))
"""
BATCH = 40
_ADDRESS = re.compile(r"0x[0-9a-fA-F]+")


@dataclass
class Comparison:
    same: list = field(default_factory=list)
    unfinished: list = field(default_factory=list)
    """Cases that the real kernel could not finish either."""
    differences: dict = field(default_factory=dict)
    """By case, and then by what differs: the kernel's value and ours."""


def when_graded(cases, packages):
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        course = Course(
            folder,
            cells=question("case", 1, "_case = -1"),
            checks=CHECKS.format(folder=temporary),
            settings=f"packages = {packages}\n[limits]\nmemory_mb = 16000",
        )
        for number, cells in enumerate(cases.values()):
            as_typed = [{"cell_type": "code", "source": source} for source in recorded(cells)]
            data = notebook(*as_typed, f"_case = {number}")
            write(folder / "class", {f"{number}/{NOTEBOOK_FILE}": data})
        grade(course.assignment, folder / "class", out=course.out)
        files = {name: folder / f"{number}.json" for number, name in enumerate(cases)}
        return {name: json.loads(file.read_text()) for name, file in files.items() if file.exists()}


def _differing(first, second):
    def plain(left, key):
        return _ADDRESS.sub("0x", left.get(key, "(absent)"))

    return {key for key in first.keys() | second.keys() if plain(first, key) != plain(second, key)}


def _confirm(cells, ours):
    """Return what really differs, leaving out whatever differs between two real kernels too."""
    theirs = kernel.in_fresh_kernel(cells)
    if theirs is None:
        return None
    keys = _differing(theirs, ours)
    if keys and (again := kernel.in_fresh_kernel(cells)):
        keys -= _differing(theirs, again)
    return {key: (theirs.get(key), ours.get(key)) for key in sorted(keys)}


def compare(cases, packages=()):
    ours, names = when_graded(cases, list(packages)), list(cases)
    batches = [{n: cases[n] for n in names[at : at + BATCH]} for at in range(0, len(names), BATCH)]
    with ThreadPoolExecutor(2) as threads:
        shared = threads.map(kernel.in_shared_kernel, batches)
        theirs = {name: left for batch in shared for name, left in batch.items()}
        doubtful = [n for n in names if n not in theirs or _differing(theirs[n], ours.get(n, {}))]
        confirmed = threads.map(lambda name: _confirm(cases[name], ours.get(name, {})), doubtful)
        found = dict(zip(doubtful, confirmed, strict=True))
    comparison = Comparison()
    for name in names:
        if (differences := found.get(name, {})) is None:
            comparison.unfinished.append(name)
        elif differences:
            comparison.differences[name] = differences
        else:
            comparison.same.append(name)
    return comparison
