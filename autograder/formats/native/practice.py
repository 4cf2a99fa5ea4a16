"""Runs the checks on other inputs than the grade's, and withholds what would give those away.

The reference's trials on the two seeds show which checks really draw other inputs.
"""

from collections.abc import Mapping, Sequence
from enum import IntEnum, auto

from msgspec.structs import replace

from autograder.checks.examination import Examination
from autograder.checks.notebook_proxy import is_choice
from autograder.checks.suite import Check
from autograder.execution.host.report import Report
from autograder.formats.format import PracticeJudge
from autograder.model.notebook import Notebook
from autograder.model.results import CheckResult, Outcome, QuestionResult, only_whether_answered

_NO_DETAILS = (
    "This check uses the grade's own inputs, so it says no more until grades are released."
)


class Shown(IntEnum):
    """They run in this order, so that no message can carry out what a later check passes in."""

    EVERYTHING = auto()
    WHETHER_PASSED = auto()
    WHETHER_ANSWERED = auto()


class Practice:
    def __init__(
        self,
        judge: PracticeJudge,
        checks: Sequence[Check],
        graded: Examination,
        practised: Examination,
    ) -> None:
        self._judge = judge
        levels = [_level(number, check, graded, practised) for number, check in enumerate(checks)]
        self.rounds = [[n for n, own in enumerate(levels) if own is level] for level in Shown]
        self._levels: dict[str, list[Shown]] = {}
        for check, level in zip(checks, levels, strict=True):
            self._levels.setdefault(check.question, []).append(level)

    def judge_submission(
        self, name: str, notebook: Notebook, files: Mapping[str, bytes]
    ) -> tuple[list[QuestionResult], Report]:
        results, report = self._judge.judge_submission(name, notebook, files)
        return [self._redacted(result, results) for result in results], report

    def _redacted(self, result: QuestionResult, others: list[QuestionResult]) -> QuestionResult:
        pairs = list(zip(result.checks, self._levels.get(result.id, ()), strict=True))
        if any(check.outcome is Outcome.GRADER_FAULT for check in result.checks):
            return result  # Nothing of such a run is shown.
        checks = tuple(
            check if level is Shown.EVERYTHING else _whether_passed(check)
            for check, level in pairs
            if level is not Shown.WHETHER_ANSWERED
        )
        said = [check.message for check, level in pairs if level is Shown.EVERYTHING]
        advice = result.advice if result.advice in said else next(filter(None, said), "")
        if guessable := [check for check, level in pairs if level is Shown.WHETHER_ANSWERED]:
            is_answered = all(check.outcome is not Outcome.NOT_ANSWERED for check in guessable)
            withheld = only_whether_answered(is_answered)
            return QuestionResult(result.id, None, checks, advice, withheld=withheld)
        # A hint with no mistake of its own points to another question's, which may be withheld.
        is_own = result.mistake or not any(self._is_withheld(o) for o in others if o.mistake)
        return replace(result, checks=checks, advice=advice, hint=result.hint if is_own else "")

    def _is_withheld(self, result: QuestionResult) -> bool:
        return Shown.WHETHER_ANSWERED in self._levels[result.id]


def _level(number: int, check: Check, graded: Examination, practised: Examination) -> Shown:
    cases = [(number, position) for position in range(len(check.cases))]
    uses = [graded.uses[case] for case in cases]
    if check.is_choice or any(used.reads_data or not used.inputs for used in uses):
        return Shown.WHETHER_ANSWERED
    has_other_inputs = all(graded.uses[c].inputs != practised.uses[c].inputs for c in cases)
    if has_other_inputs and not any(used.lends_files for used in uses):
        return Shown.EVERYTHING
    outputs = [output for case in cases for output in graded.transcripts[case].outputs]
    return Shown.WHETHER_ANSWERED if all(map(is_choice, outputs)) else Shown.WHETHER_PASSED


def _whether_passed(check: CheckResult) -> CheckResult:
    if check.passed:
        return check
    outcome = Outcome.PARTIAL if check.share else Outcome.FAILED
    return replace(check, outcome=outcome, message=_NO_DETAILS)
