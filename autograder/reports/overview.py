"""The class at a glance: the figures behind the report and the terminal summary."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from autograder.model.assignment import Question
from autograder.model.results import Outcome, Status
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
    stats = []
    for question in snapshot.outline.questions:
        scores = [score for s in snapshot.standings if (score := s.scores[question.id]) is not None]
        passed: Counter[str] = Counter()
        tried: Counter[str] = Counter()
        for standing in snapshot.by_attempt.values():
            result = standing.result.question(question.id)
            for check in result.checks if result else ():
                tried[check.title] += 1
                passed[check.title] += check.passed
        full = sum(score >= question.points - 1e-9 for score in scores)
        rates = {title: passed[title] / total for title, total in tried.items()}
        stats.append(
            QuestionStats(question, fmean(scores) if scores else None, full, len(scores), rates)
        )
    return stats


def failure_groups(snapshot: Snapshot) -> list[FailureGroup]:
    groups: dict[tuple[str, str], FailureGroup] = {}
    comments = _group_comments(snapshot)
    for standing in snapshot.standings:
        for result in standing.result.questions:
            if not (key := failure_group(result, comments.get(result.id, {}))):
                continue
            if (result.id, key) not in groups:
                failed = [check for check in result.checks if not check.passed]
                outcomes = " or ".join(dict.fromkeys(check.outcome for check in failed))
                which = "; ".join(check.title.rstrip(".") for check in failed)
                which = "every check" if len(failed) == len(result.checks) else which
                description = result.hint or f"{outcomes.capitalize()}: {which}."
                how = () if result.mistake else outcomes_of(result)
                groups[result.id, key] = FailureGroup(
                    result.id, key, bool(result.hint), description, how
                )
            groups[result.id, key].students.append(standing.student)
    return sorted(groups.values(), key=lambda group: -len(group.students))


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
        checks = [(q.id, c) for q in standing.result.questions for c in q.checks if not c.passed]
        if standing.needs_a_person:
            unscored = [id for id, score in standing.scores.items() if score is None]
            faults = [check.detail for _, check in checks if check.outcome is Outcome.GRADER_FAULT]
            why = [", ".join(unscored)] if standing.status is Status.NEEDS_MARKING else faults[:1]
            remark = " ".join(filter(None, [standing.remark, *why]))
            found[standing.status.capitalize()].append((standing.student, remark))
        limits = [f"{id}: {check.outcome}" for id, check in checks if check.outcome.hit_limit]
        limits += [
            f"cell {n.cell}: {n.outcome}" for n in standing.result.notes if n.outcome.hit_limit
        ]
        if limits:
            found["Limits hit"].append((standing.student, "; ".join(dict.fromkeys(limits))))
    for stats in questions:
        for title, rate in stats.pass_rates.items():
            if rate <= _SUSPECT_PASS_RATE and stats.scored >= _SUSPECT_CLASS_SIZE:
                remark = f"{title} ({rate:.0%} pass)"
                found["Checks that nearly everyone fails"].append((stats.question.id, remark))
    return found
