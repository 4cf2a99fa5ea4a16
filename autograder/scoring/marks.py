"""Finds the mark for a written answer, and adds it up."""

from collections.abc import Iterator

from autograder.model.assignment import Outline, Question
from autograder.model.flags import Flag, FlagKind
from autograder.scoring.rubrics import removed_items, rubric
from autograder.scoring.standing import Line, Said, Standing
from autograder.store.decisions import Decision, Decisions, Mark, about_answer


class Marks:
    """Those of one question."""

    def __init__(self, outline: Outline, decisions: Decisions, question: Question) -> None:
        self._decisions, self._question = decisions, question
        self._items = rubric(outline, decisions, question.id)
        self._removed = removed_items(decisions, question.id)

    def score(self, standing: Standing) -> float | None:
        """Note its mark on a standing, with the lines and doubts that follow from it."""
        id, written = self._question.id, standing.written(self._question.id)
        if written:
            standing.answer_subjects[id] = about_answer(written)
        decision = self._decision(standing)
        if not (decision and isinstance(mark := decision.value, Mark)):
            return None
        standing.marks[id] = decision
        ticked = [item for item in mark.items if item not in self._removed]
        if gone := [item for item in ticked if item not in self._items]:
            standing.doubts.append(Flag(FlagKind.RUBRIC_ITEM_GONE, id, gone[0]))
            return None
        # With all of its items removed, it says nothing, and is not a zero.
        if not mark.is_scored or (mark.items and not ticked and not mark.adjustment):
            return None
        if written and (written.answer, written.unseen) != (mark.answer, mark.unseen):
            standing.doubts.append(Flag(FlagKind.ANSWER_CHANGED, id))
        earned = sum(self._items[item].points for item in ticked) + mark.adjustment
        score = min(max(earned, 0), self._question.points)
        standing.comments[id] = list(self._lines(mark, score - earned))
        return score

    def _decision(self, standing: Standing) -> Decision | None:
        """Its own mark comes first, then one on the same answer, then an earlier attempt's."""
        id, latest = self._question.id, self._decisions.latest
        attempts = standing.attempt_subjects
        own = latest("Mark", attempts[:1], id)
        if own and isinstance(own.value, Mark) and not own.value.is_shared:
            return own
        shared = latest("Mark", [standing.answer_subjects.get(id, "")], id)
        return shared or own or latest("Mark", attempts, id)

    def _lines(self, mark: Mark, bounding: float) -> Iterator[Line]:
        for item in self._items.values():
            if item.id in mark.items:
                yield Line(Said.EARNED, item.text, item.points)
            elif item.points > 0:
                yield Line(Said.MISSED, item.text, item.points)
        if mark.adjustment:
            yield Line(Said.OTHER, points=mark.adjustment)
        if abs(bounding) > 1e-9:
            yield Line(Said.BOUNDED, points=bounding)
        if mark.comment:
            yield Line(Said.COMMENT, mark.comment)
