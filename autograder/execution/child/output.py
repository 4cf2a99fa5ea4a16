"""Where printed text goes."""

import io
import sys
from typing import Any

MAX_OUTPUT_BYTES = 1 << 20


class Output(io.RawIOBase):
    """Keeps the start of what is printed, and swallows the rest."""

    def __init__(self) -> None:
        self.kept = bytearray()

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        self.kept += data[: MAX_OUTPUT_BYTES - len(self.kept)]
        return len(data)

    def close(self) -> None:
        pass

    def capture(self) -> None:
        """Become standard output, whatever student code has done to it."""
        sys.stdout = io.TextIOWrapper(self, "utf-8", "replace", write_through=True)
        sys.stderr = io.TextIOWrapper(Output(), "utf-8", "replace")

    def capture_if_broken(self) -> None:
        if any(stream is None or getattr(stream, "closed", False) for stream in _streams()):
            self.capture()

    def text(self) -> str:
        return self.kept.decode(errors="replace")


def _streams() -> tuple[Any, Any]:
    return sys.stdout, sys.stderr
