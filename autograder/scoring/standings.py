"""Where each student stands, derived from results, decisions, the roster and the late policy."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from autograder.lms.roster import Person, Roster
from autograder.lms.submission import Sender
from autograder.model.assignment import Outline, Question
from autograder.model.results import QuestionResult, Result, Status
from autograder.scoring.holds import Hold
from autograder.scoring.late import penalty_percent
from autograder.scoring.owners import assign_owners
from autograder.store.decisions import (
    AcceptCause,
    BelongsTo,
    Decisions,
    Extension,
    GroupComment,
    HandIn,
    Mark,
    Override,
    Reviewed,
    RubricPoints,
    SetAside,
)
from autograder.store.gradebook import Entry

MAY_HAVE_OWN_WORK = "This is the group's score, but an unmatched submission may be their own."
LATE_WITHOUT_TIME = "Late, but the download gives no time, so no penalty has been applied."


@dataclass(slots=True)
class Standing:
    student: str
    name: str
    sender: Sender
    """Whose submission counts. For a member of a group, that may be someone else's."""
    digest: str
    result: Result
    possible: float
    status: Status = Status.GRADED
    scores: dict[str, float | None] = field(default_factory=dict)
    total: float | None = None
    """None until every question has a score."""
    late_percent: float = 0
    comments: dict[str, list[str]] = field(default_factory=dict)
    """From staff to the student, by question. The key "" is for the whole submission."""
    flags: list[str] = field(default_factory=list)
    held_by: list[str] = field(default_factory=list)
    """The keys of the causes that keep its score from being final."""
    rescaled: bool = False
    """The total follows Otter's `points_possible` or `score_threshold`."""
    person: Person | None = None

    @property
    def points_so_far(self) -> float | None:
        scores = [score for score in self.scores.values() if score is not None]
        return sum(scores) if scores else None

    @property
    def earned(self) -> float | None:
        """The total, or failing that the points so far."""
        return self.points_so_far if self.total is None else self.total

    @property
    def is_final(self) -> bool:
        return self.status is Status.GRADED

    @property
    def needs_a_person(self) -> bool:
        return self.status not in (Status.GRADED, Status.SET_ASIDE)

    @property
    def remark(self) -> str:
        source = self.sender.name or self.sender.student
        shared = f"Shared from {source}." if self.student != self.sender.student else ""
        return " ".join(filter(None, [self.result.problem, *self.flags, shared]))


def failure_group(result: QuestionResult) -> str:
    """Name the way that a question failed: by its mistake, or else by how its checks fail."""
    failed = [(check.title, check.outcome.value) for check in result.checks if not check.passed]
    if result.mistake or not failed:
        return result.mistake
    return hashlib.sha256(repr(failed).encode()).hexdigest()[:12]


def rubric(outline: Outline, decisions: Decisions, question: str) -> dict[str, float]:
    written = {item.text: item.points for item in outline.settings.for_question(question).rubric}
    changed = decisions.of_kind(RubricPoints, question)
    return written | {text: choice.points for text, choice in changed.items()}


