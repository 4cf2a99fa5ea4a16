"""Puts the instructor's cells back into a student's notebook.

A cell is known by its id or, if that is lost, by its text. The student's order is kept.
"""

import difflib
from collections import defaultdict
from dataclasses import dataclass, replace

from autograder.formats.nbgrader.source import (
    ANSWER_ROLES,
    Role,
    SourceCell,
    SourceNotebook,
    metadata_of,
)
from autograder.model.notebook import MAX_CELLS, Cell, Notebook

_ALIKE = 0.85
_LONGEST_COMPARED = 500
_RESTORED = (Role.LOCKED, Role.TEST, Role.TASK)


@dataclass(frozen=True)
class Placed:
    cell: Cell
    """As it is to be run. One that the student's notebook lacks is numbered past any real cell."""
    original: SourceCell | None = None
    """None for a cell of the student's own."""


def squeezed(text: str) -> str:
    return "".join(text.split())


def restore(source: SourceNotebook, notebook: Notebook) -> list[Placed]:
    return _Restoration(source, notebook.cells).placed()


class _Restoration:
    def __init__(self, source: SourceNotebook, cells: list[Cell]) -> None:
        self._originals, self._cells = source.cells, list(cells)
        self._released = [squeezed(source.released(cell)) for cell in source.cells]
        self._texts = [squeezed(cell.source) for cell in cells]
        self._places: dict[int, int] = {}
        """For each of the instructor's cells that has been found, its position in the notebook."""
        self._dropped: set[int] = set()
        self._find_by_id()
        self._find_by_text()

    def _find_by_id(self) -> None:
        copies = defaultdict(list)
        for position, cell in enumerate(self._cells):
            copies[str(metadata_of(cell).get("grade_id"))].append(position)
        last_answer = -1
        for index, original in enumerate(self._originals):
            if not (original.id and (found := copies.get(original.id))):
                continue
            if original.role in ANSWER_ROLES:
                last_answer = self._settle_answer(index, found)
            else:
                intact = [p for p in found if self._texts[p] == self._released[index]] or found
                # One counts, or each copy would be another guess.
                self._places[index] = next((p for p in intact if p > last_answer), intact[-1])

    def _settle_answer(self, index: int, copies: list[int]) -> int:
        """Every copy that was worked on is run. Return the position of the first."""
        worked = [p for p in copies if self._texts[p] != self._released[index]] or copies[:1]
        first = self._places[index] = copies[0]
        for position in copies:
            self._cells[position] = replace(self._cells[position], kind=self._originals[index].kind)
        self._dropped.update(set(copies[1:]) - set(worked))
        if first not in worked:  # The work is in a copy, which may even be below its test.
            self._cells[first] = self._cells[worked[-1]]
            self._dropped.update(worked)
        return first

    def _find_by_text(self) -> None:
        taken = {*self._places.values(), *self._dropped}
        ours = [index for index in range(len(self._originals)) if index not in self._places]
        theirs = [position for position in range(len(self._cells)) if position not in taken]
        # Untouched answers all look alike, so they would be matched to the wrong question.
        ours = [
            i for i in ours if self._released[i] and self._originals[i].role not in ANSWER_ROLES
        ]
        keys = [self._released[i] for i in ours], [self._texts[p] for p in theirs]
        for a, b, size in difflib.SequenceMatcher(None, *keys, False).get_matching_blocks():
            self._places.update(zip(ours[a : a + size], theirs[b : b + size], strict=True))
        free = sorted(set(theirs) - set(self._places.values()))
        for index in (i for i in ours if i not in self._places):
            if self._originals[index].role is Role.TEST and (alike := self._alike(index, free)):
                self._places[index] = alike[0]
                free.remove(alike[0])
        tests = (i for i, original in enumerate(self._originals) if original.role is Role.TEST)
        known = {self._released[index] for index in tests}
        stubs = (i for i, original in enumerate(self._originals) if original.role in ANSWER_ROLES)
        # Running a test twice could use up what it tests, and a stray stub would undo an answer.
        known |= {self._released[index] for index in stubs}
        self._dropped.update(position for position in free if self._texts[position] in known)

    def _alike(self, index: int, free: list[int]) -> list[int]:
        matcher = difflib.SequenceMatcher(
            b=self._released[index][:_LONGEST_COMPARED], autojunk=False
        )

        def is_alike(position: int) -> bool:
            matcher.set_seq1(self._texts[position][:_LONGEST_COMPARED])
            return matcher.quick_ratio() > _ALIKE and matcher.ratio() > _ALIKE

        return [p for p in free if self._texts[p] == self._released[index] or is_alike(p)]

    def placed(self) -> list[Placed]:
        originals = {position: index for index, position in self._places.items()}
        order: list[tuple[float, int, Placed]] = []
        for position, cell in enumerate(self._cells):
            if position in originals:
                order.append((position, 0, self._as_restored(originals[position], cell)))
            elif position not in self._dropped:
                order.append((position, 0, Placed(cell)))
        for index, original in enumerate(self._originals):
            if index not in self._places and original.role is not Role.PLAIN:
                absent = Cell(MAX_CELLS + 1 + index, original.kind, "")
                order.append((self._place_for(index), index, self._as_restored(index, absent)))
        return [placed for *_, placed in sorted(order, key=lambda entry: entry[:2])]

    def _as_restored(self, index: int, cell: Cell) -> Placed:
        original = self._originals[index]
        if original.role in _RESTORED:
            cell = Cell(cell.number, original.kind, original.source)
        return Placed(cell, original)

    def _place_for(self, index: int) -> float:
        """A missing test goes after all the work that it may be for, and the rest before it."""
        before = max((i for i in self._places if i < index), default=-1)
        start = self._places.get(before, -1)
        later = (self._places[i] for i in sorted(self._places) if i > index)
        end = next((position for position in later if position > start), len(self._cells))
        role, passed = self._originals[index].role, self._originals[max(before, 0) : index]
        follows_work = any(cell.role in ANSWER_ROLES for cell in passed)
        is_late = role is Role.TEST or (role is Role.LOCKED and follows_work)
        return end - 0.25 if is_late else start + 0.25
