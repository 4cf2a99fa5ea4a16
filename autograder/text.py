"""Small helpers for the wording of messages."""

import difflib
import math
import re
from collections.abc import Iterable


def clip(text: str, limit: int) -> str:
    """Shorten untrusted text, and drop the lone surrogates that UTF-8 cannot hold."""
    short = text if len(text) <= limit else text[: limit - 1] + "…"
    return short.encode(errors="replace").decode()


def suggest(name: str, known: Iterable[str]) -> str:
    """Return " Did you mean …?" for a near miss, or nothing."""
    by_lower = {candidate.lower(): candidate for candidate in known}
    near = difflib.get_close_matches(name.lower(), by_lower, n=1, cutoff=0.7) or [
        lower for lower in by_lower if len(lower) > 3 and (lower in name or name in lower)
    ]
    return f" Did you mean `{by_lower[near[0]]}`?" if near else ""


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def points(value: float | None) -> str:
    """Format a score without float noise. No score is the empty string, never 0."""
    return "" if value is None else f"{value:.4f}".rstrip("0").rstrip(".")


def as_number(text: str) -> float:
    """Read a number as people type it, with either decimal mark. Anything else is NaN."""
    plain = text.strip().replace(",", ".").replace("−", "-")
    return (
        float(plain) if re.fullmatch(r"[-+]?(\d{1,12}\.?\d{0,20}|\.\d{1,20})", plain) else math.nan
    )


def signed(value: float) -> str:
    return ("−" if value < 0 else "+") + points(abs(value))


def amount(value: float) -> str:
    """Write a size to two figures, as in 0.00054 or 1,300. Only extremes get an exponent."""
    rounded = float(f"{value:.2g}")
    if rounded and not 1e-9 <= abs(rounded) < 1e12:
        return f"{rounded:.2g}"
    return f"{rounded:,.12f}".rstrip("0").rstrip(".")


def labelled(name: str, id: str) -> str:
    return f"{name} ({id})" if name not in ("", id) else id


def listing(items: Iterable[str], most: int = 8) -> str:
    names = list(items)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(clip(name, 80) for name in names[:most]) + more