class Scorer:
    def __init__(self, outline: Outline, decisions: Decisions, holds: Sequence[Hold]) -> None:
        self._outline, self._decisions = outline, decisions
        self._holds: dict[str, list[Hold]] = defaultdict(list)
        for hold in holds:
            if not decisions.get(AcceptCause, hold.cause.key):
                for submission in hold.causes:
                    self._holds[submission].append(hold)
        self._rubrics = {q.id: rubric(outline, decisions, q.id) for q in outline.questions}
        self._comments = {q.id: decisions.of_kind(GroupComment, q.id) for q in outline.questions}
        self._decided = {decision.subject for decision in decisions.history}
        self._points = sum(question.points for question in outline.questions)
        self._possible = (outline.otter and outline.otter.points_possible) or self._points

    def standings(self, entries: list[Entry], roster: Roster | None) -> list[Standing]:
        aside = self._decisions.of_kind(SetAside, "")
        rows, counted = [], []
        for entry in entries:
            if aside.get(entry.sender.student) == SetAside(entry.digest):
                rows.append(self.standing(replace(entry, result=Result(Status.SET_ASIDE))))
            else:
                counted.append(entry)
        taken = {entry.sender.student for entry in entries}
        rows += self._with_roster(counted, roster, taken) if roster else map(self.standing, counted)
        return sorted(rows, key=lambda standing: standing.student)

    def _with_roster(
        self, entries: list[Entry], roster: Roster, taken: set[str]
    ) -> Iterator[Standing]:
        decided = {s: choice.person for s, choice in self._decisions.of_kind(BelongsTo, "").items()}
        ownership = assign_owners(roster, (entry.sender for entry in entries), decided)

        def key(id: str) -> str:
            while id in taken:  # One person's roster id can be another's id in the LMS.
                id += " (roster)"
            taken.add(id)
            return id

        for entry in entries:
            student = entry.sender.student
            if doubt := ownership.doubts.get(student):
                yield self.standing(entry, doubt=doubt)
            for position, person in enumerate(ownership.owners.get(student, ())):
                if student in ownership.shared_by_name:
                    yield self.standing(entry, person, key(person.id))
                elif position == 0:
                    yield self.standing(entry, person)
                else:
                    doubt = MAY_HAVE_OWN_WORK if ownership.doubts else ""
                    yield self.standing(entry, person, key(person.id), doubt)
        for person in ownership.missing:
            nothing = Result(Status.MISSING, "Nothing was handed in.")
            yield self.standing(Entry(Sender(key(person.id)), "", nothing), person)

    def standing(
        self, entry: Entry, person: Person | None = None, student: str = "", doubt: str = ""
    ) -> Standing:
        """`student` is given for a member of a group who did not send the submission."""
        sender, result = entry.sender, entry.result
        name = (person and person.name) or sender.name
        standing = Standing(
            student or sender.student,
            name,
            sender,
            entry.digest,
            result,
            self._possible,
            person=person,
        )
        if result.status is Status.SET_ASIDE:  # It counts for nothing, whatever was decided before.
            nothing = dict.fromkeys(question.id for question in self._outline.questions)
            return replace(standing, status=Status.SET_ASIDE, scores=nothing)
        standing.flags += [*result.flags, *filter(None, [doubt])]
        for question in self._outline.questions:
            standing.scores[question.id] = self._score(standing, question)
        standing.late_percent = self._lateness(standing)
        if None not in standing.scores.values():
            earned = self._rescale(standing.points_so_far or 0)
            standing.total = earned * (1 - standing.late_percent / 100)
            standing.rescaled = earned != standing.points_so_far
        if override := self._override(standing, ""):
            standing.total, standing.late_percent, standing.rescaled = override.score, 0, False
        held = {} if override else dict(self._held(standing))
        standing.flags += held
        reviewed = self._decisions.get(Reviewed, standing.student)
        if reviewed and reviewed.digest == entry.digest:
            standing.flags = [flag for flag in standing.flags if flag not in reviewed.flags]
        standing.held_by = [key for flag, key in held.items() if flag in standing.flags]
        if standing.total is None:
            graded = result.status is Status.GRADED
            standing.status = Status.NEEDS_MARKING if graded else result.status
        elif standing.flags:
            standing.status = Status.NEEDS_REVIEW
        return standing

    def _held(self, standing: Standing) -> Iterator[tuple[str, str]]:
        """Yield a flag and its cause's key, for each loss that staff have not ruled on."""
        submission = standing.sender.student
        for hold in self._holds.get(submission, ()):
            open_questions = [
                question
                for question in sorted(hold.questions[submission])
                if not self._decisions.get(Override, standing.student, question)
            ]
            if open_questions:
                cause = hold.causes[submission]
                yield f"The loss in {', '.join(open_questions)} may be due to: {cause}.", cause.key

    def _score(self, standing: Standing, question: Question) -> float | None:
        result = standing.result.question(question.id)
        score = result.score if result else None
        comments = self._comments[question.id]
        if result and comments and (shared := comments.get(failure_group(result))):
            standing.comments[question.id] = [shared.comment]
        if self._decided.isdisjoint((standing.student, standing.sender.student)):
            return score
        if mark := self._decisions.get(Mark, standing.sender.student, question.id):
            score = self._marked(standing, question, mark) if question.manual else score
        override = self._override(standing, question.id)
        return override.score if override else score

    def _marked(self, standing: Standing, question: Question, mark: Mark) -> float | None:
        items = self._rubrics[question.id]
        if gone := [item for item in mark.items if item not in items]:
            flag = f"The mark for {question.id} uses a rubric item that is gone: “{gone[0]}”."
            standing.flags.append(flag)
            return None
        result = standing.result.question(question.id)
        if result and result.answer != mark.answer:
            standing.flags.append(f"The answer to {question.id} has changed since it was marked.")
        said = [f"{item} ({items[item]:+g})" for item in mark.items] + [mark.comment]
        standing.comments[question.id] = list(filter(None, said))
        earned = sum(items[item] for item in mark.items) + mark.adjustment
        return min(max(earned, 0), question.points)

    def _override(self, standing: Standing, question: str) -> Override | None:
        override = self._decisions.get(Override, standing.student, question)
        if override:
            standing.comments.setdefault(question, []).append(f"Set by staff: {override.reason}")
            if override.digest != standing.digest:
                what = question or "the total"
                standing.flags.append(f"The submission has changed since {what} was overridden.")
        return override

    def _lateness(self, standing: Standing) -> float:
        if (policy := self._outline.settings.late) is None:
            return 0
        entered = self._decisions.get(HandIn, standing.sender.student)
        extension = self._decisions.get(Extension, standing.sender.student)
        if entered and entered.digest != standing.digest:
            standing.flags.append("The submission has changed since its time was entered.")
        if time := entered.time if entered else standing.sender.time:
            return penalty_percent(policy, time, extension.until if extension else None)
        if standing.sender.late:
            standing.flags.append(LATE_WITHOUT_TIME)
        return 0

    def _rescale(self, earned: float) -> float:
        share = earned / self._points if self._points else 0
        rules = self._outline.otter
        if rules and rules.score_threshold is not None:
            return self._possible if share >= rules.score_threshold else 0
        return earned if self._possible == self._points else share * self._possible
