"""Decides whose each submission is. Where the roster leaves doubt, it does not guess."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from autograder.lms.roster import Person, Roster
from autograder.lms.submission import Sender
from autograder.text import listing


@dataclass
class Ownership:
    owners: dict[str, list[Person]] = field(default_factory=dict)
    """By submission. Whoever sent it comes first, if it was sent under a person's name."""
    shared_by_name: set[str] = field(default_factory=set)
    """Submissions that were sent under a group's name."""
    doubts: dict[str, str] = field(default_factory=dict)
    missing: list[Person] = field(default_factory=list)


def assign_owners(
    roster: Roster, senders: Iterable[Sender], decided: Mapping[str, str]
) -> Ownership:
    """`decided` gives the roster id that staff have chosen for some submissions."""
    result = Ownership()
    claimed: dict[Person, list[str]] = defaultdict(list)
    for sender in senders:
        team, people = roster.team(sender.name or sender.student), roster.find(sender)
        if sender.student in decided:
            team, people = [], roster.with_id(decided[sender.student])
        if team and set(people) <= set(team):
            people = team
            result.shared_by_name.add(sender.student)
        elif team or len(people) != 1:
            fitting = [person.id for person in people] + [f"group {p.group}" for p in team[:1]]
            fits = f"Several on the roster fit: {listing(fitting)}."
            result.doubts[sender.student] = fits if fitting else "Not on the roster."
            continue
        result.owners[sender.student] = list(people)
        for person in people:
            claimed[person].append(sender.student)

    for person, submissions in claimed.items():
        for student in submissions if len(submissions) > 1 else ():
            result.owners.pop(student, None)
            result.doubts[student] = f"{person.id} has several submissions: {listing(submissions)}."

    for people in result.owners.values():
        others = [person for person in roster.team(people[0].group) if person is not people[0]]
        # Where several of a group hand in, it may be a tutorial group, and nothing is shared.
        if not any(person in claimed for person in others):
            people += others
    served = {person for people in result.owners.values() for person in people} | set(claimed)
    result.missing = [person for person in roster.people if person not in served]
    return result
