"""The whole class at one moment, which every page and sheet is made from."""

from dataclasses import dataclass
from functools import cached_property

from autograder.lms.roster import Roster
from autograder.model.assignment import Outline
from autograder.scoring.holds import Hold, find_holds
from autograder.scoring.standings import Scorer, Standing
from autograder.store.decisions import Decisions, SetAside
from autograder.store.gradebook import Entry, Gradebook


@dataclass(frozen=True)
class Snapshot:
    outline: Outline
    entries: list[Entry]
    roster: Roster | None
    decisions: Decisions

    @classmethod
    def of(cls, book: Gradebook, *, even_stale: bool = False) -> "Snapshot":
        outline, roster = book.outline, book.fact("roster")
        assert outline
        entries = book.entries(even_stale=even_stale)
        return cls(outline, entries, roster and Roster("The roster", roster), book.decisions())

    @cached_property
    def standings(self) -> list[Standing]:
        scorer = Scorer(self.outline, self.decisions, self.holds)
        return scorer.standings(self.entries, self.roster)

    @cached_property
    def holds(self) -> list[Hold]:
        aside = self.decisions.of_kind(SetAside, "")
        counted = [e for e in self.entries if aside.get(e.sender.student) != SetAside(e.digest)]
        return find_holds(self.outline, counted)

    @cached_property
    def by_student(self) -> dict[str, Standing]:
        return {standing.student: standing for standing in self.standings}

    @cached_property
    def by_subject(self) -> dict[str, Standing]:
        """By submission. A group's members share its marks and its deadline."""
        return {standing.sender.student: standing for standing in reversed(self.standings)}
