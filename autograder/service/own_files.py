"""Sorts out the files that came with a notebook, against those that the assignment supplies."""

import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from autograder.model.assignment import Assignment

_COPY_NUMBER = re.compile(r" ?\(\d+\)(?=\.py$)")
"""What a browser adds to the name of a second download."""


def with_modules(modules: Iterable[str], files: dict[str, bytes]) -> dict[str, bytes]:
    """Put each answer module where the notebook expects it, as an LMS keeps no folders."""
    found = {}
    for module in set(modules) - files.keys():
        wanted = PurePosixPath(module).name.lower()
        names = {name: PurePosixPath(name).name.lower() for name in files}
        namesakes = [name for name, base in names.items() if _COPY_NUMBER.sub("", base) == wanted]
        if len(namesakes) == 1:
            found[module] = files[namesakes[0]]
    return files | found


def sorted_out(
    assignment: Assignment, support: str | None, files: dict[str, bytes]
) -> tuple[dict[str, bytes], list[str]]:
    """Return the files to use, and name any that give way to different ones of the assignment's."""
    kept, replaced = {}, []
    for name, data in files.items():
        first, within, rest = name.partition("/")
        if first in assignment.data:
            ours = Path(assignment.data[first], rest)
        elif (
            support
            and not (within and assignment.own_folders_win)
            and os.path.isfile(Path(support, name))
        ):
            ours = Path(support, name)
        else:
            kept[name] = data
            continue
        replaced += [name] if _differs(ours, data) else []
    return kept, sorted(replaced)


def _differs(ours: Path, data: bytes) -> bool:
    if not os.path.isfile(ours) or ours.stat().st_size > 2 * len(data) + 1:
        return True
    return _lines(ours.read_bytes()) != _lines(data)


def _lines(data: bytes) -> bytes:
    """Git and editors change line endings unasked."""
    return data.replace(b"\r\n", b"\n").rstrip(b"\n")
