"""Sorts out the files that came with a notebook, against those that the assignment supplies."""

import re
from pathlib import Path, PurePosixPath

from autograder.model.assignment import Assignment

_COPY_NUMBER = re.compile(r" ?\(\d+\)(?=\.py$)")
"""What a browser adds to the name of a second download."""


def with_modules(assignment: Assignment, files: dict[str, bytes]) -> dict[str, bytes]:
    """Put each answer module where the notebook expects it, as an LMS keeps no folders."""
    found = {}
    for module in assignment.modules.keys() - files.keys():
        wanted = PurePosixPath(module).name.lower()
        names = {name: PurePosixPath(name).name.lower() for name in files}
        namesakes = [name for name, base in names.items() if _COPY_NUMBER.sub("", base) == wanted]
        if len(namesakes) == 1:
            found[module] = files[namesakes[0]]
    return files | found


def replaced(assignment: Assignment, support: str | None, files: dict[str, bytes]) -> list[str]:
    """Name the files that give way to a different one of the assignment's."""

    def differs(name: str, data: bytes) -> bool:
        first, _, rest = name.partition("/")
        is_data = first in assignment.data
        if not (is_data or support):
            return False
        ours = Path(assignment.data[first], rest) if is_data else Path(support or "", name)
        try:
            is_far_larger = ours.stat().st_size > 2 * len(data) + 1
            return is_far_larger or _lines(ours.read_bytes()) != _lines(data)
        except OSError:  # Nothing of that name, though a folder of data still hides theirs.
            return is_data

    return sorted(name for name, data in files.items() if differs(name, data))


def _lines(data: bytes) -> bytes:
    """Git and editors change line endings unasked."""
    return data.replace(b"\r\n", b"\n").rstrip(b"\n")
