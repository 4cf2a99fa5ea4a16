"""The whole class at one moment, which every page and sheet is made from."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from msgspec import json

from autograder.lms.roster import Roster, stored_roster
from autograder.model.assignment import Outline
from autograder.model.attempt import Attempt
from autograder.model.person import Person
from autograder.scoring.holds import Hold
from autograder.scoring.late import NO_ALLOWANCES, Allowances
from autograder.scoring.owners import Holding
from autograder.scoring.standing import Standing
from autograder.scoring.standings import Standings
from autograder.store.decisions import AnyChoice, Decisions, about_attempt
from autograder.store.gradebook import Gradebook

ALLOWANCES = "allowances"
_SUBJECTS = {
    "Override": "own_subjects",
    "ExtraCredit": "own_subjects",
    "Comment": "own_subjects",
    "Reviewed": "own_subjects",
    "RegradeRequest": "own_subjects",
    "RegradeReply": "own_subjects",
    "Extension": "group_subjects",
    "Mark": "attempt_subjects",
    "HandIn": "attempt_subjects",
    "Pick": "attempt_subjects",
    "BelongsTo": "attempt_subjects",
}


@dataclass(frozen=True)
class Snapshot:
    outline: Outline
    attempts: list[Attempt]
    decisions: Decisions
    roster: Roster | None
    numbers: dict[Person, int]
    people: dict[int, Person] = field(default_factory=dict)
    """The same, the other way round."""
    allowances: Allowances = NO_ALLOWANCES

    @classmethod
    def of(cls, book: Gradebook) -> Snapshot:
        with book.transaction():
            outline = book.outline
            assert outline
            return cls.under(book, outline, book.fact("fingerprint"))

    @classmethod
    def under(cls, book: Gradebook, outline: Outline, fingerprint: str | None) -> Snapshot:
        """Show the class as it stands under those checks, or with None, as it was last graded."""
        with book.transaction():
            snapshot = cls(outline, book.attempts(fingerprint), book.decisions(), None, {})
            snapshot = snapshot.with_allowances(book)
            text = book.fact("roster")
            return snapshot.with_roster(stored_roster(text), book) if text else snapshot

    def with_roster(self, roster: Roster, book: Gradebook) -> Snapshot:
        numbers = book.number_people(roster.people)
        people = {number: person for person, number in numbers.items()}
        return replace(self, roster=roster, numbers=numbers, people=people)

    def with_allowances(self, book: Gradebook) -> Snapshot:
        return replace(self, allowances=json.decode(book.fact(ALLOWANCES) or "{}", type=Allowances))

    def after(self, attempts: list[Attempt], decisions: Decisions) -> Snapshot:
        """Return the next one, which works out again only the rows that have changed."""
        following = replace(self, attempts=attempts, decisions=decisions)
        vars(following)["_earlier"] = vars(self).get("_class") or vars(self).get("_earlier")
        return following

    @cached_property
    def _class(self) -> Standings:
        earlier: Standings | None = vars(self).pop("_earlier", None)
        if earlier:
            return earlier.after(self.attempts, self.decisions)
        frame = self.roster, self.numbers, self.allowances
        return Standings(self.outline, self.attempts, self.decisions, *frame)

    @cached_property
    def standings(self) -> list[Standing]:
        return self._class.rows()

    def standing_of(self, person: Person) -> Standing:
        """The snapshot need hold no attempts but theirs."""
        return next(row for row in self._class.rows(among={person}) if row.person is person)

    @property
    def holdings(self) -> list[Holding]:
        return self._class.holdings

    @property
    def contenders(self) -> list[Attempt]:
        return self._class.contenders

    @property
    def set_aside(self) -> list[Attempt]:
        return self._class.set_aside

    @property
    def holds(self) -> list[Hold]:
        return self._class.holds

    @cached_property
    def by_student(self) -> dict[str, Standing]:
        return {standing.student: standing for standing in self.standings}

    @cached_property
    def by_attempt(self) -> dict[int, Standing]:
        """By each attempt that counts. For a group, it is the sender's row if they have one."""
        rows = sorted(self.standings, key=lambda standing: standing.is_shared)
        return {row.attempt.id: row for row in reversed(rows) if row.attempts}

    @cached_property
    def by_person(self) -> dict[int, Standing]:
        """By each person's number."""
        return {row.people[0]: row for row in self.standings if row.person}

    def subjects(self, kind: str, about: str, question: str = "") -> list[str]:
        """Return where a kind of decision is kept. `about` is a student, for those on a student."""
        if kind in ("SetAside", "CellComment"):
            return [about_attempt(int(about))]
        if kind not in _SUBJECTS:
            return [about]
        standing = self.by_student[about]
        shared = standing.answer_subjects.get(question) if kind == "Mark" else None
        return [*getattr(standing, _SUBJECTS[kind]), *filter(None, [shared])]

    def decided(self, kind: str, about: str, question: str = "") -> AnyChoice | None:
        latest = self.decisions.latest(kind, self.subjects(kind, about, question), question)
        return latest.value if latest else None

    def version(self, kind: str, about: str, question: str = "") -> int:
        """What a form must send back, to show that it saw the latest decision."""
        latest = self.decisions.latest(kind, self.subjects(kind, about, question), question)
        return latest.id if latest else 0
