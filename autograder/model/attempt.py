"""What someone handed in, once."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from msgspec import Struct

from autograder.model.results import Result, Status


class Sender(Struct, frozen=True, omit_defaults=True):
    """What the download says about who handed an attempt in, and when."""

    student: str
    """The LMS's id where there is one, so that it is the same in every download."""
    name: str = ""
    lms: str = ""
    aliases: tuple[str, ...] = ()
    time: datetime | None = None
    """Some downloads give no zone, and some no time at all."""
    late: bool = False
    return_path: str = ""
    """How a feedback file's path must start for the LMS to hand it back."""
    upload: int = 0
    """The LMS's number for the upload, where it gives one. Later uploads have higher ones."""
    people: tuple[int, ...] = ()
    """Where the sender had signed in, the gradebook's numbers for them and their group then."""


@dataclass(frozen=True)
class Contents:
    notebook: str = ""
    files: dict[str, bytes] = field(default_factory=dict)
    refused: Result | None = None
    """Why there is nothing to grade. The files are kept all the same."""
    passed_over: list[str] = field(default_factory=list)

    @cached_property
    def files_digest(self) -> str:
        summary = hashlib.sha256(repr((self.notebook, None)).encode())
        for name, data in sorted(self.files.items()):
            summary.update(repr((name, len(data))).encode())
            summary.update(data)
        return summary.hexdigest()

    @property
    def digest(self) -> str:
        """Of what staff see, so that a decision can tell when that has changed."""
        if self.refused:
            return hashlib.sha256((self.refused.problem + self.files_digest).encode()).hexdigest()
        return self.files_digest

    @property
    def digests(self) -> set[str]:
        """Each that a gradebook may know it by. A migrated refusal has only its problem's."""
        problems = [self.refused.problem] if self.refused else []
        return {self.digest, *(hashlib.sha256(text.encode()).hexdigest() for text in problems)}


@dataclass(frozen=True, slots=True)
class Attempt:
    id: int
    """They are numbered as they arrive."""
    sender: Sender
    digest: str
    files_digest: str
    """Empty where some of its files were never stored, so that it cannot be graded again."""
    origin: str
    """Stands for where staff keep the files. It is empty for an LMS's download."""
    is_refused: bool
    result: Result
    stored_at: str = ""
    """In ISO form. It was handed in no later than this."""
    earlier: Result | None = None
    """While it waits for a regrade, its last result, so that its answers can still be marked."""

    @property
    def lacks_result(self) -> bool:
        """Our own faults are always tried again."""
        return self.result.status in (Status.PENDING, Status.GRADER_FAULT)

    @property
    def can_be_graded(self) -> bool:
        return bool(self.files_digest) and not self.is_refused
