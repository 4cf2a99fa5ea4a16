"""What one case of a check got back."""

import sys
from dataclasses import dataclass, field
from typing import Any

_MOST_PARTS = 100


@dataclass
class Transcript:
    """Mistakes are recognised, and a check's crash is explained, by comparing these."""

    outputs: list[Any] = field(default_factory=list)
    evidence: list[Any] = field(default_factory=list)
    """What the check passed to `match_on`."""


def outline(value: Any) -> Any:
    """Stand in for a value that is too large to keep, with its type and shape where they count."""
    if (np := sys.modules.get("numpy")) and isinstance(value, np.ndarray):
        return np.broadcast_to(np.zeros((), value.dtype), value.shape)
    if isinstance(value, tuple) and len(value) <= _MOST_PARTS:
        return tuple(map(outline, value))
    return value if value is None or isinstance(value, float) else []
