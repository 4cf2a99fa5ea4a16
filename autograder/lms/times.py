"""Reads the times that downloads give."""

import contextlib
import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo


def parse_as(text: str, form: str) -> datetime | None:
    try:
        return datetime.strptime(text, form)
    except ValueError:
        return None


def parse_time(text: str) -> datetime | None:
    """Read an ISO time followed by Z, an offset, a zone's name, or nothing for UTC."""
    stamp, zone = re.fullmatch(r"(?s)\s*(.*?)(?: ([A-Za-z]\S*))?\s*", text[:200]).groups()  # type: ignore[union-attr]
    with contextlib.suppress(ValueError, LookupError, OSError):
        time = datetime.fromisoformat(re.sub(r" (?=[+-]\d)", "", stamp))
        return (
            time
            if time.tzinfo
            else time.replace(tzinfo=UTC if zone in (None, "Z") else ZoneInfo(zone))
        )
    return None
