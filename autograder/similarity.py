"""Finds submissions that share unusual code. It is evidence for a person, and changes no score.

Code is reduced to tokens, with comments dropped and the student's own names made alike. Each run of
tokens is a shingle. Two submissions are similar when they share many that few others have.
"""

import builtins
import keyword
import re
import zlib
from array import array
from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct

SHINGLE_TOKENS = 12
SHORT_ANSWER_TOKENS = 70
"""A function this short is ignored, since there are few ways to write it."""
MIN_SHARED = 50
MIN_SHARE = 0.3
_MAX_CHARS = 200_000
_TOKEN = re.compile(
    r"""(?P<skip>\#[^\n]*|\"\"\"[\s\S]*?(?:\"\"\"|\Z)|'''[\s\S]*?(?:'''|\Z))|(?P<line>\n)"""
    r"""|(?P<text>"[^"\n]*"?|'[^'\n]*'?)|(?P<number>\d[\d.]*(?:e-?\d+)?)"""
    r"""|(?P<name>[^\W\d]\w*)|\.\w+|\S"""
)
_DEFINITION = re.compile(r"^(?=def |class )", re.M)
_ROUTINE = re.compile(r"\s*(import |from |grader\b)")
_KEPT_NAMES = {*keyword.kwlist, *dir(builtins)}


class Pair(Struct, frozen=True):
    first: str
    second: str
    share: float
    """The part of the shorter one's unusual code that the other has too."""


def own_code(cells: Iterable[str], handout: Iterable[str]) -> str:
    """Return what the student wrote, with the signatures that it stands under."""
    given = {line.strip() for cell in handout for line in cell.split("\n")} | {"...", ""}
    kept: list[str] = []
    for block in (block for cell in cells for block in _DEFINITION.split(cell[:_MAX_CHARS])):
        lines = block.split("\n")
        own = [line for line in lines if line.strip() not in given and not _ROUTINE.match(line)]
        if any(not line.lstrip().startswith("#") for line in own):
            signature = lines[:1] if _DEFINITION.match(block) and own[0] != lines[0] else []
            kept += signature + own
    return "\n".join(kept)[:_MAX_CHARS]


def _shingles(code: str) -> Iterator[tuple[int, int, int]]:
    """Yield each shingle's hash, and its first and last line."""
    line = 0
    for block in _DEFINITION.split(code):
        tokens, lines = [], []
        for found in _TOKEN.finditer(block):
            kind, token = found.lastgroup, found[0]
            if kind in ("skip", "line"):
                line += token.count("\n")
            else:
                tokens.append(token if kind is None or token in _KEPT_NAMES else kind)
                lines.append(line)
        if len(tokens) <= SHORT_ANSWER_TOKENS:
            continue
        for start in range(len(tokens) - SHINGLE_TOKENS + 1):
            end = start + SHINGLE_TOKENS
            yield zlib.crc32(" ".join(tokens[start:end]).encode()), lines[start], lines[end - 1]


def shingles(code: str) -> bytes:
    return array("I", sorted({hash for hash, _, _ in _shingles(code)})).tobytes()


def shared_lines(code: str, other: bytes) -> set[int]:
    theirs = set(array("I", other))
    return {n for hash, a, b in _shingles(code) if hash in theirs for n in range(a, b + 1)}


def similar_pairs(submissions: Mapping[str, bytes]) -> list[Pair]:
    """Pair each submission with its closest match, if that is close enough."""
    if len(submissions) < 2:
        return []
    import numpy as np

    students = list(submissions)
    sets = [np.frombuffer(data, np.uint32) for data in submissions.values()]
    hashes = np.concatenate(sets)
    order = np.argsort(hashes, kind="stable")
    hashes = hashes[order]
    owners = np.repeat(np.arange(len(sets), dtype=np.int32), [len(s) for s in sets])[order]
    del order
    # What more than this many write alike is the handout's, the lecture's, or the only way.
    crowd = min(max(len(sets) // 20, 6), max(len(sets) // 2, 2), 50)

    def unusual(own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        starts = hashes.searchsorted(own)
        counts = hashes.searchsorted(own, "right") - starts
        return starts[counts <= crowd], counts[counts <= crowd]

    sizes = np.array([len(unusual(own)[0]) for own in sets])
    pairs = {}
    for index in np.flatnonzero(sizes >= MIN_SHARED):
        starts, counts = unusual(sets[index])
        positions = np.repeat(starts - counts.cumsum() + counts, counts) + np.arange(counts.sum())
        others, shared = np.unique(owners[positions], return_counts=True)
        shares = shared / np.minimum(sizes[others], sizes[index])
        shares[(others == index) | (shared < MIN_SHARED)] = 0
        if shares.max() >= MIN_SHARE:
            first, second = sorted([students[index], students[others[shares.argmax()]]])
            pairs[first, second] = Pair(first, second, float(shares.max()))
    return sorted(pairs.values(), key=lambda pair: -pair.share)
