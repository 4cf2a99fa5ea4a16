"""Runs the tests as they were released, without their hidden parts."""

from collections.abc import Sequence

from msgspec.structs import replace

from autograder.execution.host.report import Report
from autograder.formats.format import PracticeJudge
from autograder.formats.master import python_statements
from autograder.formats.nbgrader.source import ANSWER_ROLES, Role, SourceNotebook
from autograder.formats.redaction import Redacting
from autograder.model.results import HAS_HIDDEN_TESTS, QuestionResult


def as_released(source: SourceNotebook) -> SourceNotebook:
    cells = (
        cell if cell.role in ANSWER_ROLES else replace(cell, source=source.released(cell))
        for cell in source.cells
    )
    return replace(source, cells=tuple(cells))


def without_hidden_results(judge: PracticeJudge, sources: Sequence[SourceNotebook]) -> Redacting:
    has_visible_part = {
        cell.question: bool(python_statements(source.released(cell)))
        for source in sources
        for cell in source.cells
        if cell.role is Role.TEST and source.hidden_lines(cell)
    }

    def visible(result: QuestionResult, _: Report) -> QuestionResult:
        if result.id not in has_visible_part:  # It has no hidden one.
            return result
        shown = result.checks if has_visible_part[result.id] else ()
        checks = tuple(replace(check, title="The visible tests") for check in shown)
        return QuestionResult(result.id, None, checks, result.advice, withheld=HAS_HIDDEN_TESTS)

    return Redacting(judge, visible)
