"""What an LMS makes of the top-level files and folders of a download."""

from dataclasses import dataclass

from autograder.lms.files import File
from autograder.model.attempt import Sender

Items = dict[str, list[File]]
"""Each top-level name, with the files at or below it."""


@dataclass(frozen=True)
class Claim:
    senders: list[Sender]
    """Several for a group, and none for the LMS's own paperwork."""
    files: list[File]


PAPERWORK = Claim([], [])


def inside(files: list[File], loose_name: str | None) -> list[File]:
    """Drop the LMS's part of the path, whether that is a folder or the start of a name."""
    return [file.at(*(file.parts[1:] or [loose_name or file.parts[0]])) for file in files]
