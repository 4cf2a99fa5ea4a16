"""Grades a class: intake, the workers, the gradebook and the reports, in that order."""

import contextlib
import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.errors import AutograderError
from autograder.formats.load import load_assignment
from autograder.lms.download import read_download
from autograder.lms.prescan import prescan
from autograder.lms.roster import Roster
from autograder.lms.submission import Contents, Submission
from autograder.model.assignment import Outline
from autograder.model.results import Result, Status
from autograder.reports.publish import publish
from autograder.reports.terminal import class_notices, progress_bar
from autograder.scoring.snapshot import Snapshot
from autograder.scoring.standings import Standing
from autograder.service.fingerprint import fingerprint
from autograder.service.jobs import Graded, grade_files
from autograder.service.pool import LocalPool, core_count
from autograder.service.setup import prepare
from autograder.service.worker import Job, Setup, WorkerFailed
from autograder.store.admission import admit
from autograder.store.gradebook import Gradebook, Work, sole_run
from autograder.text import clip

if TYPE_CHECKING:
    from autograder.service.cluster import ClusterPool

StrPath = str | os.PathLike[str]
Change = tuple[float | None, float | None]


@dataclass(frozen=True)
class Run:
    out: Path
    snapshot: Snapshot
    graded: int
    """How many submissions this run graded. The rest had not changed."""
    changes: dict[str, Change]
    """The old and new score of each student whose score moved."""
    notices: list[str]

    @property
    def standings(self) -> list[Standing]:
        return self.snapshot.standings

    @property
    def needs_attention(self) -> bool:
        return any(standing.needs_a_person for standing in self.standings)


def grade(
    assignment: StrPath,
    submissions: StrPath | Sequence[StrPath],
    *,
    out: StrPath | None = None,
    jobs: int | None = None,
    roster: StrPath | None = None,
    scheduler: str | None = None,
    python: str | None = None,
    sandbox: bool = True,
    progress: bool = False,
    regrade: bool = False,
) -> Run:
    """Grade what has changed since the last run into `out`, and write the results there.

    With `regrade`, every submission that is given is graded again.
    """
    loaded = load_assignment(assignment)
    if isinstance(submissions, str | os.PathLike):
        submissions = [submissions]
    paths = [Path(path) for path in submissions]
    folder = Path(out or Path("results", loaded.outline.name.replace("/", "-")))
    class_list = Path(roster).read_bytes() if roster else None
    if class_list is not None:
        Roster(str(roster), class_list)  # Refused now, if it is to be, and not after the grading.

    with contextlib.ExitStack() as stack:
        download = read_download(paths, loaded.outline.name, folder, stack)
        stack.enter_context(sole_run(folder))
        book = stack.enter_context(contextlib.closing(Gradebook(folder, create=True)))
        _require_same_assignment(book, loaded.outline)
        found = prescan(download.submissions)
        origin = hashlib.sha256(repr(sorted(map(Path.resolve, paths))).encode()).hexdigest()
        arrivals = admit(download, found, origin, book)
        setup = prepare(
            loaded,
            sandbox=sandbox,
            python=python,
            secret=[*_few_covering(paths), folder, *([Path(roster)] if roster else [])],
        )
        current = fingerprint(setup)
        settled = {} if regrade else book.settled(current)
        changed = {id for id, digest in found.digests.items() if settled.get(id) != digest}
        todo = [s for s in download.submissions if s.sender.student in changed]
        # The workers start first: if the checks are broken, the gradebook stays as it was.
        pool = stack.enter_context(_pool(setup, jobs, scheduler, len(todo))) if todo else None
        before = _scores(Snapshot.of(book, even_stale=True)) if book.outline else {}
        book.begin_run(loaded.outline, current, arrivals)
        if class_list is not None:
            book.set_fact("roster", class_list)
        try:
            if pool:
                _grade_all(pool, todo, book, progress)
        finally:
            snapshot = publish(book, compare=bool(todo) or book.fact("pairs") is None)

    notices = [*download.notices, *found.notices, *class_notices(snapshot, found.digests)]
    return Run(folder, snapshot, len(todo), dict(_changes(before, _scores(snapshot))), notices)


def _require_same_assignment(book: Gradebook, outline: Outline) -> None:
    if (stored := book.outline) is None or stored.name == outline.name:
        return
    # A bundle with no name is the same one if questions were only added or only removed.
    old, new = ({question.id for question in o.questions} for o in (stored, outline))
    unnamed = all(o.name.startswith("otter-") for o in (stored, outline))
    if not (unnamed and (old <= new or new <= old)):
        raise AutograderError(
            f"{book.folder} holds the results of {stored.name}. Choose another folder with --out."
        )


def _few_covering(paths: list[Path]) -> set[Path]:
    """A shell pattern can name thousands of files, more than one argument can pass on."""
    return (
        set(paths) if len(paths) < 100 else {Path(os.path.commonpath([*map(Path.resolve, paths)]))}
    )


def _pool(
    setup: Setup, jobs: int | None, scheduler: str | None, work: int
) -> "contextlib.AbstractContextManager[LocalPool | ClusterPool]":
    if scheduler:
        from autograder.service.cluster import ClusterPool

        return ClusterPool(setup, scheduler)
    return LocalPool(setup, min(jobs or core_count(), work))


def _grade_all(
    pool: "LocalPool | ClusterPool", todo: list[Submission], book: Gradebook, progress: bool
) -> None:
    with progress_bar(len(todo), progress) as advance:

        def record(student: str, contents: Contents, graded: Graded) -> None:
            notebook = contents.files.get(contents.notebook, b"")
            work = Work(graded.shingles, graded.own_code, contents.notebook, notebook)
            book.record(student, contents.digest, graded.result, work)
            advance()

        def jobs() -> Iterator[tuple[tuple[str, Contents], Job[Graded]]]:
            for submission in todo:
                student, contents = submission.sender.student, submission.load()
                if contents.refused:
                    record(student, contents, Graded(contents.refused))
                else:
                    job = partial(grade_files, contents.notebook, contents.files)
                    yield (student, contents), job

        for (student, contents), outcome in pool.run(jobs()):
            if isinstance(outcome, WorkerFailed):
                cause = clip(str(outcome).strip().rpartition("\n")[2], 500)
                outcome = Graded(Result(Status.GRADER_FAULT, cause))
            record(student, contents, outcome)


def _scores(snapshot: Snapshot) -> dict[str, list[float | None]]:
    """Each student's total and points so far."""
    return {
        s.student: [score and round(score, 6) for score in (s.total, s.points_so_far)]
        for s in snapshot.standings
        if s.result.status is not Status.PENDING
    }


def _changes(
    before: dict[str, list[float | None]], after: dict[str, list[float | None]]
) -> Iterator[tuple[str, Change]]:
    for student in filter(after.__contains__, before):
        totals, so_far = zip(before[student], after[student], strict=True)
        # Points so far bear no late penalty, so they are never set against a total.
        old, new = so_far if totals == (None, None) else totals
        if old != new:
            yield student, (old, new)
