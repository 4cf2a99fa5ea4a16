"""Notices when an answer calls into a package that its question forbids."""

import sys
from collections.abc import Sequence
from types import FrameType

from autograder.runtime.imports import when_imported


class ForbiddenCall(BaseException):
    pass


class ShortcutWatch:
    """Tracing slows Python down, so it starts only once a forbidden package is loaded."""

    def __init__(self) -> None:
        self._hooked: set[str] = set()
        self._prefixes: tuple[str, ...] = ()
        self._used = ""

    def start(self, forbidden: Sequence[str]) -> None:
        self._prefixes, self._used = tuple(f"{name}." for name in forbidden), ""
        for name in set(forbidden) - self._hooked:
            self._hooked.add(name)
            when_imported(name, lambda _: sys.settrace(self._trace) if self._prefixes else None)
        if any(name in sys.modules for name in forbidden):
            sys.settrace(self._trace)

    def stop(self) -> None:
        # Raised here and not at the call, where the answer could catch it.
        sys.settrace(None)
        self._prefixes = ()
        if self._used:
            raise ForbiddenCall(self._used)

    def _trace(self, frame: FrameType, event: str, arg: object) -> None:
        module = f"{frame.f_globals.get('__name__')}."
        if not self._used and module.startswith(self._prefixes) and not _is_importing(frame):
            self._used = next(p for p in self._prefixes if module.startswith(p))[:-1]


def _is_importing(frame: FrameType | None) -> bool:
    if frame and frame.f_code.co_name == "__getattr__":  # A package's lazy submodules.
        return True
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None
