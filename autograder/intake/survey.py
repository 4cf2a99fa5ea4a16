"""One read of every submission, for what has to be known before grading starts."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.intake.submission import Submission
from autograder.notebook import Unreadable, read_notebook

_SAMPLE_SIZE, _SAMPLE_BYTES = 40, 20 << 20


@dataclass
class Survey:
    digests: dict[str, str] = field(default_factory=dict)
    """By student. They show whose files have changed."""
    refused: set[str] = field(default_factory=set)
    """Students with no single notebook to grade."""
    sample_code: list[str] = field(default_factory=list)
    """From notebooks across the class. It shows which packages are worth loading ahead."""
    notices: list[str] = field(default_factory=list)


def survey(submissions: Sequence[Submission]) -> Survey:
    found = Survey()
    step, budget = max(1, len(submissions) // _SAMPLE_SIZE), _SAMPLE_BYTES
    for position, submission in enumerate(submissions):
        student, contents = submission.sender.student, submission.load()
        found.digests[student] = contents.digest
        found.notices += [f"{student}: passed over {file}." for file in contents.passed_over]
        if contents.refused:
            found.refused.add(student)
        elif position % step == 0 and budget > 0:
            data = contents.files[contents.notebook]
            budget -= len(data)
            with contextlib.suppress(Unreadable):
                cells = read_notebook(contents.notebook, data).code
                found.sample_code.append("\n".join(cell.source for cell in cells))
    return found
