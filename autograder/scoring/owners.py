"""Decides whose each attempt is. Where the roster leaves doubt, it does not guess."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from autograder.lms.registry import find_in
from autograder.lms.roster import Roster
from autograder.model.attempt import Attempt
from autograder.model.person import Person
from autograder.text import listing


@dataclass(eq=False)
class Holding:
    """The attempts of one person or one group, or of a sender whom the roster cannot place."""

    attempts: list[Attempt]
    """As they arrived."""
    owners: list[Person] = field(default_factory=list)
    """Whoever sent them comes first, if they were sent under a person's name."""
    under_group_name: bool = False
    doubt: str = ""
    is_assigned: bool = False
    """Staff have said whose they are."""
    name_fits: bool = True
    """The name that they were sent under is their owner's."""
    has_signed_in: bool = False

    @property
    def sent_as(self) -> str:
        return self.owners[0].id if self.has_signed_in else self.attempts[0].sender.student

    @property
    def is_by_name(self) -> bool:
        """Whether the name that they were sent under is enough to say whose they are."""
        return self.name_fits and not self.doubt


def assign_owners(
    roster: Roster | None,
    attempts: Iterable[Attempt],
    assigned: Mapping[int, Person | None],
    people: Mapping[int, Person],
) -> tuple[list[Holding], list[Person]]:
    """Return the holdings, and who has none.

    `assigned` is staff's choice for some attempts, and `people` is the roster by number.
    """
    theirs: dict[Person, list[Attempt]] = defaultdict(list)
    unsigned = []
    for attempt in attempts:
        owners = [people[number] for number in attempt.sender.people if number in people]
        if owners and attempt.id not in assigned:
            for person in owners:
                theirs[person].append(attempt)
        else:
            unsigned.append(attempt)
    by_name, missing = _by_name(roster, unsigned, assigned)
    holdings = []
    for holding in by_name:
        if theirs.keys().isdisjoint(holding.owners):
            holdings.append(holding)
            continue
        for person in holding.owners:
            theirs[person] = sorted(theirs[person] + holding.attempts, key=lambda a: a.id)
    return [*_signed_in(theirs), *holdings], [p for p in missing if p not in theirs]


def _signed_in(theirs: Mapping[Person, list[Attempt]]) -> Iterable[Holding]:
    """People share a holding while they have the same attempts, so a group can change."""
    holdings: dict[tuple[int, ...], Holding] = {}
    for person, attempts in theirs.items():
        ids = tuple(attempt.id for attempt in attempts)
        holdings.setdefault(ids, Holding(attempts, has_signed_in=True)).owners.append(person)
    return holdings.values()


def _by_name(
    roster: Roster | None, attempts: Iterable[Attempt], assigned: Mapping[int, Person | None]
) -> tuple[list[Holding], list[Person]]:
    sent: dict[tuple[str, Person | None], list[Attempt]] = defaultdict(list)
    for attempt in attempts:
        sent[attempt.sender.student, assigned.get(attempt.id)].append(attempt)
    if roster is None:
        return [Holding(own) for own in sent.values()], []
    holdings = [_place(roster, own, chosen) for (_, chosen), own in sent.items()]
    claims: dict[Person, list[Holding]] = defaultdict(list)
    for holding in holdings:
        for person in holding.owners:
            claims[person].append(holding)
    for person, rivals in claims.items():
        if len(rivals) > 1:
            _settle(person, rivals)
    holdings = [holding for holding in holdings if holding.attempts]
    for holding in holdings:
        if holding.owners and not holding.under_group_name:
            [sender] = holding.owners
            others = [person for person in roster.team(sender.group) if person is not sender]
            # Where several of a group hand in, it may be a tutorial group, and nothing is shared.
            if not any(person in claims for person in others):
                holding.owners += others
    served = {person for holding in holdings for person in holding.owners} | set(claims)
    return holdings, [person for person in roster.people if person not in served]


def _place(roster: Roster, attempts: list[Attempt], chosen: Person | None) -> Holding:
    sender = attempts[-1].sender
    team, people = roster.team(sender.name or sender.student), find_in(roster, sender)
    if chosen:
        return Holding(attempts, [chosen], is_assigned=True, name_fits=people == [chosen])
    if team and set(people) <= set(team):
        return Holding(attempts, list(team), under_group_name=True)
    if len(people) == 1 and not team:
        return Holding(attempts, list(people))
    fitting = [person.id for person in people] + [f"group {person.group}" for person in team[:1]]
    doubt = f"Several on the roster fit: {listing(fitting)}." if fitting else "Not on the roster."
    return Holding(attempts, doubt=doubt)


def _settle(person: Person, rivals: list[Holding]) -> None:
    """Two names that both fit one person may be two people's, until staff say otherwise."""
    names = {holding.sent_as for holding in rivals if holding.name_fits}
    doubt = f"{person.id} has several submissions: {listing(h.sent_as for h in rivals)}."
    for holding in rivals:
        if holding.under_group_name or (len(names) > 1 and not holding.is_assigned):
            holding.owners, holding.doubt = [], doubt
    if theirs := [holding for holding in rivals if holding.owners]:
        merged = sorted((a for holding in theirs for a in holding.attempts), key=lambda a: a.id)
        for holding in theirs:
            holding.attempts = merged if holding is theirs[0] else []
