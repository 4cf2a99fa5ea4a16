"""A gradebook that is kept in memory, and follows whatever anyone writes to it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import msgspec

from autograder.lms.roster import stored_roster
from autograder.model.assignment import Outline
from autograder.model.attempt import Attempt
from autograder.model.person import Person
from autograder.model.results import CheckResult, QuestionResult, Status
from autograder.scoring.snapshot import ALLOWANCES, Snapshot
from autograder.store.decisions import AnyChoice, Decisions, Mark
from autograder.store.gradebook import NOTHING_YET, Gradebook

_DECIDE_OWNERS = {"BelongsTo", "SetAside"}


class Ledger:
    """It is safe for threads. Totals are worked out outside its lock, from its snapshots."""

    def __init__(self, folder: Path) -> None:
        self.book = Gradebook(folder)
        self._revision: tuple[int, int] | None = None
        self._facts: dict[str, object] = {}
        self._extent = NOTHING_YET
        self._attempts: dict[int, Attempt] = {}
        self._signed: dict[int, list[int]] = defaultdict(list)
        """By a person's number, the attempts that they or their group sent while signed in."""
        self._matched: dict[Person, list[int]] | None = None
        """The same for all other attempts, once it has been worked out."""
        self._alike: dict[object, QuestionResult] = {}
        self._alike_checks: dict[CheckResult, CheckResult] = {}
        outline = self.book.outline
        assert outline
        self._frame = Snapshot(outline, [], Decisions([]), None, {})
        self._snapshot: Snapshot | None = None

    @property
    def frame(self) -> Snapshot:
        """All of a snapshot but its attempts."""
        with self.book.lock:
            self._catch_up()
            return self._frame

    @property
    def snapshot(self) -> Snapshot:
        with self.book.lock:
            frame = self.frame
            self._snapshot = self._snapshot or replace(frame, attempts=[*self._attempts.values()])
            return self._snapshot

    def attempt(self, id: int) -> Attempt:
        with self.book.lock:
            self._catch_up()
            return self._attempts[id]

    def snapshot_of(self, person: Person) -> Snapshot:
        """Return one with only their attempts, which is quick whatever the size of the class."""
        with self.book.lock:
            frame = self.frame
            signed = self._signed.get(frame.numbers[person], [])
            ids = sorted([*signed, *self._matched_by_name().get(person, [])])
            return replace(frame, attempts=[self._attempts[id] for id in ids])

    def decide(
        self, kind: str, about: str, question: str, value: AnyChoice | None, seen: int, author: str
    ) -> int:
        """Return the decision's version."""
        snapshot, shared = self.snapshot, ""
        if kind == "Mark":
            standing = snapshot.by_student[about]
            withdrawn = standing.marks.get(question) if value is None else None
            mark = withdrawn.value if withdrawn else value
            if isinstance(mark, Mark) and mark.is_shared:
                shared = standing.answer_subjects[question]
        subjects = snapshot.subjects(kind, about, question)
        return self.book.decide(
            kind, subjects, question, value, author=author, seen=seen, copy_to=shared
        )

    def decide_all(self, kind: str, values: Mapping[str, AnyChoice], author: str) -> None:
        """Record one for each of several students, all or none."""
        snapshot = self.snapshot
        with self.book.transaction():
            for student, value in values.items():
                subjects, seen = snapshot.subjects(kind, student), snapshot.version(kind, student)
                self.book.decide(kind, subjects, "", value, author=author, seen=seen)

    def close(self) -> None:
        self.book.close()

    def _matched_by_name(self) -> dict[Person, list[int]]:
        if self._matched is None:
            unsigned = [attempt for attempt in self._attempts.values() if not attempt.sender.people]
            self._matched = {
                person: [attempt.id for attempt in holding.attempts]
                for holding in replace(self._frame, attempts=unsigned).holdings
                for person in holding.owners
            }
        return self._matched

    def _catch_up(self) -> None:
        book = self.book
        if (revision := book.revision) == self._revision:
            return
        if self._has_changed("roster") and (text := book.fact("roster")):
            self._frame = self._frame.with_roster(stored_roster(text), book)
            self._facts["roster"] = text
        with book.transaction(writes=False):
            if self._has_changed("outline"):
                self._facts["outline"] = stored = book.fact("outline")
                self._frame = replace(
                    self._frame, outline=msgspec.json.decode(stored, type=Outline)
                )
            if self._has_changed(ALLOWANCES):
                self._facts[ALLOWANCES] = book.fact(ALLOWANCES)
                self._frame = self._frame.with_allowances(book)
            if self._has_changed("fingerprint") or self._has_changed("corrections"):
                self._forget_attempts()
            self._read_new_rows()
        self._revision = revision

    def _has_changed(self, fact: str) -> bool:
        """A change outdates all that was worked out."""
        if has_changed := self.book.fact(fact) != self._facts.get(fact):
            self._snapshot = self._matched = None
        return bool(has_changed)

    def _forget_attempts(self) -> None:
        self._facts |= {name: self.book.fact(name) for name in ("fingerprint", "corrections")}
        self._extent = self._extent._replace(attempts=0, results=0)
        for kept in (self._attempts, self._signed, self._alike, self._alike_checks):
            kept.clear()

    def _read_new_rows(self) -> None:
        book, since = self.book, self._extent
        if (extent := book.extent()) == since:
            return
        attempts = book.attempts(book.fact("fingerprint"), since)
        later = book.decisions_since(since)
        for attempt in attempts:
            for number in attempt.sender.people if attempt.id > since.attempts else ():
                self._signed[number].append(attempt.id)
            self._attempts[attempt.id] = self._compact(attempt)
        if later:
            self._frame = replace(self._frame, decisions=self._frame.decisions.followed_by(later))
        has_unsigned = any(a.id > since.attempts and not a.sender.people for a in attempts)
        if has_unsigned or any(decision.kind in _DECIDE_OWNERS for decision in later):
            self._matched = None
        if before := self._snapshot:
            every = [*self._attempts.values()] if attempts else before.attempts
            self._snapshot = before.after(every, self._frame.decisions)
        self._extent = extent

    def _compact(self, attempt: Attempt) -> Attempt:
        """Most verdicts are the same for many students, and are held once."""
        is_pending = attempt.result.status is Status.PENDING
        earlier = self.book.last_result(attempt.id) if is_pending else None
        result = earlier or attempt.result
        result = msgspec.structs.replace(
            result, questions=tuple(map(self._shared, result.questions))
        )
        return replace(attempt, earlier=result) if earlier else replace(attempt, result=result)

    def _shared(self, question: QuestionResult) -> QuestionResult:
        if not (known := self._alike.get(question)):
            checks = tuple(self._alike_checks.setdefault(c, c) for c in question.checks)
            known = msgspec.structs.replace(question, checks=checks)
            self._alike[known] = known
        return known
