"""Runs only the cases that students have in their handout."""

from collections.abc import Sequence

from msgspec.structs import replace

from autograder.execution.host.report import Report
from autograder.formats.format import PracticeJudge
from autograder.formats.otter.records import OtterTest
from autograder.formats.redaction import Redacting
from autograder.model.results import HAS_HIDDEN_TESTS, QuestionResult


def without_hidden_cases(test: OtterTest) -> OtterTest:
    """Each keeps its place, as an empty doctest, since a test function is known by its position."""
    cases = (replace(c, hidden=False, doctest="") if c.hidden else c for c in test.cases)
    return replace(test, cases=tuple(cases), source=test.public_source)


def without_hidden_results(judge: PracticeJudge, tests: Sequence[OtterTest]) -> Redacting:
    cases = {test.question: test.cases for test in tests}

    def visible(result: QuestionResult, _: Report) -> QuestionResult:
        pairs = zip(result.checks, cases[result.id], strict=True)
        checks = tuple(check for check, case in pairs if not case.hidden)
        if checks == result.checks:
            return result
        return QuestionResult(result.id, None, checks, withheld=HAS_HIDDEN_TESTS)

    return Redacting(judge, visible)
