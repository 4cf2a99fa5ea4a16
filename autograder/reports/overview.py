"""The class at a glance: the figures behind the report and the terminal summary."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from autograder.model.assignment import Question
from autograder.model.results import Outcome, QuestionResult, Status
from autograder.scoring.groups import failure_group, outcomes_of
from autograder.scoring.snapshot import Snapshot
from autograder.scoring.standing import Standing
from autograder.store.decisions import CheckOutcome, GroupComment
from autograder.text import count

BINS = 10
_SUSPECT_PASS_RATE, _SUSPECT_CLASS_SIZE = 0.1, 5


@dataclass(frozen=True)
class QuestionStats:
    question: Question
    mean: float | None
    full_marks: int
    scored: int
    pass_rates: dict[str, float]

    @property
    def share(self) -> float:
        """Of its points, that the class earned. One with no score yet comes after all others."""
        return (
            self.mean / self.question.points
            if self.mean is not None and self.question.points
            else 2
        )


@dataclass
class FailureGroup:
    question: str
    key: str
    is_misconception: bool
    description: str
    outcomes: tuple[CheckOutcome, ...]
    students: list[str] = field(default_factory=list)


def histogram(standings: Sequence[Standing]) -> list[int]:
    """Count students by tenths of the marks. Unmarked work counts with its points so far."""
    bins = [0] * BINS
    for standing in standings:
        if (earned := standing.earned) is not None and standing.possible:
            bins[max(0, min(int(BINS * earned / standing.possible + 1e-9), BINS - 1))] += 1
    return bins


def question_stats(snapshot: Snapshot) -> list[QuestionStats]:
    """Work that is set aside or overridden says nothing of how a question went."""
    counted = [standing for standing in snapshot.standings if standing.is_counted]
    stats = []
    for question in snapshot.outline.questions:
        id = question.id
        rows = [row for row in counted if not (row.comments and row.is_overridden(id))]
        scores = [score for row in rows if (score := row.scores[id]) is not None]
        passed: Counter[str] = Counter()
        tried: Counter[str] = Counter()
        for result, students in _alike(id, {row.attempt.id: row for row in rows}.values()):
            for check in result.checks:
                tried[check.title] += len(students)
                passed[check.title] += len(students) if check.passed else 0
        full = sum(score >= question.points - 1e-9 for score in scores)
        rates = {title: passed[title] / total for title, total in tried.items()}
        stats.append(
            QuestionStats(question, fmean(scores) if scores else None, full, len(scores), rates)
        )
    return stats


def _alike(question: str, rows: Iterable[Standing]) -> Iterable[tuple[QuestionResult, list[str]]]:
    """A ledger holds equal results once, so each need be looked into only once."""
    found: dict[int, tuple[QuestionResult, list[str]]] = {}
    for row in rows:
        if (result := row.attempt.result.question(question)) and result.checks:
            found.setdefault(id(result), (result, []))[1].append(row.student)
    return found.values()


def failure_groups(snapshot: Snapshot) -> list[FailureGroup]:
    groups: dict[tuple[str, str], FailureGroup] = {}
    counted = [standing for standing in snapshot.standings if standing.is_counted]
    for question, comments in _group_comments(snapshot).items():
        rows = (row for row in counted if not (row.comments and row.is_overridden(question)))
        for result, students in _alike(question, rows):
            if key := failure_group(result, comments):
                if (question, key) not in groups:
                    groups[question, key] = _described(result, key)
                groups[question, key].students += students
    return sorted(groups.values(), key=lambda group: -len(group.students))


def _described(result: QuestionResult, key: str) -> FailureGroup:
    if result.mistake:
        return FailureGroup(result.id, key, True, result.hint, ())
    failed = [check for check in result.checks if not check.passed]
    outcomes = " or ".join(dict.fromkeys(check.outcome for check in failed))
    which = "; ".join(check.title.rstrip(".") for check in failed)
    which = "every check" if len(failed) == len(result.checks) else which
    example = result.advice or failed[0].message or failed[0].error
    description = f"{outcomes.capitalize()}: {which}." + (example and f" For one: {example}")
    return FailureGroup(result.id, key, False, description, outcomes_of(result))


def _group_comments(snapshot: Snapshot) -> dict[str, dict[str, GroupComment]]:
    return {
        q.id: snapshot.decisions.of_kind(GroupComment, q.id) for q in snapshot.outline.questions
    }


def comments_for_nobody(snapshot: Snapshot) -> list[tuple[str, str]]:
    """Return the question and the text of each comment whose failure group has emptied."""
    comments = _group_comments(snapshot)
    groups = failure_groups(snapshot) if any(comments.values()) else []
    in_use = {(group.question, group.key) for group in groups}
    return [
        (question, choice.comment)
        for question, by_group in comments.items()
        for key, choice in by_group.items()
        if (question, key) not in in_use
    ]


def widespread_causes(snapshot: Snapshot) -> list[str]:
    """Describe each error that much of the class shares, and that still holds scores up."""
    waiting = Counter(key for standing in snapshot.standings for key in standing.held_by)
    return [
        f"{hold.cause}. It holds up {count(waiting[hold.cause.key], 'score')}."
        for hold in snapshot.holds
        if hold.is_widespread and waiting[hold.cause.key]
    ]


def needing_a_person(
    snapshot: Snapshot, questions: Sequence[QuestionStats]
) -> dict[str, list[tuple[str, str]]]:
    """Return, under each heading, who or what it concerns and why."""
    found: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for standing in snapshot.standings:
        if standing.needs_a_person:
            found[standing.status.capitalize()].append((standing.student, _why_waiting(standing)))
        if standing.result.errors and standing.is_counted and (limits := _limits_hit(standing)):
            found["Limits hit"].append((standing.student, limits))
    for stats in questions:
        for title, rate in stats.pass_rates.items():
            if rate <= _SUSPECT_PASS_RATE and stats.scored >= _SUSPECT_CLASS_SIZE:
                remark = f"{title} ({rate:.0%} pass)"
                found["Checks that nearly everyone fails"].append((stats.question.id, remark))
    return found


def _why_waiting(standing: Standing) -> str:
    if standing.status is Status.NEEDS_MARKING:
        why = ", ".join(id for id, score in standing.scores.items() if score is None)
    else:
        checks = (check for result in standing.result.questions for check in result.checks)
        why = next((c.detail for c in checks if c.outcome is Outcome.GRADER_FAULT), "")
    return f"{standing.remark} {why}".strip()


def _limits_hit(standing: Standing) -> str:
    result = standing.result
    outcomes = [(q.id, check.outcome) for q in result.questions for check in q.checks]
    outcomes += [(f"cell {note.cell}", note.outcome) for note in result.notes]
    return "; ".join(dict.fromkeys(f"{at}: {end}" for at, end in outcomes if end.hit_limit))
