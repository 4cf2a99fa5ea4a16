"""Works out one student's scores, total and status, from a result and staff's decisions."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from autograder.model.assignment import Outline, Question
from autograder.model.attempt import Attempt
from autograder.model.flags import Flag, FlagKind
from autograder.model.results import Status
from autograder.scoring.groups import failure_group
from autograder.scoring.holds import Hold
from autograder.scoring.late import Allowances, Lateness
from autograder.scoring.marks import Marks
from autograder.scoring.standing import Line, Said, Standing
from autograder.store.decisions import (
    AcceptCause,
    Basis,
    CellComment,
    Choice,
    Comment,
    Decisions,
    Extension,
    ExtraCredit,
    GroupComment,
    HandIn,
    Override,
    Reviewed,
    about_attempt,
)
from autograder.text import points


class Scorer:
    def __init__(
        self, outline: Outline, decisions: Decisions, holds: Sequence[Hold], allowances: Allowances
    ) -> None:
        self._outline, self._decisions, self._allowances = outline, decisions, allowances
        self._marks = {q.id: Marks(outline, decisions, q) for q in outline.questions if q.manual}
        self._comments = {q.id: decisions.of_kind(GroupComment, q.id) for q in outline.questions}
        self._holds: dict[int, list[Hold]] = defaultdict(list)
        for hold in holds:
            if not decisions.get(AcceptCause, [hold.cause.key]):
                for attempt in hold.causes:
                    self._holds[attempt].append(hold)

    def score(self, standing: Standing) -> Standing:
        """Fill in a standing that so far says only who and which attempt it is."""
        standing.doubts += standing.result.flags
        subjects = (*standing.own_subjects, *standing.attempt_subjects)
        is_decided = any(subject in self._decisions.by_subject for subject in subjects)
        for question in self._outline.questions:
            standing.scores[question.id] = self._score(standing, question, is_decided)
        if is_decided:
            on_cells = self._decisions.current(CellComment, about_attempt(standing.attempt.id))
            standing.cell_comments = [d.value for d in on_cells if isinstance(d.value, CellComment)]
        _, standing.slip_days, standing.late_percent = self._lateness(standing)
        if None not in standing.scores.values():
            earned = self._rescale(standing.points_so_far or 0)
            standing.total = earned * (1 - standing.late_percent / 100)
            standing.rescaled = earned != standing.points_so_far
        if override := self._override(standing, "", standing.possible, standing.points_so_far):
            standing.total, standing.late_percent, standing.rescaled = override.score, 0, False
            standing.slip_days = 0
        else:
            standing.doubts += self._held(standing)
        reviewed = self._decisions.get(Reviewed, standing.own_subjects)
        accepted = reviewed.flags if reviewed and reviewed.digest == standing.digest else ()
        standing.doubts = [
            d for d in standing.doubts if not (d.can_be_accepted and d.key in accepted)
        ]
        if standing.total is None:
            graded = standing.result.status is Status.GRADED
            standing.status = Status.NEEDS_MARKING if graded else standing.result.status
        elif standing.doubts:
            standing.status = Status.NEEDS_REVIEW
        return standing

    def is_held(self, attempt: Attempt) -> bool:
        return attempt.id in self._holds

    def promise(self, standing: Standing) -> float:
        """Rank an attempt by the most that it may prove to be worth, after any late penalty."""
        if standing.result.status in (Status.PENDING, Status.GRADER_FAULT):
            return math.inf
        if not standing.result.questions:
            return -1
        id = standing.attempt.id
        held = {question for hold in self._holds.get(id, ()) for question in hold.questions[id]}
        most = sum(
            # A written answer is marked only once its attempt counts, so all are taken as equal.
            asked.points if asked.manual or asked.id in held else result.score or 0
            for asked in self._outline.questions
            if (result := standing.result.question(asked.id))
        )
        return most * (1 - self._lateness(standing).percent / 100)

    def _about_the_work[C: Choice](
        self, kind: type[C], standing: Standing, question: str = "", *, among: Iterable[str]
    ) -> C | None:
        """A decision on this attempt comes first. One on another is carried over, and checked."""
        own = about_attempt(standing.attempt.id)
        has_own = self._decisions.latest(kind.__name__, [own], question)
        return self._decisions.get(kind, [own] if has_own else among, question)

    def _held(self, standing: Standing) -> Iterator[Flag]:
        id = standing.attempt.id
        for hold in self._holds.get(id, ()):
            open_questions = [
                question
                for question in sorted(hold.questions[id])
                if not self._decisions.get(Override, standing.own_subjects, question)
            ]
            if open_questions:
                said = f"The loss in {', '.join(open_questions)} may be due to: {hold.causes[id]}."
                yield Flag(FlagKind.HELD, hold.cause.key, said)

    def _score(self, standing: Standing, question: Question, is_decided: bool) -> float | None:
        id = question.id
        result, comments = standing.result.question(id), self._comments[id]
        score = result.score if result else None

        def say(kind: Said, text: str = "", points: float | None = None) -> None:
            standing.comments.setdefault(id, []).append(Line(kind, text, points))

        if question.manual:
            marked = self._marks[id].score(standing)
            has_nothing_to_wait_for = result and not question.points
            score = marked if marked is not None else 0 if has_nothing_to_wait_for else score
        if result and comments and (shared := comments.get(failure_group(result, comments))):
            say(Said.COMMENT, shared.comment)
        if not is_decided:
            return score
        if note := self._decisions.get(Comment, standing.own_subjects, id):
            say(Said.COMMENT, note.comment)
        if override := self._override(standing, id, question.points, score):
            score = override.score
        extra = self._decisions.get(ExtraCredit, standing.own_subjects, id)
        if extra and score is not None:
            say(Said.EXTRA, points=extra.points)
            return score + extra.points
        return score

    def _override(
        self, standing: Standing, question: str, possible: float, otherwise: float | None
    ) -> Override | None:
        override = self._decisions.get(Override, standing.own_subjects, question)
        if override is None:
            return None
        line = Line(Said.OVERRIDDEN, override.reason, override.score - (otherwise or 0))
        standing.comments.setdefault(question, []).append(line)
        now = standing.basis(question, possible)
        if standing.result.status is Status.PENDING:
            now = Basis(override.basis.automatic, possible)
        if override.score > possible:
            standing.doubts.append(Flag(FlagKind.OVER_MAXIMUM, question))
            return override
        if override.digest != standing.digest:
            standing.doubts.append(Flag(FlagKind.OVERRIDE_OUTDATED, question))
        if _spelt(now) != _spelt(override.basis):
            said = (
                f"{question or 'The total'} was {_spelt(override.basis)} when it was overridden, "
                f"and would now be {_spelt(now)}."
            )
            about = f"{question}:{now.automatic}/{now.possible}"
            standing.doubts.append(Flag(FlagKind.SCORE_CHANGED, about, said))
        return override

    def _lateness(self, standing: Standing) -> Lateness:
        if (policy := self._outline.settings.late) is None:
            return Lateness()
        # The time of a later attempt says nothing about an earlier one.
        so_far = (attempt.id for attempt in standing.attempts if attempt.id < standing.attempt.id)
        is_exact = standing.sender.people and standing.sender.time  # The server received it.
        among = () if is_exact else map(about_attempt, so_far)
        entered = self._about_the_work(HandIn, standing, among=among)
        extension = self._decisions.get(Extension, standing.group_subjects)
        if entered and entered.digest != standing.digest:
            standing.doubts.append(Flag(FlagKind.TIME_OUTDATED))

        def at(time: datetime) -> Lateness:
            until = extension.until if extension else None
            return self._allowances.lateness(policy, standing.people, time, until)

        if time := entered.time if entered else standing.sender.time:
            lateness = at(time)
            if policy.review and lateness.days > lateness.slip_days:
                standing.doubts.append(Flag(FlagKind.LATE_WITHOUT_RULE))
            return lateness
        if standing.sender.late:
            standing.doubts.append(Flag(FlagKind.LATE_WITHOUT_TIME))
        elif standing.sender.people and at(datetime.fromisoformat(standing.attempt.stored_at)).days:
            standing.doubts.append(Flag(FlagKind.TIME_UNKNOWN))
        return Lateness()

    def _rescale(self, earned: float) -> float:
        outline, threshold = self._outline, self._outline.scale.score_threshold
        share = earned / outline.points if outline.points else 0
        if threshold is not None:
            return outline.possible if share >= threshold else 0
        return earned if outline.possible == outline.points else share * outline.possible


def _spelt(basis: Basis) -> str:
    return f"{points(basis.automatic) or 'no score'} of {points(basis.possible)}"
