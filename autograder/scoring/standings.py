"""Turns a class's attempts into a row for each student, with the attempt that counts."""

import copy
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from autograder.lms.roster import Roster
from autograder.model.assignment import Outline
from autograder.model.attempt import Attempt, Sender
from autograder.model.flags import Flag, FlagKind
from autograder.model.person import Person
from autograder.model.results import Result, Status
from autograder.scoring.holds import Hold, find_holds
from autograder.scoring.late import NO_ALLOWANCES, Allowances, handed_in_at
from autograder.scoring.owners import Holding, assign_owners
from autograder.scoring.scorer import Scorer
from autograder.scoring.standing import Standing
from autograder.store.decisions import (
    BelongsTo,
    Decisions,
    Pick,
    SetAside,
    about_attempt,
    about_person,
)

_PERSONAL = {"Mark", "Override", "ExtraCredit", "Comment", "CellComment", "Extension", "Reviewed"}
_PERSONAL |= {"RegradeRequest", "RegradeReply"}
"""The kinds of decision that change only the rows of their own subject."""
_NOTHING = Result(Status.MISSING, "Nothing was handed in.")


class Standings:
    def __init__(
        self,
        outline: Outline,
        attempts: Sequence[Attempt],
        decisions: Decisions,
        roster: Roster | None = None,
        numbers: Mapping[Person, int] = {},
        allowances: Allowances = NO_ALLOWANCES,
    ) -> None:
        """`numbers` has each person's number in the gradebook."""
        self._outline, self._decisions, self._numbers = outline, decisions, numbers
        self._attempts, self._roster, self._allowances = attempts, roster, allowances
        self._made: dict[str, _Made] = {}
        """By each holding's label, the rows that are known to be current."""
        roster = roster and roster.under(outline.settings)
        people = dict(zip(numbers.values(), numbers, strict=True))
        aside = decisions.of_kind(SetAside)
        self.set_aside = [a for a in attempts if aside.get(_subject(a)) == SetAside(a.digest)]
        uncounted = {attempt.id for attempt in self.set_aside}
        counted = [attempt for attempt in attempts if attempt.id not in uncounted]
        assigned = self._assigned(attempts, people)
        self.holdings, self._missing = assign_owners(roster, counted, assigned, people)
        self._aside_by_sender: dict[str, list[str]] = {}
        for attempt in (attempt for attempt in self.set_aside if attempt.id not in assigned):
            self._aside_by_sender.setdefault(attempt.sender.student, []).append(_subject(attempt))
        self._has_strays = any(holding.doubt for holding in self.holdings)

    def after(self, attempts: Sequence[Attempt], decisions: Decisions) -> Standings:
        """Return the class with more attempts, results and decisions, keeping what still holds."""
        later = decisions.history[len(self._decisions.history) :]
        is_personal = all(decision.kind in _PERSONAL for decision in later)
        if is_personal and attempts is self._attempts:
            following = copy.copy(self)
            following._decisions = decisions
        else:
            frame = self._roster, self._numbers, self._allowances
            following = Standings(self._outline, attempts, decisions, *frame)
        if is_personal and following._has_strays == self._has_strays:
            touched, made = {decision.subject for decision in later}, self._made.items()
            following._made = {name: own for name, own in made if touched.isdisjoint(own.subjects)}
        return following

    def _assigned(
        self, attempts: Sequence[Attempt], people: Mapping[int, Person]
    ) -> dict[int, Person | None]:
        """An LMS's id is one person's for good. A file name such as Untitled is anyone's."""
        by_account: dict[tuple[str, str], list[str]] = {}
        for attempt in (attempt for attempt in attempts if attempt.sender.lms):
            account = attempt.sender.lms, attempt.sender.student
            by_account.setdefault(account, []).append(_subject(attempt))
        assigned = {}
        for attempt in attempts:
            account = attempt.sender.lms, attempt.sender.student
            subjects = by_account.get(account, [_subject(attempt)])
            if choice := self._decisions.get(BelongsTo, subjects):
                assigned[attempt.id] = people.get(choice.person)
        return assigned

    @cached_property
    def contenders(self) -> list[Attempt]:
        """The attempts that need a result: each that counts, or that might prove the best."""
        every = (attempt for holding in self.holdings for attempt in self._contenders(holding))
        return list({attempt.id: attempt for attempt in every}.values())

    @cached_property
    def holds(self) -> list[Hold]:
        return find_holds(self._outline, self.contenders)

    def rows(self, among: Container[Person] | None = None) -> list[Standing]:
        """With `among`, nobody else who has handed in nothing gets a row."""
        scorer = Scorer(self._outline, self._decisions, self.holds, self._allowances)
        names = _Names()
        labels = {holding: names.claim(holding.sent_as, " ({})") for holding in self.holdings}
        # One that is set aside has a row only if nothing else was sent under its name.
        aside = {a.sender.student: a for a in self.set_aside if a.sender.student not in names.taken}
        names.taken.update(aside)
        rows = [self._set_aside_row(attempt) for attempt in aside.values()]
        made = {}
        for holding, label in labels.items():
            own = self._made.get(label)
            if not (own and own.is_for(holding, scorer) and names.claim_again(own.rows)):
                scored = list(map(scorer.score, self._rows_of(holding, label, names, scorer)))
                own = _Made.of(holding, scored, scorer)
            made[label] = own
            rows += own.rows
        self._made = made
        for person in (p for p in self._missing if among is None or p in among):
            label, subjects = names.claim(person.id), self._subjects_of([person])
            nothing = Attempt(0, Sender(label), "", "", "", True, _NOTHING)
            row = Standing(
                label, nothing, self._outline.possible, [], person, False, subjects, subjects
            )
            row.people = (self._numbers[person],)
            rows.append(scorer.score(row))
        return sorted(rows, key=lambda standing: standing.student)

    def _set_aside_row(self, attempt: Attempt) -> Standing:
        """It counts for nothing, whatever was decided before."""
        return Standing(
            attempt.sender.student,
            replace(attempt, result=Result(Status.SET_ASIDE)),
            self._outline.possible,
            own_subjects=[_subject(attempt)],
            group_subjects=[_subject(attempt)],
            status=Status.SET_ASIDE,
            scores=dict.fromkeys(question.id for question in self._outline.questions),
        )

    def _rows_of(
        self, holding: Holding, label: str, names: _Names, scorer: Scorer
    ) -> Iterator[Standing]:
        of_attempts = [_subject(attempt) for attempt in reversed(holding.attempts)]
        shared = [*self._subjects_of(holding.owners), *of_attempts]
        latest = holding.attempts[-1]
        shared += map(about_person, latest.sender.people)
        # An extension outlasts the attempt that it was granted on.
        shared += self._aside_by_sender.get(holding.sent_as, []) if holding.is_by_name else []

        numbers = (*map(self._numbers.__getitem__, holding.owners), *latest.sender.people)

        def row(attempt: Attempt, person: Person | None = None) -> Standing:
            own = self._subjects_of([person] if person else [])
            return Standing(
                label,
                attempt,
                self._outline.possible,
                holding.attempts,
                own_subjects=own,
                group_subjects=list(dict.fromkeys([*own, *shared])),
                people=(self._numbers[person], *numbers) if person else numbers,
            )

        first, *rivals = self._contenders(holding)
        counting = max([first, *rivals], key=lambda a: scorer.promise(row(a))) if rivals else first
        doubts = list(self._doubts(holding))
        owners: Sequence[Person | None] = holding.owners or [None]
        for position, person in enumerate(owners):
            standing = row(counting, person)
            own = standing.own_subjects
            standing.person, standing.doubts = person, list(doubts)
            if person and _is_a_new_partners(counting, holding.attempts, self._numbers[person]):
                standing.doubts.append(Flag(FlagKind.NEW_PARTNER))
            if person and (position > 0 or holding.under_group_name):
                standing.student, standing.is_shared = names.claim(person.id), True
                if self._has_strays and not (holding.under_group_name or holding.has_signed_in):
                    standing.doubts.append(Flag(FlagKind.MAY_HAVE_OWN_WORK))
            elif holding.is_assigned:  # Staff may yet correct the owner.
                standing.own_subjects = of_attempts + own
            else:
                standing.own_subjects = own + of_attempts
            yield standing

    def _subjects_of(self, people: Sequence[Person]) -> list[str]:
        return [about_person(self._numbers[person]) for person in people]

    def _pick(self, holding: Holding) -> Pick | None:
        if len(holding.attempts) == 1:
            return None
        pick = self._decisions.get(Pick, map(_subject, holding.attempts))
        return pick if pick and any(a.id == pick.attempt for a in holding.attempts) else None

    def _contenders(self, holding: Holding) -> list[Attempt]:
        """Return them with the latest first."""
        if pick := self._pick(holding):
            return [attempt for attempt in holding.attempts if attempt.id == pick.attempt]
        latest_first = holding.attempts[::-1]
        if len(latest_first) > 1 and self._can_be_ordered(latest_first):
            latest_first.sort(key=lambda attempt: self._time_of(attempt) or 0, reverse=True)
        takes_best = self._outline.settings.attempt_that_counts == "best"
        return latest_first if takes_best else latest_first[:1]

    def _time_of(self, attempt: Attempt) -> datetime | None:
        return handed_in_at(attempt, self._decisions, self._outline.settings.late)

    def _can_be_ordered(self, attempts: Sequence[Attempt]) -> bool:
        """A time with a zone cannot be compared with one that has none."""
        times = list(map(self._time_of, attempts))
        return None not in times and len({time and time.tzinfo is None for time in times}) == 1

    def _doubts(self, holding: Holding) -> Iterator[Flag]:
        if holding.doubt:
            yield Flag(FlagKind.OWNER_UNKNOWN, detail=holding.doubt)
        newest = holding.attempts[-1].id
        if pick := self._pick(holding):
            if newest > pick.newest:
                yield Flag(FlagKind.PICK_OUTDATED, str(newest))
        elif self._outline.settings.attempt_that_counts == "latest":
            names = {attempt.sender.student for attempt in holding.attempts}
            *earlier, last = (attempt.sender.upload for attempt in holding.attempts)
            may_be_older = len(names) > 1 or 0 < last < max(earlier, default=0)
            if may_be_older and not self._can_be_ordered(holding.attempts):
                yield Flag(FlagKind.ORDER_UNKNOWN)


