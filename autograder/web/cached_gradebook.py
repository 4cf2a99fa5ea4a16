"""The gradebook as the review pages use it: kept in memory, and published after each change."""

from dataclasses import replace
from pathlib import Path

from autograder.reports.publish import publish, publish_scores
from autograder.scoring.snapshot import Snapshot
from autograder.store.decisions import AnyChoice
from autograder.store.gradebook import Gradebook


class CachedGradebook:
    def __init__(self, results: Path) -> None:
        self.book = Gradebook(results)
        self._revision = self.book.revision
        self._snapshot = publish(self.book)

    @property
    def snapshot(self) -> Snapshot:
        if (revision := self.book.revision) != self._revision:  # A run, or another marker.
            self._revision, self._snapshot = revision, Snapshot.of(self.book)
        return self._snapshot

    def decide(
        self, kind: str, subject: str, question: str, value: AnyChoice | None, seen: int
    ) -> None:
        before = self.snapshot
        self.book.decide(kind, subject, question, value, seen=seen)
        with self.book.transaction():
            self._snapshot = replace(self.snapshot, decisions=self.book.decisions())
            publish_scores(self.book, self._snapshot, before)

    def close(self) -> None:
        publish(self.book)
        self.book.close()
