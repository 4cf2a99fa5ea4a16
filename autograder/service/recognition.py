"""Whether a notebook is for this assignment at all."""

import re

from autograder.model.assignment import Assignment
from autograder.model.flags import Flag, FlagKind
from autograder.model.notebook import Notebook


def identify(assignment: Assignment, notebook: Notebook) -> tuple[list[Flag], str]:
    """Return doubts about whether this is the right notebook, and why it plainly is not."""
    words = set(re.findall(r"\w+", "\n".join(cell.source for cell in notebook.code)))
    asked = [q for q in assignment.questions if q.names and not q.manual]
    attempted = sum(not words.isdisjoint(question.names) for question in asked)
    expected, found = assignment.notebook_name, notebook.assignment_name
    if expected and found and found != expected:
        if attempted * 2 <= len(asked):
            return [], f"is the notebook for `{found}`, not for `{expected}`"
        return [Flag(FlagKind.OTHER_NAME, found)], ""
    if asked and not attempted and not (found and found == expected):
        return [Flag(FlagKind.NO_ANSWERS)], ""
    return [], ""
