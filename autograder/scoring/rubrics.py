"""A rubric item keeps its id when it is reworded, so the marks that use it stand."""

import difflib
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from autograder.model.assignment import Outline
from autograder.model.settings import RubricItem
from autograder.store.decisions import Decisions, RubricPoints

_CLEARLY_ALIKE = 0.6


def rubric(outline: Outline, decisions: Decisions, question: str) -> dict[str, RubricItem]:
    """Return the items by id, with what staff have changed and added."""
    items = {item.id: item for item in outline.settings.for_question(question).rubric}
    for id, choice in decisions.of_kind(RubricPoints, question).items():
        text = choice.text or (items[id].text if id in items else id)
        items[id] = RubricItem(text, choice.points, id)
    removed = removed_items(decisions, question)
    return {id: item for id, item in items.items() if id not in removed}


def removed_items(decisions: Decisions, question: str) -> set[str]:
    return {id for id, item in decisions.of_kind(RubricPoints, question).items() if item.is_removed}


def with_item_ids(outline: Outline, earlier: Outline | None) -> tuple[Outline, list[str]]:
    """Give each item the id that it had before, and say which were taken to be reworded."""
    questions, notices = {}, []
    for question, settings in outline.settings.questions.items():
        old = earlier.settings.for_question(question).rubric if earlier else ()
        before = dict(_pairs(settings.rubric, old))
        taken = {item.id for item in (*old, *settings.rubric)}
        items = []
        for position, item in enumerate(settings.rubric):
            was = before.get(position)
            items.append(replace(item, id=item.id or (was.id if was else _new_id(item, taken))))
            if was and was.text != item.text and not item.id:
                notices.append(
                    f"In {question}, marks for “{was.text}” now stand for “{item.text}”."
                )
        questions[question] = replace(settings, rubric=tuple(items))
    return replace(outline, settings=replace(outline.settings, questions=questions)), notices


def _pairs(
    new: Sequence[RubricItem], old: Sequence[RubricItem]
) -> Iterator[tuple[int, RubricItem]]:
    """An item is an old one if their texts are alike, or if it has taken its place and points."""
    named = {item.id for item in new}
    candidates = [
        (difflib.SequenceMatcher(None, was.text, item.text).ratio(), position, old_position)
        for position, item in enumerate(new)
        for old_position, was in enumerate(old)
        if not item.id and was.id not in named
    ]
    matched_new, matched_old = set(), set()
    for likeness, position, old_position in sorted(candidates, key=lambda pair: -pair[0]):
        was = old[old_position]
        in_its_place = len(new) == len(old) and position == old_position
        fits = likeness >= _CLEARLY_ALIKE or (in_its_place and was.points == new[position].points)
        if fits and position not in matched_new and old_position not in matched_old:
            matched_new.add(position)
            matched_old.add(old_position)
            yield position, was


def _new_id(item: RubricItem, taken: set[str]) -> str:
    """Its first wording, so that an item which is removed and put back is the same item."""
    id = item.text
    while id in taken:
        id += "′"
    taken.add(id)
    return id
