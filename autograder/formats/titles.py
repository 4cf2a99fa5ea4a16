"""Finds what a notebook itself calls each question."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from autograder.model.assignment import Question
from autograder.text import clip

_HEADING = re.compile(
    r"^#{2,6} +(.+?)[ #]*$|^\*\*((?:Question|Q|Part|Problem|Exercise|Task)? ?\d[^*\n]*)\*\*",
    re.M | re.I,
)
_FENCED = re.compile(r"^```.*?^```", re.M | re.S)


def last_heading(texts: Sequence[str]) -> str:
    """A first-level heading is the assignment's own."""
    found = _HEADING.findall(_FENCED.sub("", "\n".join(texts)))
    return clip(re.sub(r"[*`$]|<.*?>", "", "".join(found[-1])).strip(" .:"), 80) if found else ""


def told_apart(questions: Sequence[Question]) -> tuple[Question, ...]:
    """Several may stand under one heading."""
    uses = Counter(question.title for question in questions)
    return tuple(
        replace(q, title=f"{q.title} ({q.id})") if q.title and uses[q.title] > 1 else q
        for q in questions
    )
