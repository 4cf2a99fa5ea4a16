"""A ledger whose folder's sheet and pages follow each decision at once."""

import contextlib
from pathlib import Path

from autograder.reports.publish import publish, publish_scores
from autograder.scoring.ledger import Ledger
from autograder.store.decisions import AnyChoice


class PublishedLedger(Ledger):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        publish(self.book)

    def decide(
        self, kind: str, about: str, question: str, value: AnyChoice | None, seen: int, author: str
    ) -> int:
        before = self.snapshot
        saved = super().decide(kind, about, question, value, seen, author)
        with self.book.transaction():
            publish_scores(self.book, self.snapshot, before)
        return saved

    def close(self) -> None:
        with contextlib.closing(self.book):
            publish(self.book)
