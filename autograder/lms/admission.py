"""Stores what a download holds that the gradebook does not, as new attempts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from autograder.lms.download import Download
from autograder.lms.roster import stored_roster
from autograder.lms.submission import Submission
from autograder.model.attempt import Attempt, Contents, Sender
from autograder.model.person import loose_id
from autograder.store.gradebook import SERVED, Gradebook
from autograder.text import listing


def admit(download: Download, origin: str, book: Gradebook, notebooks: Sequence[str]) -> list[str]:
    """Return what the TA should be told. `origin` stands for the paths that the run was given."""
    admission = _Admission(book, origin, is_lone=len(download.submissions) == 1)
    with book.transaction():
        for submission in download.submissions:
            admission.admit(submission, submission.load(notebooks=notebooks))
    notices = admission.notices
    if admission.older:
        notices.append(f"A later attempt is already here for: {listing(sorted(admission.older))}.")
    if admission.undoing:
        notices.append(f"Passed over, as replaced since: {listing(sorted(admission.undoing))}.")
    return notices


class _Admission:
    def __init__(self, book: Gradebook, origin: str, *, is_lone: bool) -> None:
        self.notices: list[str] = []
        self.older: set[str] = set()
        self.undoing: set[str] = set()
        self._book, self._origin, self._is_lone = book, origin, is_lone
        self._replaced_long_ago = book.replaced_long_ago()
        self._roster = None
        if book.fact(SERVED) and (text := book.fact("roster")) and (outline := book.outline):
            self._roster = stored_roster(text).under(outline.settings)
            self._numbers = book.number_people(self._roster.people)
        self._known: dict[str, list[Attempt]] = defaultdict(list)
        for attempt in book.attempts(fingerprint=""):
            self._known[attempt.sender.student].append(attempt)

    def admit(self, submission: Submission, contents: Contents) -> None:
        sender = submission.sender
        student, known = sender.student, self._known[sender.student]
        self.notices += [f"{student}: passed over {file}." for file in contents.passed_over]
        # What a student hands in again is no replacement by staff.
        origin = "" if sender.lms and not submission.conflict else self._origin
        if people := self._members_behind(sender):
            sender = structs.replace(sender, people=people)
        elif known and (submission.conflict or not (sender.lms or sender.time)):
            sender = _as_last_sent(sender, known)  # A bare file does not say who sent it, or when.
        digests, files_digest = contents.digests, contents.files_digest
        same = [
            attempt
            for attempt in known
            if attempt.digest in digests
            and attempt.sender.time == sender.time
            and attempt.files_digest in ("", files_digest)
        ]
        if not self._is_lone and self._would_undo(digests, sender, same):
            self.undoing.add(student)
        elif any(_is_earlier_upload(attempt, sender, known[-1]) for attempt in same):
            self.older.add(student)
        elif same and (same[-1] is known[-1] or (submission.sender.time and not self._is_lone)):
            self._update(same[-1], sender, contents, origin)
        else:
            if any(_is_later(attempt.sender, sender) for attempt in known):
                self.older.add(student)
            known.append(self._book.add_attempt(sender, contents, origin))

    def _members_behind(self, sender: Sender) -> tuple[int, ...]:
        """In a served course, a file under a student's id is their group's, as that now stands."""
        if self._roster is None or sender.lms:
            return ()
        found = self._roster.find(sender)
        if len(found) != 1 or loose_id(sender.student) not in map(loose_id, found[0].ids.values()):
            return ()
        return tuple(self._numbers[person] for person in self._roster.with_partners(found[0]))

    def _would_undo(self, digests: set[str], sender: Sender, same: list[Attempt]) -> bool:
        """Whether staff have since put other files in the place of these, from somewhere else."""
        known = self._known[sender.student]
        if not known or known[-1].origin in ("", self._origin) or known[-1] in same:
            return False
        if any((sender.student, digest) in self._replaced_long_ago for digest in digests):
            return known[-1].digest not in digests and known[-1].sender.time == sender.time
        return bool(same) and any(a.id > same[-1].id and not a.is_refused for a in known)

    def _update(self, attempt: Attempt, sender: Sender, contents: Contents, origin: str) -> None:
        if not attempt.files_digest:
            self._book.complete_files(attempt.id, contents)
        sender = structs.replace(sender, people=attempt.sender.people)
        if (attempt.sender, attempt.origin) != (sender, origin):
            self._book.correct_sender(attempt.id, sender, origin)
            known = self._known[sender.student]
            known[known.index(attempt)] = replace(attempt, sender=sender, origin=origin)


def _is_earlier_upload(attempt: Attempt, sender: Sender, last: Attempt) -> bool:
    """Canvas gives no time, but numbers each upload. A migrated attempt has no number."""
    is_that_upload = sender.upload > 0 and attempt.sender.upload in (0, sender.upload)
    return is_that_upload and last.sender.upload not in (0, sender.upload)


def _is_later(first: Sender, second: Sender) -> bool:
    return first.lms == second.lms and bool(first.time and second.time and first.time > second.time)


def _as_last_sent(sender: Sender, known: list[Attempt]) -> Sender:
    last = known[-1].sender
    for attempt in known:
        last = attempt.sender if _is_later(attempt.sender, last) else last
    return last
