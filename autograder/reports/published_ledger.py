"""A ledger whose folder's sheet, pages and report follow each decision."""

import contextlib
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path

from autograder.reports.files import replace_file
from autograder.reports.publish import current_report, publish, publish_scores
from autograder.scoring.ledger import Ledger
from autograder.store.decisions import AnyChoice

_REPORT_SECONDS = 1
"""The report is slow to make, so it waits for a pause."""


class PublishedLedger(Ledger):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._report_timer = threading.Timer(0, self._publish_report)
        publish(self.book)

    def decide(
        self, kind: str, about: str, question: str, value: AnyChoice | None, seen: int, author: str
    ) -> int:
        with self._publishing():
            return super().decide(kind, about, question, value, seen, author)

    def decide_all(self, kind: str, values: Mapping[str, AnyChoice], author: str) -> None:
        with self._publishing():
            super().decide_all(kind, values, author)

    @contextlib.contextmanager
    def _publishing(self) -> Iterator[None]:
        self._report_timer.cancel()
        before = self.snapshot
        yield
        with self.book.transaction():
            publish_scores(self.book, self.snapshot, before)
        self._report_timer = threading.Timer(_REPORT_SECONDS, self._publish_report)
        self._report_timer.start()

    def _publish_report(self) -> None:
        report = current_report(self.book, snapshot := self.snapshot)
        with self.book.transaction():
            if self.snapshot is snapshot:
                replace_file(self.book.folder / "report.html", report)

    def close(self) -> None:
        self._report_timer.cancel()
        if self._report_timer.is_alive():
            self._report_timer.join()
        with contextlib.closing(self.book):
            publish(self.book)
