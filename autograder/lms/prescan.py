"""One read of every submission, for what has to be known before grading starts."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.lms.submission import Submission


@dataclass
class Prescan:
    digests: dict[str, str] = field(default_factory=dict)
    """By student. They show whose files have changed."""
    refused: set[str] = field(default_factory=set)
    """Students with no single notebook to grade."""
    notices: list[str] = field(default_factory=list)


def prescan(submissions: Sequence[Submission]) -> Prescan:
    found = Prescan()
    for submission in submissions:
        student, contents = submission.sender.student, submission.load()
        found.digests[student] = contents.digest
        found.notices += [f"{student}: passed over {file}." for file in contents.passed_over]
        if contents.refused:
            found.refused.add(student)
    return found
