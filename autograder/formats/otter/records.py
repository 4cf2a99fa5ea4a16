"""An assignment as Otter's own code has read it."""

from typing import Any

from msgspec import Struct


class OtterCase(Struct, frozen=True):
    id: str
    """From its code, since Otter names a doctest by its position."""
    name: str
    points: float
    hidden: bool
    doctest: str | None
    """None in the exception format."""
    success_message: str = ""
    failure_message: str = ""


class OtterTest(Struct, frozen=True):
    file: str
    """The file's stem, which is what `grader.check` names."""
    question: str
    points: float
    all_or_nothing: bool
    cases: tuple[OtterCase, ...]
    source: str
    public_source: str
    """An exception-format file with the bodies of its hidden cases removed."""


class Assigned(Struct, frozen=True):
    """What Otter Assign made of a master's configuration."""

    config: dict[str, Any]
    files: list[str]
