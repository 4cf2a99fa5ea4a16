"""Sets a run's submissions against those that the gradebook already holds."""

from collections.abc import Mapping

from autograder.lms.download import Download
from autograder.lms.prescan import Prescan
from autograder.lms.submission import Sender, Submission
from autograder.store.gradebook import Arrival, Gradebook
from autograder.text import listing


def admit(download: Download, found: Prescan, origin: str, book: Gradebook) -> list[Arrival]:
    """Take out of the download what would undo later work, and return what is to be recorded.

    `origin` stands for the paths that the run was given.
    """
    known = {sender.student: sender for sender in book.senders()}
    # A submission that is graded on its own is meant, even if it goes back to earlier files.
    replaced = book.replaced_from_elsewhere(origin) if len(download.submissions) > 1 else set()
    older, undoing = set(), set()
    for new in (submission.sender for submission in download.submissions):
        old = known.get(new.student)
        if old and old.lms == new.lms and old.time and new.time and old.time != new.time:
            if old.time > new.time:
                older.add(new.student)
        elif (new.student, found.digests[new.student]) in replaced:
            undoing.add(new.student)
    if older:
        download.notices.append(f"A later attempt is already graded for: {listing(sorted(older))}.")
    if undoing:
        download.notices.append(f"Passed over, as replaced since: {listing(sorted(undoing))}.")
    dropped = older | undoing
    download.submissions = [s for s in download.submissions if s.sender.student not in dropped]
    return [_arrival(submission, known, found, origin) for submission in download.submissions]


def _arrival(
    submission: Submission, known: Mapping[str, Sender], found: Prescan, origin: str
) -> Arrival:
    sender = submission.sender
    if sender.lms and not submission.conflict:
        origin = ""  # What a student hands in again is no replacement.
    elif sender.time is None or submission.conflict:
        sender = known.get(sender.student, sender)  # A bare file does not say who sent it, or when.
    digest, replaces = found.digests[sender.student], sender.student not in found.refused
    return Arrival(sender, digest, origin, replaces)
