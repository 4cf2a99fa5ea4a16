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
_LARGEST_CROWD = 100
"""It bounds the time that a large class takes."""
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


class Ring(Struct, frozen=True):
    """Submissions that are linked by similar pairs."""

    students: list[str]
    closest: Pair


def rings_of(pairs: Iterable[Pair]) -> list[Ring]:
    """Return them with the largest first."""
    ring_of: dict[str, list[str]] = {}
    pairs = sorted(pairs, key=lambda pair: -pair.share)
    for pair in pairs:
        small, large = sorted((ring_of.get(s, [s]) for s in (pair.first, pair.second)), key=len)
        if small is not large:
            large += small
            ring_of |= dict.fromkeys([large[0], *small], large)
    closest = {ring_of[pair.first][0]: pair for pair in reversed(pairs)}
    rings = (Ring(sorted(ring_of[student]), pair) for student, pair in closest.items())
    return sorted(rings, key=lambda ring: (-len(ring.students), -ring.closest.share))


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

    # What more than this many write alike is the handout's, the lecture's, or the only way.
    crowd = min(max(len(submissions) // 20, 6), max(len(submissions) // 2, 2))
    # Exact copies count once, so that a large ring of them is not taken for such a crowd.
    alike: dict[bytes, list[str]] = {}
    for student, data in submissions.items():
        alike.setdefault(data, []).append(student)
    copies = {own[0]: own[1:] for own in alike.values() if len(own) <= crowd}
    repeats = {student for own in copies.values() for student in own}
    students = [student for student in submissions if student not in repeats]
    sets = [np.frombuffer(submissions[student], np.uint32) for student in students]
    crowd = min(crowd, _LARGEST_CROWD)
    hashes = np.concatenate(sets)
    order = np.argsort(hashes, kind="stable")
    hashes = hashes[order]
    owners = np.repeat(np.arange(len(sets), dtype=np.int32), [len(s) for s in sets])[order]
    del order

    def unusual(own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        starts = hashes.searchsorted(own)
        counts = hashes.searchsorted(own, "right") - starts
        return starts[counts <= crowd], counts[counts <= crowd]

    sizes = np.array([len(unusual(own)[0]) for own in sets])
    pairs = {}
    for index in np.flatnonzero(sizes >= MIN_SHARED):
        for copy in copies.get(students[index], ()):
            first, second = sorted([students[index], copy])
            pairs[first, second] = Pair(first, second, 1.0)
        starts, counts = unusual(sets[index])
        positions = np.repeat(starts - counts.cumsum() + counts, counts) + np.arange(counts.sum())
        others, shared = np.unique(owners[positions], return_counts=True)
        shares = shared / np.minimum(sizes[others], sizes[index])
        shares[(others == index) | (shared < MIN_SHARED)] = 0
        if shares.max() >= MIN_SHARE:
            first, second = sorted([students[index], students[others[shares.argmax()]]])
            pairs[first, second] = Pair(first, second, float(shares.max()))
    return sorted(pairs.values(), key=lambda pair: -pair.share)
