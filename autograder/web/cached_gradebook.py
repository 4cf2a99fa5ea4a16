"""The gradebook as the review pages use it: kept in memory, and published after each change."""

import contextlib
from dataclasses import replace
from pathlib import Path

from autograder.reports.publish import publish, publish_scores
from autograder.scoring.snapshot import Snapshot
from autograder.store.decisions import AnyChoice
from autograder.store.gradebook import Gradebook


class CachedGradebook:
    def __init__(self, results: Path, author: str) -> None:
        self._author = author
        self.book = Gradebook(results)
        self._revision = self.book.revision
        self._snapshot = publish(self.book)

    @property
    def snapshot(self) -> Snapshot:
        if (revision := self.book.revision) != self._revision:  # A run, or another marker.
            self._revision, self._snapshot = revision, Snapshot.of(self.book)
        return self._snapshot

    def decide(
        self, kind: str, about: str, question: str, value: AnyChoice | None, seen: int
    ) -> int:
        """Return the decision's version."""
        before = self.snapshot
        subjects = before.subjects(kind, about)
        saved = self.book.decide(kind, subjects, question, value, author=self._author, seen=seen)
        with self.book.transaction():
            self._snapshot = replace(self.snapshot, decisions=self.book.decisions())
            publish_scores(self.book, self._snapshot, before)
        return saved

    def close(self) -> None:
        with contextlib.closing(self.book):
            publish(self.book)
