"""Keeps a served course up to date with its files, and with what commands do beside it."""

import contextlib
import gc
import logging
import threading
import time
from collections.abc import Callable, Iterator

from autograder.course.course import Course
from autograder.course.offering import Offering
from autograder.course.oversight import look_over
from autograder.course.versions import Versions
from autograder.errors import AutograderError
from autograder.store.file import AlreadyRunning, sole_run

_TICK_SECONDS = 0.5
_QUIET_SECONDS = 2
_LOOK_SECONDS, _COMPARE_SECONDS = 60, 300
"""How long a busy class may go without a look, and the least time between searches for copies."""
log = logging.getLogger(__name__)


class Caretaker:
    def __init__(self, course: Course, versions: Versions) -> None:
        self._course, self._versions = course, versions
        self._stopped = threading.Event()
        self._shared_out: object = None
        self._looked: dict[Offering, tuple[object, float]] = {}
        self._compared: dict[Offering, tuple[int, float]] = {}

    def start(self) -> None:
        """Return once every assignment is in service, or has been found to be broken."""
        # Apart, since a load can take minutes, while it builds an environment.
        threading.Thread(target=self._repeat, args=[self.follow_gradebooks], daemon=True).start()
        self._load_changes()
        threading.Thread(target=self._repeat, args=[self._load_changes], daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def try_again(self, offering: Offering) -> None:
        self._versions.try_again(offering)
        self._course.dispatcher.try_again(offering)

    def _repeat(self, step: Callable[[], None]) -> None:
        while not self._stopped.wait(_TICK_SECONDS):
            with self._noting_faults(""):
                step()

    @contextlib.contextmanager
    def _noting_faults(self, assignment: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not self._stopped.is_set():
                log.exception("The server met a fault.")
                self._course.note_fault(assignment, str(error) or repr(error))
                self._stopped.wait(_QUIET_SECONDS)

    def _load_changes(self) -> None:
        course = self._course
        self._read_settings()
        self._versions.clear_up()
        for offering in filter(self._versions.has_changed, list(course.offerings.values())):
            others = [other for other in course.offerings.values() if other is not offering]
            try:
                self._versions.load(offering, others)
            except Exception as error:
                offering.problem = str(error) if isinstance(error, AutograderError) else repr(error)
                course.note_fault(offering.name, f"It does not load. {offering.problem}")
            else:
                offering.problem = ""
                course.dispatcher.try_again(offering)
                log.info("%s is in service.", offering.name)

    def _read_settings(self) -> None:
        course = self._course
        try:
            course.read_settings()
        except AutograderError as error:
            if course.problem != str(error):
                course.note_fault("", str(error))
            course.problem = str(error)
        else:
            course.problem = ""

    def follow_gradebooks(self) -> None:
        course = self._course
        state = (
            course.settings,
            course.store.revision,
            [o.ledger.book.revision for o in course.in_service()],
        )
        if state != self._shared_out:
            course.share_out_allowances()
            self._shared_out = state
        for offering in self._course.in_service():
            with self._noting_faults(offering.name):
                if self._is_ours(offering):
                    self._course.dispatcher.sweep(offering)
                self.look_if_due(offering)

    def _is_ours(self, offering: Offering) -> bool:
        """A command may have graded with other checks, or with another Python."""
        version, book = offering.version, offering.ledger.book
        if version is None or book.fact("fingerprint") == version.fingerprint:
            return version is not None
        with contextlib.suppress(AlreadyRunning), sole_run(book.folder):
            if self._versions.is_settled(offering):
                offering.put_in_service(version)
        return False

    def look_if_due(self, offering: Offering, *, is_last: bool = False) -> None:
        book, now = offering.ledger.book, time.monotonic()
        revision, looked_at = self._looked.get(offering, (None, 0.0))
        is_quiet = is_last or self._course.dispatcher.queue.quiet_seconds > _QUIET_SECONDS
        results, compared_at = self._compared.get(offering, (0, -_COMPARE_SECONDS))
        compare = is_quiet and results != book.extent().results
        compare = compare and now > compared_at + _COMPARE_SECONDS and not is_last
        is_due = is_quiet or now > looked_at + _LOOK_SECONDS
        if compare or (is_due and revision != book.revision):
            self._looked[offering] = book.revision, now
            self._compared.update({offering: (book.extent().results, now)} if compare else {})
            look_over(offering, compare=compare)
            if is_quiet:  # A collection would otherwise walk every class, during some request.
                gc.collect()
                gc.freeze()
