"""Works out one student's scores, total and status, from a result and staff's decisions."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from autograder.model.assignment import Outline, Question
from autograder.model.attempt import Attempt
from autograder.model.flags import Flag, FlagKind
from autograder.model.results import Status
from autograder.model.settings import LatePolicy
from autograder.scoring.groups import failure_group
from autograder.scoring.holds import Hold
from autograder.scoring.late import days_late, penalty_percent
from autograder.scoring.rubrics import rubric
from autograder.scoring.standing import Standing
from autograder.store.decisions import (
    AcceptCause,
    Basis,
    Choice,
    Comment,
    Decisions,
    Extension,
    ExtraCredit,
    GroupComment,
    HandIn,
    Mark,
    Override,
    Reviewed,
    about_attempt,
)
from autograder.text import points


class Scorer:
    def __init__(self, outline: Outline, decisions: Decisions, holds: Sequence[Hold]) -> None:
        self._outline, self._decisions = outline, decisions
        self._rubrics = {q.id: rubric(outline, decisions, q.id) for q in outline.questions}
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
        is_decided = not self._decisions.subjects.isdisjoint(subjects)
        for question in self._outline.questions:
            standing.scores[question.id] = self._score(standing, question, is_decided)
        standing.late_percent = self._lateness(standing)
        if None not in standing.scores.values():
            earned = self._rescale(standing.points_so_far or 0)
            standing.total = earned * (1 - standing.late_percent / 100)
            standing.rescaled = earned != standing.points_so_far
        if override := self._override(standing, "", standing.possible):
            standing.total, standing.late_percent, standing.rescaled = override.score, 0, False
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
        return most * (1 - self._lateness(standing) / 100)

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
        result, comments = standing.result.question(question.id), self._comments[question.id]
        score = result.score if result else None
        if result and question.manual and not question.points:
            score = 0  # There is nothing to wait for.
        if result and comments and (shared := comments.get(failure_group(result, comments))):
            standing.comments[question.id] = [shared.comment]
        if not is_decided:
            return score
        if question.manual:
            attempts = standing.attempt_subjects
            if mark := self._about_the_work(Mark, standing, question.id, among=attempts):
                score = self._marked(standing, question, mark)
        if note := self._decisions.get(Comment, standing.own_subjects, question.id):
            standing.comments.setdefault(question.id, []).append(note.comment)
        if override := self._override(standing, question.id, question.points):
            score = override.score
        extra = self._decisions.get(ExtraCredit, standing.own_subjects, question.id)
        if extra and score is not None:
            standing.comments.setdefault(question.id, []).append(f"Extra credit: {extra.points:+g}")
            return score + extra.points
        return score

    def _marked(self, standing: Standing, question: Question, mark: Mark) -> float | None:
        items = self._rubrics[question.id]
        if gone := [id for id in mark.items if id not in items]:
            standing.doubts.append(Flag(FlagKind.RUBRIC_ITEM_GONE, question.id, gone[0]))
            return None
        result = standing.result.question(question.id)
        if result and (result.answer, result.unseen) != (mark.answer, mark.unseen):
            standing.doubts.append(Flag(FlagKind.ANSWER_CHANGED, question.id))
        ticked = [items[id] for id in mark.items]
        said = [f"{item.text} ({item.points:+g})" for item in ticked] + [mark.comment]
        standing.comments[question.id] = list(filter(None, said))
        earned = sum(item.points for item in ticked) + mark.adjustment
        return min(max(earned, 0), question.points)

    def _override(self, standing: Standing, question: str, possible: float) -> Override | None:
        override = self._decisions.get(Override, standing.own_subjects, question)
        if override is None:
            return None
        standing.comments.setdefault(question, []).append(f"Set by staff: {override.reason}")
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

    def _lateness(self, standing: Standing) -> float:
        if (policy := self._outline.settings.late) is None:
            return 0
        # The time of a later attempt says nothing about an earlier one.
        so_far = (attempt.id for attempt in standing.attempts if attempt.id < standing.attempt.id)
        is_exact = standing.sender.people and standing.sender.time  # The server received it.
        among = () if is_exact else map(about_attempt, so_far)
        entered = self._about_the_work(HandIn, standing, among=among)
        extension = self._decisions.get(Extension, standing.group_subjects)
        if entered and entered.digest != standing.digest:
            standing.doubts.append(Flag(FlagKind.TIME_OUTDATED))
        until = extension.until if extension else None
        if time := entered.time if entered else standing.sender.time:
            if policy.review and days_late(policy, time, until):
                standing.doubts.append(Flag(FlagKind.LATE_WITHOUT_RULE))
            return penalty_percent(policy, time, until)
        if standing.sender.late:
            standing.doubts.append(Flag(FlagKind.LATE_WITHOUT_TIME))
        elif standing.sender.people and _may_be_late(policy, standing.attempt, until):
            standing.doubts.append(Flag(FlagKind.TIME_UNKNOWN))
        return 0

    def _rescale(self, earned: float) -> float:
        outline, threshold = self._outline, self._outline.scale.score_threshold
        share = earned / outline.points if outline.points else 0
        if threshold is not None:
            return outline.possible if share >= threshold else 0
        return earned if outline.possible == outline.points else share * outline.possible


def _may_be_late(policy: LatePolicy, attempt: Attempt, extension: datetime | None) -> bool:
    return bool(days_late(policy, datetime.fromisoformat(attempt.stored_at), extension))


def _spelt(basis: Basis) -> str:
    return f"{points(basis.automatic) or 'no score'} of {points(basis.possible)}"
