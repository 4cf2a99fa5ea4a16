"""Puts an assignment's files in service whenever they change, provided that they work."""

import contextlib
import dataclasses
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from autograder.course.offering import Offering, Version
from autograder.course.settings import RESULTS
from autograder.errors import AutograderError
from autograder.folders import stamp
from autograder.formats.load import SOLUTIONS, load_assignment
from autograder.model.assignment import Assignment, settings_file_of
from autograder.scoring.adoption import adopt_decisions
from autograder.scoring.takeover import require_same_assignment, require_same_tests
from autograder.service.fingerprint import fingerprint
from autograder.service.service import GradingService
from autograder.service.setup import prepare
from autograder.service.worker import Setup
from autograder.store.gradebook import Gradebook

SCRATCH = RESULTS / ".serving"


class Versions:
    def __init__(self, service: GradingService, *, sandbox: bool, python: str | None) -> None:
        self._service, self._sandbox, self._python = service, sandbox, python
        self._watched: dict[Offering, set[Path]] = {}
        self._tried: dict[Offering, object] = {}
        self._seen: dict[Offering, object] = {}
        self._homes: dict[Setup, Path] = {}
        self._retired: list[Setup] = []
        self._is_loading = False

    def has_changed(self, offering: Offering) -> bool:
        """A change counts once the files have stopped changing, as after a `git pull`."""
        before, now = self._seen.get(offering), self._stamp(offering)
        self._seen[offering] = now
        return offering not in self._tried or before == now != self._tried[offering]

    def is_settled(self, offering: Offering) -> bool:
        """Whether no other version is on its way."""
        return self._stamp(offering) == self._tried.get(offering) and not self._is_loading

    def try_again(self, offering: Offering) -> None:
        self._tried.pop(offering, None)

    def _stamp(self, offering: Offering) -> object:
        possible = (
            SOLUTIONS / offering.entry,
            Path(offering.entry),
            Path("source", offering.entry),
        )
        return stamp(self._watched.get(offering, possible))

    def load(self, offering: Offering, others: Iterable[Offering]) -> None:
        """If this raises, the version that was in service still is."""
        self._is_loading = True
        try:
            self._load(offering, others)
        finally:
            self._is_loading = False

    def _load(self, offering: Offering, others: Iterable[Offering]) -> None:
        self._tried[offering] = self._stamp(offering)
        assignment = load_assignment(offering.entry)
        if (paths := set(_paths_of(assignment))) != self._watched.get(offering):
            self._watched[offering] = paths
            self._tried[offering] = self._stamp(offering)
        folder, old = offering.folder_for(assignment), offering.version
        _require_own_gradebook(assignment, folder, others)
        setup = prepare(assignment, sandbox=self._sandbox, python=self._python, secret=[RESULTS])
        checks = fingerprint(setup)
        setup = old.setup if old and old.fingerprint == checks else self._warmed(setup)
        offering.put_in_service(Version(assignment, setup, checks))
        self._retired += [old.setup] if old and old.setup is not setup else []
        if assignment.records:
            adopt_decisions(assignment.records, offering.ledger.book)

    def _warmed(self, setup: Setup) -> Setup:
        home = Path(tempfile.mkdtemp(dir=SCRATCH)).resolve()
        setup = dataclasses.replace(setup.with_sources_in(home), practises=True)
        self._homes[setup] = home
        try:
            self._service.warm(setup)
        except AutograderError as error:
            self._retired.append(setup)
            raise AutograderError(str(error).replace(f"{home}/", "")) from None
        return setup

    def clear_up(self) -> None:
        """Let go of old versions, once their last jobs are done."""
        for setup in list(filter(self._service.release, self._retired)):
            self._retired.remove(setup)
            shutil.rmtree(self._homes.pop(setup), ignore_errors=True)


def _paths_of(assignment: Assignment) -> Iterator[Path]:
    yield from (assignment.path, settings_file_of(assignment.path), *assignment.also_read)
    files = (*assignment.sources.values(), *assignment.support_files.values())
    yield from (f for f in files if isinstance(f, Path) and not f.is_relative_to(assignment.path))


def _require_own_gradebook(
    assignment: Assignment, folder: Path, others: Iterable[Offering]
) -> None:
    for other in others:
        if other.has_gradebook and other.ledger.book.folder == folder:
            raise AutograderError(f"Its results would go to {folder}, as those of {other.name} do.")
    folder.mkdir(exist_ok=True)
    with contextlib.closing(Gradebook(folder, create=True)) as book:
        require_same_assignment(book, assignment)
        require_same_tests(book, assignment)
