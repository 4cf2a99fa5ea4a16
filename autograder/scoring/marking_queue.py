"""One written question's answers, in the order in which they are marked."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from statistics import fmean

from autograder.model.flags import FlagKind
from autograder.scoring.snapshot import Snapshot
from autograder.scoring.standing import Standing

_NEEDS_ANOTHER_LOOK = (FlagKind.ANSWER_CHANGED, FlagKind.RUBRIC_ITEM_GONE)


@dataclass(slots=True)
class Answer:
    """One that several students may have given."""

    subject: str
    rows: list[Standing] = field(default_factory=list)
    waiting: Standing | None = None
    """One of them whose score waits for a marker."""


@dataclass(frozen=True)
class MarkerStats:
    name: str
    marked: int
    mean: float


class MarkingQueue:
    def __init__(self, snapshot: Snapshot, question: str, scope: str = "") -> None:
        """`scope` is empty for all, a share such as `2/6`, or a section after `section:`."""
        self._snapshot, self._question = snapshot, question
        answers: dict[str, Answer] = {}
        for row in snapshot.standings:
            if subject := row.answer_subjects.get(question):
                answer = answers.get(subject) or answers.setdefault(subject, Answer(subject))
                answer.rows.append(row)
                answer.waiting = answer.waiting or (row if self._waits(row) else None)
        # A digest's order is random, so with names hidden it does not give them away.
        self.every = [answers[subject] for subject in sorted(answers)]
        self.answers = [a for a in self.every if self._is_in(a, scope)] if scope else self.every

    def _waits(self, row: Standing) -> bool:
        if row.is_overridden(""):
            return False
        if row.scores[self._question] is None:
            written = row.written(self._question)
            return not written or written.score is None or self._question in row.marks
        doubts = (doubt for doubt in row.doubts if doubt.kind in _NEEDS_ANOTHER_LOOK)
        return any(doubt.about == self._question for doubt in doubts)

    def _is_in(self, answer: Answer, scope: str) -> bool:
        if section := scope.partition("section:")[2]:
            return any(row.person and row.person.section == section for row in answer.rows)
        share, _, shares = scope.partition("/")
        return int(answer.subject[-8:], 16) % int(shares) + 1 == int(share)

    def find(self, attempt: int) -> tuple[Answer, Standing] | None:
        """Of a group, it is shown by a member whose score is the mark, and not an override."""
        for answer in self.every:
            if rows := [row for row in answer.rows if row.attempt.id == attempt]:
                return answer, min(rows, key=lambda row: row.is_overridden(self._question))
        return None

    def step(self, start: str, move: str, taken: Collection[str]) -> Answer | None:
        """`move` is `next`, `previous` or `unmarked`. Those that others have open are passed by."""
        free = [answer for answer in self.answers if answer.subject not in taken]
        if move == "unmarked":
            free = [answer for answer in free if answer.waiting]
            if free and taken and not start:  # Far from the others, whose `next` would meet it.
                return free[len(free) // (len(taken) + 1)]
        before = [answer for answer in free if answer.subject < start]
        after = [answer for answer in free if answer.subject > start]
        around = [*after, *before][::-1] if move == "previous" else [*after, *before]
        return next(iter(around or free), None)

    def markers(self) -> Iterator[MarkerStats]:
        scores: dict[str, dict[int, float]] = defaultdict(dict)
        for row in self._snapshot.standings:
            mark, score = row.marks.get(self._question), row.scores[self._question]
            if mark and score is not None and not row.is_overridden(self._question):
                scores[mark.author][mark.id] = score
        for name, own in sorted(scores.items()):
            yield MarkerStats(name, len(own), fmean(own.values()))
