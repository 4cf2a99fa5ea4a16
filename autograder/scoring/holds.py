"""Which lost points may be the grader's doing or the assignment's, and so wait for staff."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.model.assignment import Outline
from autograder.model.causes import Cause
from autograder.store.gradebook import Entry

_FEWEST_SHARING = 3
_SHARE_OF_CLASS = 1 / 3


@dataclass
class Hold:
    """One cause, and all the submissions that it holds up."""

    causes: dict[str, Cause] = field(default_factory=dict)
    """As each submission met it."""
    questions: dict[str, set[str]] = field(default_factory=dict)
    """By submission, those that it may have cost."""
    is_widespread: bool = False

    @property
    def cause(self) -> Cause:
        [(commonest, _)] = Counter(self.causes.values()).most_common(1)
        return commonest

    def add(self, submission: str, cause: Cause, question: str) -> None:
        self.causes.setdefault(submission, cause)
        self.questions.setdefault(submission, set()).add(question)


def find_holds(outline: Outline, entries: Sequence[Entry]) -> list[Hold]:
    """Return them with the widespread first, and then the largest."""
    graded = [entry for entry in entries if entry.result.questions]
    holds: dict[str, Hold] = defaultdict(Hold)
    met_by: dict[str, dict[str, tuple[Entry, Cause]]] = defaultdict(dict)
    for entry in graded:
        for cause in entry.result.errors:
            met_by[cause.key].setdefault(entry.sender.student, (entry, cause))
        for question in entry.result.questions:
            for cause in question.refusals:
                holds[cause.key].add(entry.sender.student, cause, question.id)
    for key, meetings in met_by.items():
        if len(meetings) < max(_FEWEST_SHARING, len(graded) * _SHARE_OF_CLASS):
            continue
        for asked in outline.questions:
            losers = [
                (entry, cause)
                for entry, cause in meetings.values()
                if _loses(entry, asked.id, asked.points)
            ]
            # An error that most get past with full marks is not what the others lost to.
            if len(losers) * 2 > len(meetings):
                holds[key].is_widespread = True
                for entry, cause in losers:
                    holds[key].add(entry.sender.student, cause, asked.id)
    return sorted(holds.values(), key=lambda h: (not h.is_widespread, -len(h.causes), h.cause))


def _loses(entry: Entry, question: str, points: float) -> bool:
    result = entry.result.question(question)
    return bool(result and result.score is not None and result.falls_short_of(points))
