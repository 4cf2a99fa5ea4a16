"""Runs the tests as they were released, without their hidden parts."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from autograder.execution.host.report import Report
from autograder.formats.format import PracticeJudge
from autograder.formats.master import python_statements
from autograder.formats.nbgrader.source import ANSWER_ROLES, Role, SourceNotebook
from autograder.model.notebook import Notebook
from autograder.model.results import HAS_HIDDEN_TESTS, QuestionResult


def as_released(source: SourceNotebook) -> SourceNotebook:
    cells = (
        cell if cell.role in ANSWER_ROLES else replace(cell, source=source.released(cell))
        for cell in source.cells
    )
    return replace(source, cells=tuple(cells))


class Practice:
    def __init__(self, judge: PracticeJudge, sources: Sequence[SourceNotebook]) -> None:
        self._judge = judge
        self._has_visible_part = {
            cell.question: bool(python_statements(source.released(cell)))
            for source in sources
            for cell in source.cells
            if cell.role is Role.TEST and source.hidden_lines(cell)
        }
        """For each test that has a hidden one."""

    def judge_submission(
        self, name: str, notebook: Notebook, files: Mapping[str, bytes]
    ) -> tuple[list[QuestionResult], Report]:
        results, report = self._judge.judge_submission(name, notebook, files)
        return list(map(self._visible, results)), report

    def _visible(self, result: QuestionResult) -> QuestionResult:
        if result.id not in self._has_visible_part:
            return result
        shown = result.checks if self._has_visible_part[result.id] else ()
        checks = tuple(replace(check, title="The visible tests") for check in shown)
        return QuestionResult(result.id, None, checks, result.advice, withheld=HAS_HIDDEN_TESTS)
