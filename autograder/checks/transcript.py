"""What one case of a check got back."""

import sys
from dataclasses import dataclass, field
from typing import Any

from autograder.execution.host.remote import Remote
from autograder.model.causes import Cause

_MOST_PARTS, _MOST_NUMBERS = 100, 20_000


@dataclass
class Uses:
    """What a case took from the notebook."""

    names: set[str] = field(default_factory=set)
    refusals: set[Cause] = field(default_factory=set)
    """Those that its own calls met."""
    choices: set[str] = field(default_factory=set)
    """The names whose values looked like a multiple-choice answer."""
    has_earlier_value: bool = False
    """It read a value as it stood at the question, which is not its last."""
    reads_data: bool = False
    """One of the names was bound to plain data, and not to a function or an object."""
    inputs: set[bytes] = field(default_factory=set)
    """In the reference's trial alone, a digest of each call's arguments, if they are data."""
    passes_objects: bool = False
    lends_files: bool = False

    def __or__(self, other: Uses) -> Uses:
        return Uses(
            self.names | other.names,
            self.refusals | other.refusals,
            self.choices | other.choices,
            self.has_earlier_value or other.has_earlier_value,
            self.reads_data or other.reads_data,
            self.inputs | other.inputs,
            self.passes_objects or other.passes_objects,
            self.lends_files or other.lends_files,
        )


@dataclass
class Called:
    """A call to one of the notebook's functions."""

    name: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    output: Any = None
    has_returned: bool = False


@dataclass
class Transcript:
    """Mistakes are recognised, and a check's crash is explained, by comparing these."""

    outputs: list[Any] = field(default_factory=list)
    evidence: list[Any] = field(default_factory=list)
    """What the check passed to `match_on`."""
    uses: Uses = field(default_factory=Uses)
    calls: list[Called] = field(default_factory=list)
    """They are kept only while each is small, and plain data."""
    kinds: set[str] = field(default_factory=set)
    """The classes of the student's objects that it was given stand-ins for."""
    wrote_files: bool = False
    """The student's code was given `tmp_path` to write in."""


def settled(value: Any) -> Any:
    """Return a value whose tensors no longer change, and hold on to no graph."""
    if not (torch := sys.modules.get("torch")) or isinstance(value, Remote):
        return value
    if isinstance(value, torch.Tensor):
        return value.detach().clone().requires_grad_(value.requires_grad)
    if type(value) in (list, tuple):
        return type(value)(map(settled, value))
    return {key: settled(part) for key, part in value.items()} if type(value) is dict else value


def small_copy(value: Any, depth: int = 0) -> Any:
    """Copy what a check may go on to change. Raise `TypeError` for all but small, plain data."""
    kind, np = type(value), sys.modules.get("numpy")
    if value is None or kind in (bool, int, float, str) or (np and issubclass(kind, np.generic)):
        return value
    if np and kind is np.ndarray and value.size <= _MOST_NUMBERS and value.dtype.kind != "O":
        return value.copy()
    if kind in (list, tuple, dict) and len(value) <= _MOST_PARTS and depth < 3:
        if kind is dict:
            return dict(small_copy(item, depth) for item in value.items())
        return kind(small_copy(part, depth + 1) for part in value)
    raise TypeError


def outline(value: Any) -> Any:
    """Stand in for a value that is too large to keep, with its type and shape where they count."""
    if isinstance(value, Remote):
        return value
    if (np := sys.modules.get("numpy")) and isinstance(value, np.ndarray):
        return np.broadcast_to(np.zeros((), value.dtype), value.shape)
    if isinstance(value, tuple) and len(value) <= _MOST_PARTS:
        return tuple(map(outline, value))
    return value if value is None or isinstance(value, float) else []
