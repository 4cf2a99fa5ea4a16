"""Which lost points may be the grader's doing or the assignment's, and so wait for staff."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.model.assignment import Outline
from autograder.model.attempt import Attempt
from autograder.model.causes import Cause, Kind

_FEWEST_SHARING = 3
_SHARE_OF_CLASS = 1 / 3


@dataclass
class Hold:
    """One cause, and all the attempts that it holds up."""

    causes: dict[int, Cause] = field(default_factory=dict)
    """As each attempt met it."""
    questions: dict[int, set[str]] = field(default_factory=dict)
    """By attempt, those that it may have cost."""
    is_widespread: bool = False

    @property
    def cause(self) -> Cause:
        [(commonest, _)] = Counter(self.causes.values()).most_common(1)
        return commonest

    def add(self, attempt: int, cause: Cause, question: str) -> None:
        self.causes.setdefault(attempt, cause)
        self.questions.setdefault(attempt, set()).add(question)


def find_holds(outline: Outline, attempts: Sequence[Attempt]) -> list[Hold]:
    """Return them with the widespread first, and then the largest."""
    graded = [attempt for attempt in attempts if attempt.result.questions]
    holds: dict[str, Hold] = defaultdict(Hold)
    met_by: dict[str, dict[str, tuple[Attempt, Cause]]] = defaultdict(dict)
    for attempt in graded:
        for cause in attempt.result.errors:
            met_by[cause.key].setdefault(attempt.sender.student, (attempt, cause))
        for question in attempt.result.questions:
            for cause in question.refusals:
                holds[cause.key].add(attempt.id, cause, question.id)
    senders = len({attempt.sender.student for attempt in graded})
    enough = max(_FEWEST_SHARING, senders * _SHARE_OF_CLASS)
    for key, meetings in met_by.items():
        if len(meetings) < enough:
            continue
        if key.startswith(f"{Kind.PACKAGE}:"):  # What needs an import is known for certain.
            if key in holds:
                holds[key].is_widespread = len(holds[key].causes) >= enough
            continue
        for asked in outline.questions:
            losers = [
                (attempt, cause)
                for attempt, cause in meetings.values()
                if _loses(attempt, asked.id, asked.points)
            ]
            # An error that most get past with full marks is not what the others lost to.
            if len(losers) * 2 > len(meetings):
                holds[key].is_widespread = True
                for attempt, cause in losers:
                    holds[key].add(attempt.id, cause, asked.id)
    return sorted(holds.values(), key=lambda h: (not h.is_widespread, -len(h.causes), h.cause))


def _loses(attempt: Attempt, question: str, points: float) -> bool:
    result = attempt.result.question(question)
    return bool(result and result.score is not None and result.falls_short_of(points))
