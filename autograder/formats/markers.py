"""Otter's marks around a solution, in a cell or in a module."""

import re
from collections.abc import Iterator

SOLUTION_MARK = re.compile(r"# ?(BEGIN )?SOLUTION")
SOLUTION = re.compile(
    r"# BEGIN SOLUTION[^\n]*(?P<block>.*?)# END SOLUTION|^[^\n]*# ?SOLUTION[^\n]*", re.S | re.M
)
"""What Otter takes out of a cell: a block between markers, or one marked line."""
_BLOCK = re.compile(r"# (BEGIN|END) SOLUTION")


def unbalanced(source: str) -> Iterator[tuple[int, str]]:
    """Yield the line of each marker that has no partner, and what is wrong."""
    opened = 0
    for number, line in enumerate(source.split("\n"), 1):
        if not (marker := _BLOCK.search(line)):
            continue
        if marker[1] == "END" and not opened:
            yield number, "`# END SOLUTION` ends no solution."
        elif marker[1] == "BEGIN" and opened:
            break
        elif marker[1] == "BEGIN" and line[: marker.start()].strip():
            yield number, "`# BEGIN SOLUTION` needs a line of its own."
        opened = number if marker[1] == "BEGIN" else 0
    if opened:
        yield opened, "This solution has no `# END SOLUTION`."
