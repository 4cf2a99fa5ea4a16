"""Grades a class: stores its attempts, has the service grade them, and writes the reports."""

import contextlib
import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from autograder.errors import AutograderError
from autograder.execution.backends.preload import imported_by
from autograder.formats.load import load_assignment
from autograder.lms.admission import admit
from autograder.lms.download import Download, read_download
from autograder.lms.roster import Roster
from autograder.lms.text_files import decode
from autograder.model.attempt import Attempt
from autograder.model.notebook import Unreadable, read_notebook
from autograder.model.results import Status
from autograder.reports.publish import publish
from autograder.reports.terminal import class_notices, progress_bar
from autograder.scoring.adoption import adopt_class_list, adopt_decisions
from autograder.scoring.snapshot import Snapshot
from autograder.scoring.standing import Standing
from autograder.scoring.takeover import (
    require_same_assignment,
    require_same_tests,
    results_name,
    take_over,
)
from autograder.service.fingerprint import fingerprint
from autograder.service.jobs import Graded, grade_files, graded_or_fault
from autograder.service.local import core_count, open_service
from autograder.service.service import GradingService
from autograder.service.setup import prepare
from autograder.service.worker import Job, Setup
from autograder.store.file import no_results, sole_run
from autograder.store.gradebook import SERVED, Gradebook, OwnCode

StrPath = str | os.PathLike[str]
Change = tuple[float | None, float | None]


@dataclass(frozen=True)
class Run:
    out: Path
    snapshot: Snapshot
    graded: int
    """How many attempts this run graded. The rest had not changed."""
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
    submissions: StrPath | Sequence[StrPath] = (),
    *,
    out: StrPath | None = None,
    jobs: int | None = None,
    roster: StrPath | None = None,
    encoding: str | None = None,
    scheduler: str | None = None,
    python: str | None = None,
    sandbox: bool = True,
    progress: bool = False,
    regrade: bool = False,
) -> Run:
    """Add the submissions to the gradebook in `out`, and grade whatever lacks a current result.

    With `regrade`, every attempt that counts is graded again.
    """
    loaded = load_assignment(assignment)
    is_one = isinstance(submissions, str | os.PathLike)
    paths = [Path(path) for path in ([submissions] if is_one else submissions)]  # type: ignore[arg-type, union-attr]
    folder = Path(out or Path("results", results_name(loaded)))
    if not paths and not folder.exists():
        raise no_results(folder)
    class_list = _read_roster(Path(roster), encoding) if roster else None

    with contextlib.ExitStack() as stack:
        download = read_download(paths, loaded.outline, folder, stack) if paths else Download()
        stack.enter_context(sole_run(folder))
        book = stack.enter_context(contextlib.closing(Gradebook(folder, create=bool(paths))))
        earlier = book.outline
        # With a new class there is sure to be work, so its workers start ahead of it.
        is_new = earlier is None and len(download.submissions) > 0
        service = _service(stack, jobs, scheduler, len(download.submissions)) if is_new else None
        require_same_assignment(book, loaded)
        if not regrade:
            require_same_tests(book, loaded)
        if (is_served := book.fact(SERVED) is not None) and roster:
            raise AutograderError(
                f"{folder} takes its class from the course. Run: autograder people add {roster}"
            )
        before = _scores(Snapshot.under(book, earlier, None)) if earlier else {}
        secret = [*_few_covering(paths), folder, *([Path(roster)] if roster else [])]

        origin = hashlib.sha256(repr(sorted(map(Path.resolve, paths))).encode()).hexdigest()
        known = {attempt.id for attempt in book.attempts(fingerprint="")}
        notices = [*download.notices, *admit(download, origin, book, loaded.outline.notebooks)]
        if class_list:
            book.set_fact("roster", class_list)
        if loaded.records:
            adopt_class_list(loaded.records, book)
        imports = None if is_served else partial(_imports_in, book)
        setup = prepare(loaded, sandbox=sandbox, python=python, secret=secret, imports=imports)
        current = fingerprint(setup)
        contenders = Snapshot.under(book, loaded.outline, current).contenders
        todo = [a for a in contenders if a.can_be_graded and (regrade or a.lacks_result)]
        refused = sum(attempt.is_refused and attempt.id not in known for attempt in contenders)

        # The workers start first: if the checks are broken, the results stay as they were.
        if todo:
            service = service or _service(stack, jobs, scheduler, len(todo))
            service.warm(setup)
        reworded = take_over(book, loaded, current)
        try:
            if service and todo:
                _grade_all(service, setup, current, todo, book, progress)
            if loaded.records:
                adopt_decisions(loaded.records, book)
        finally:
            snapshot = publish(book, compare=bool(todo) or book.fact("pairs") is None)

    present = {submission.sender.student for submission in download.submissions}
    notices += [*setup.assignment.notices, *reworded, *class_notices(snapshot, present)]
    changes = dict(_changes(before, _scores(snapshot)))
    return Run(folder, snapshot, len(todo) + refused, changes, notices)


def _read_roster(path: Path, encoding: str | None) -> str:
    text = decode(str(path), path.read_bytes(), encoding)
    Roster(str(path), text)  # Refused now, if it is to be, and not after the grading.
    return text


def _imports_in(book: Gradebook) -> frozenset[str]:
    """Every attempt is searched, so that a rerun on a few of them needs no other environment."""
    return frozenset().union(*(_imports_of(name, data) for name, data in book.code_files()))


def _imports_of(name: str, data: bytes) -> frozenset[str]:
    try:
        return imported_by(cell.source for cell in read_notebook(name, data).code)
    except Unreadable:
        return frozenset()


def _few_covering(paths: list[Path]) -> set[Path]:
    """A shell pattern can name thousands of files, more than one argument can pass on."""
    return (
        set(paths) if len(paths) < 100 else {Path(os.path.commonpath([*map(Path.resolve, paths)]))}
    )


def _service(
    stack: contextlib.ExitStack, jobs: int | None, scheduler: str | None, work: int
) -> GradingService:
    return stack.enter_context(open_service(min(jobs or core_count(), work), scheduler))


def _grade_all(
    service: GradingService,
    setup: Setup,
    checks: str,
    todo: list[Attempt],
    book: Gradebook,
    progress: bool,
) -> None:
    """`checks` is the set-up's fingerprint."""

    def jobs() -> Iterator[tuple[int, Job[Graded]]]:
        for attempt in todo:
            contents = book.contents(attempt.id)
            yield attempt.id, partial(grade_files, contents.notebook, contents.files)

    seed = setup.assignment.settings.seed
    with progress_bar(len(todo), progress) as advance:
        for finished in service.run(setup, jobs()):
            with book.transaction():
                for attempt, outcome in finished:
                    result, shingles, code = graded_or_fault(outcome)
                    book.add_result(attempt, checks, seed, result, OwnCode(shingles, code))
                    advance()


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
