"""Reasons for a failure that may lie with the grader's machine or the assignment."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice

from autograder.text import clip

_MOST_CAUSES = 20
_NUMBER = re.compile(r"\b(0x[0-9a-f]+|\d[\d.e+-]*)\b")
_ALWAYS_THE_STUDENTS = ("AssertionError", "NotImplementedError", "NothingInstalled", "SystemExit")


class Kind(StrEnum):
    PACKAGE = "package"
    FILE = "file"
    OWN_PATH = "own-path"
    NETWORK = "network"
    GPU = "gpu"
    KEYBOARD = "keyboard"
    DENIED = "denied"
    FULL_DISK = "full-disk"
    ERROR = "error"
    """Any other. It is the student's own, unless much of the class meets it too."""


_WORDING = {
    Kind.PACKAGE: "`{}` cannot be imported",
    Kind.FILE: "the file `{}` is missing",
    Kind.OWN_PATH: "a path on another machine",
    Kind.NETWORK: "there is no network",
    Kind.GPU: "there is no GPU",
    Kind.KEYBOARD: "there is no keyboard",
    Kind.DENIED: "the sandbox denied a call",
    Kind.FULL_DISK: "the disk is full",
    Kind.ERROR: "{}",
}


@dataclass(frozen=True, order=True)
class Cause:
    kind: Kind
    subject: str = ""
    """The package, the file or the error."""
    example: str = ""
    """What one submission met. Causes that differ only in this are one cause to staff."""

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.subject}"

    def __str__(self) -> str:
        wording = _WORDING[self.kind].format(self.subject)
        return f"{wording} ({self.example})" if self.example else wording


def of_error(kind: str, text: str) -> Cause | None:
    """Spell an error so that two students who meet it on other data have the same cause."""
    if kind in _ALWAYS_THE_STUDENTS or "ellipsis" in text.lower():
        return None
    line = _NUMBER.sub("…", text.strip().partition("\n")[0][:160])
    return Cause(Kind.ERROR, f"{kind}: {line}".removesuffix(": "))


def to_data(causes: Iterable[Cause]) -> list[tuple[str, str, str]]:
    return [(cause.kind.value, cause.subject, cause.example) for cause in sorted(causes)]


def from_data(data: Iterable[tuple[str, str, str]]) -> set[Cause]:
    """Read what a student's process sent, which may be anything of this shape."""
    return {
        Cause(Kind(kind), clip(subject, 200), clip(example, 200))
        for kind, subject, example in islice(data, _MOST_CAUSES)
        if kind in _WORDING
    }
