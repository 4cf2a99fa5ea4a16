"""Keeps an older download from undoing a submission that has come in since."""

from collections.abc import Mapping

from autograder.gradebook.store import Gradebook
from autograder.intake.download import Download
from autograder.intake.submission import Sender
from autograder.text import listing


def drop_superseded(
    download: Download, digests: Mapping[str, str], origin: str, book: Gradebook
) -> None:
    """`origin` stands for the paths that the run was given."""
    known = {sender.student: sender for sender in book.senders()}
    # A submission that is graded on its own is meant, even if it goes back to earlier files.
    replaced = book.replaced_from_elsewhere(origin) if len(download.submissions) > 1 else set()

    def is_superseded(new: Sender) -> bool:
        old = known.get(new.student)
        if old and old.lms == new.lms and old.time and new.time and old.time != new.time:
            return old.time > new.time
        return (new.student, digests[new.student]) in replaced

    if older := {s.sender.student for s in download.submissions if is_superseded(s.sender)}:
        download.submissions = [s for s in download.submissions if s.sender.student not in older]
        download.notices.append(f"A later attempt is already graded for: {listing(sorted(older))}.")
