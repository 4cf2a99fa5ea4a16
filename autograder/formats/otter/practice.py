"""Runs only the cases that students have in their handout."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from autograder.execution.host.report import Report
from autograder.formats.format import PracticeJudge
from autograder.formats.otter.records import OtterTest
from autograder.model.notebook import Notebook
from autograder.model.results import HAS_HIDDEN_TESTS, QuestionResult


def without_hidden_cases(test: OtterTest) -> OtterTest:
    """Each keeps its place, as an empty doctest, since a test function is known by its position."""
    cases = (replace(c, hidden=False, doctest="") if c.hidden else c for c in test.cases)
    return replace(test, cases=tuple(cases), source=test.public_source)


class Practice:
    def __init__(self, judge: PracticeJudge, tests: Sequence[OtterTest]) -> None:
        self._judge, self._cases = judge, {test.question: test.cases for test in tests}

    def judge_submission(
        self, name: str, notebook: Notebook, files: Mapping[str, bytes]
    ) -> tuple[list[QuestionResult], Report]:
        results, report = self._judge.judge_submission(name, notebook, files)
        return list(map(self._visible, results)), report

    def _visible(self, result: QuestionResult) -> QuestionResult:
        pairs = zip(result.checks, self._cases[result.id], strict=True)
        checks = tuple(check for check, case in pairs if not case.hidden)
        if checks == result.checks:
            return result
        return QuestionResult(result.id, None, checks, withheld=HAS_HIDDEN_TESTS)
