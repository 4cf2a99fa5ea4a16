"""The calls that a question's checks made, each beside what the reference gave."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from autograder.checks.examination import CaseId, Examination
from autograder.checks.memo import key_of
from autograder.checks.transcript import Called


@dataclass(frozen=True)
class Call:
    name: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    output: Any
    expected: Any
    passed: bool


def calls_in(found: Examination, expected: Examination, cases: Collection[CaseId]) -> list[Call]:
    """A case ends at its first failure, so of a failed one only the last call is known to fail."""
    return [call for case in cases for call in _of_case(found, expected, case)]


def _of_case(found: Examination, expected: Examination, case: CaseId) -> Iterator[Call]:
    pairs = list(zip(found.transcripts[case].calls, expected.transcripts[case].calls, strict=False))
    has_failed = case in found.failures
    for own, theirs in pairs[-1:] if has_failed else pairs:
        if own.has_returned and theirs.has_returned and (not has_failed or _is_same(own, theirs)):
            yield Call(own.name, own.args, own.kwargs, own.output, theirs.output, not has_failed)


def _is_same(own: Called, theirs: Called) -> bool:
    """A check may pass one call's result on to the next, and the two sides then part."""
    digest = key_of(own.name, own.args, own.kwargs)
    return digest is not None and digest == key_of(theirs.name, theirs.args, theirs.kwargs)