@dataclass(frozen=True, slots=True)
class _Made:
    """A holding's rows, and what they depend on."""

    holding: Holding
    rows: list[Standing]
    subjects: list[str]
    was_held: bool

    @classmethod
    def of(cls, holding: Holding, rows: list[Standing], scorer: Scorer) -> _Made:
        subjects = [*rows[0].group_subjects, *rows[0].answer_subjects.values()]
        return cls(holding, rows, subjects, any(map(scorer.is_held, holding.attempts)))

    def is_for(self, holding: Holding, scorer: Scorer) -> bool:
        """A hold depends on the rest of the class, so a row that has one is never kept."""
        is_same = holding is self.holding or vars(holding) == vars(self.holding)
        return is_same and not (self.was_held or any(map(scorer.is_held, holding.attempts)))


class _Names:
    """Keeps the `student` column distinct. One person's roster id can be another's in the LMS."""

    def __init__(self) -> None:
        self.taken: set[str] = set()

    def claim(self, name: str, suffix: str = " (roster)") -> str:
        label, count = name, 1
        while label in self.taken:
            count += 1
            label = (name if "{}" in suffix else label) + suffix.format(count)
        self.taken.add(label)
        return label

    def claim_again(self, rows: list[Standing]) -> bool:
        """Take the names that a group's other members had, if they are all still free."""
        shared = [row.student for row in rows if row.is_shared]
        if are_free := self.taken.isdisjoint(shared):
            self.taken.update(shared)
        return are_free


def _subject(attempt: Attempt) -> str:
    return about_attempt(attempt.id)


def _is_a_new_partners(counting: Attempt, attempts: Sequence[Attempt], person: int) -> bool:
    """Whether it replaces work of theirs, and they have never handed in with its sender."""
    sender = next(iter(counting.sender.people), person)
    if sender == person:
        return False
    signed = [attempt.sender.people for attempt in attempts if attempt.sender.people]
    has_joined_in = any(people[0] == person and sender in people for people in signed)
    return not has_joined_in and any(sender not in people for people in signed)
