"""What a run prints: its progress, and the summary that ends it."""

import contextlib
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path

from autograder.lms.registry import lms_of
from autograder.model.results import Status
from autograder.reports.overview import comments_for_nobody, question_stats, widespread_causes
from autograder.scoring.snapshot import Snapshot
from autograder.store.decisions import HandIn
from autograder.text import clip, count, listing, points

_MOST_LINES = 20
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


@contextlib.contextmanager
def progress_bar(
    total: int, wanted: bool, doing: str = "Grading"
) -> Iterator[Callable[[], object]]:
    if not (wanted and sys.stderr.isatty()):
        yield lambda: None
        return
    from tqdm import tqdm

    form = doing + " {bar} {n}/{total}, {remaining} left"
    with tqdm(total=total, bar_format=form, leave=False, ncols=72, smoothing=0.05) as bar:
        yield bar.update


def summary(
    snapshot: Snapshot,
    changes: Mapping[str, tuple[float | None, float | None]],
    notices: Sequence[str],
    graded: int,
    out: Path,
) -> str:
    unchanged = sum(a.result.status is not Status.PENDING for a in snapshot.contenders) - graded
    kept = f" {unchanged:,} had not changed." if unchanged else ""
    lines = [f"Graded {count(graded, 'submission')} for {snapshot.outline.name}.{kept}", ""]
    if widespread := widespread_causes(snapshot):
        lines += [
            "Much of the class fails in the same way:",
            *(f"  {cause}" for cause in widespread[:_MOST_LINES]),
            "Mend the cause and grade again, or accept it under Causes in `autograder review`.",
            "",
        ]
    width = max(len("question"), *(len(question.id) for question in snapshot.outline.questions))
    lines.append(f"  {'question':<{width}}  {'mean':>13}  full marks")
    for stats in question_stats(snapshot):
        mean = "-" if stats.mean is None else f"{stats.mean:.2f}"
        score = f"{mean} / {points(stats.question.points)}"
        lines.append(
            f"  {stats.question.id:<{width}}  {score:>13}  {stats.full_marks} of {stats.scored}"
        )

    moved = [
        f"{student}: {points(old) or 'none'} → {points(new) or 'none'}"
        + (f" ({new - old:+.4g})" if old is not None and new is not None else "")
        for student, (old, new) in changes.items()
    ]
    sections = {
        "Scores that moved": moved,
        "Needs a person": _attention(snapshot),
        "Notes": notices,
    }
    for heading, items in sections.items():
        most = len(items) if items is moved else _MOST_LINES
        more = [f"and {len(items) - most:,} more"] if len(items) > most else []
        lines += ["", f"{heading}:", *(f"  {i}" for i in [*items[:most], *more])] if items else []
    lines += ["", f"Results are in {out}: scores.csv, report.html and feedback/."]
    # File names and error text are the students', and must not drive the terminal.
    return "\n".join(_CONTROL.sub(" ", line) for line in lines)


def _attention(snapshot: Snapshot) -> list[str]:
    students = defaultdict(list)
    for standing in snapshot.standings:
        if standing.needs_a_person:
            remark = "" if standing.status is Status.MISSING else clip(standing.remark, 200)
            students[standing.status, remark].append(standing.student)
    return [
        f"{listing(names)}: {status}. {remark}".strip()
        for (status, remark), names in students.items()
    ]


def class_notices(snapshot: Snapshot, present: Collection[str]) -> Iterator[str]:
    """`present` names the senders whose files this run was given."""
    counting = list(snapshot.by_attempt.values())
    senders = [standing.sender for standing in counting]
    if present and (earlier := sorted({sender.student for sender in senders} - set(present))):
        yield f"Kept from earlier runs, though not among these files: {listing(earlier)}."
    if any(sender.student == snapshot.outline.name for sender in senders):
        yield "One student has the handout's name. For a folder per student, pass the folder above."
    if several := sorted(s.student for s in counting if len(s.attempts) > 1):
        rule = snapshot.outline.settings.attempt_that_counts
        yield f"The {rule} of several attempts counts, unless staff pick one: {listing(several)}."
    untimed = [
        standing
        for standing in counting
        if not (standing.sender.time or lms_of(standing.sender).says_who_is_late)
        and not snapshot.decisions.get(HandIn, standing.attempt_subjects)
    ]
    if untimed and snapshot.outline.settings.late:
        how_many = count(len(untimed), "submission")
        yield f"The download gives no time for {how_many}, so no late penalty."
    replaced = defaultdict(list)
    for standing in counting:
        for name in standing.result.replaced:
            replaced[name].append(standing.student)
    for name, students in sorted(replaced.items()):
        yield f"The assignment's {name} replaced a different one from {listing(sorted(students))}."
    names = Counter(s.name for s in senders if s.name not in ("", lms_of(s).nameless))
    if namesakes := [name for name, holders in names.items() if holders > 1]:
        yield f"Several students share a name, and are kept apart by id: {listing(namesakes)}."
    for question, comment in comments_for_nobody(snapshot):
        yield f"Nobody now fails {question} in the way that got this comment: “{clip(comment, 80)}”"
