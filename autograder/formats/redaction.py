"""Stands between a practice judge and the student, and keeps back what a format says to."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from autograder.execution.host.report import Report
from autograder.formats.format import PracticeJudge
from autograder.model.notebook import Notebook
from autograder.model.results import QuestionResult


@dataclass(frozen=True)
class Redacting:
    judge: PracticeJudge
    redact: Callable[[QuestionResult, Report], QuestionResult]

    def judge_submission(
        self, name: str, notebook: Notebook, files: Mapping[str, bytes]
    ) -> tuple[list[QuestionResult], Report]:
        results, report = self.judge.judge_submission(name, notebook, files)
        return [self.redact(result, report) for result in results], report
