"""Finds where in a course's own files an exception came from."""

import functools
import traceback
from pathlib import Path


def last_line_in(folder: Path, error: BaseException) -> traceback.FrameSummary | None:
    """Find the innermost frame of a traceback that is in the course's own files."""
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if is_course_file(frame.f_code.co_filename, folder):
            return traceback.FrameSummary(frame.f_code.co_filename, line, frame.f_code.co_name)
    return None


@functools.cache
def is_course_file(name: str, folder: Path) -> bool:
    path = Path(name)
    if not path.is_relative_to(folder) or path.is_relative_to(Path(__file__).parents[1]):
        return False
    return "site-packages" not in path.relative_to(folder).parts
