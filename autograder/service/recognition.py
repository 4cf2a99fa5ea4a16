"""Whether a notebook is for this assignment at all."""

import re
from collections.abc import Iterable, Sequence

from autograder.model.assignment import Question
from autograder.model.flags import Flag, FlagKind
from autograder.model.notebook import Notebook


def words_in(code: Iterable[str]) -> set[str]:
    return set(re.findall(r"\w+", "\n".join(code)))


def identify(
    notebook: Notebook, questions: Sequence[Question], expected: str
) -> tuple[list[Flag], str]:
    """Return doubts about whether this is the right notebook, and why it plainly is not.

    `expected` is the name that the handout records, if any.
    """
    words, found = words_in(cell.source for cell in notebook.code), notebook.assignment_name
    asked = [q for q in questions if q.names and not q.manual]
    attempted = sum(not words.isdisjoint(question.names) for question in asked)
    if expected and found and found != expected:
        if attempted * 2 <= len(asked):
            return [], f"is the notebook for `{found}`, not for `{expected}`"
        return [Flag(FlagKind.OTHER_NAME, found)], ""
    if asked and not attempted and not (found and found == expected):
        return [Flag(FlagKind.NO_ANSWERS)], ""
    return [], ""
