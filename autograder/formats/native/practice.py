"""Runs the checks on other inputs than the grade's, and withholds what would give those away.

The reference's trials on the two seeds show which checks really draw other inputs.
"""

from enum import IntEnum, auto

from msgspec.structs import replace

from autograder.checks.examination import Examination
from autograder.checks.notebook_proxy import is_choice
from autograder.checks.suite import Check, Suite
from autograder.execution.host.report import Report
from autograder.model.assignment import Assignment
from autograder.model.results import (
    SCORED_LATER,
    CheckResult,
    Outcome,
    QuestionResult,
    only_whether_answered,
)

_NO_DETAILS = (
    "This check uses the grade's own inputs, so it says no more until grades are released."
)


class Shown(IntEnum):
    EVERYTHING = auto()
    WHETHER_PASSED = auto()
    """These run afterwards, so that no message can carry out what they pass in."""
    NOTHING = auto()
    """These are not run, since even how far one gets would tell of the answer."""


class Practice:
    def __init__(
        self,
        assignment: Assignment,
        suite: Suite,
        graded: Examination,
        practised: Examination,
    ) -> None:
        levels = [_level(n, check, graded, practised) for n, check in enumerate(suite.checks)]
        run = (Shown.EVERYTHING, Shown.WHETHER_PASSED)
        self.rounds = [[n for n, own in enumerate(levels) if own is level] for level in run]
        self._levels: dict[str, list[Shown]] = {}
        for check, level in zip(suite.checks, levels, strict=True):
            self._levels.setdefault(check.question, []).append(level)
        self._withheld = {
            question.id: graded.names[question.id].intersection(question.names)
            for question in assignment.questions
            if Shown.NOTHING in self._levels.get(question.id, ())
        }
        """Each question whose score is withheld, with the names that hold its answer."""
        self.unchecked_names = {name for names in self._withheld.values() for name in names}

    def redacted(self, result: QuestionResult, report: Report) -> QuestionResult:
        pairs = list(zip(result.checks, self._levels.get(result.id, ()), strict=True))
        if any(check.outcome is Outcome.GRADER_FAULT for check in result.checks):
            return result  # Nothing of such a run is shown.
        checks = tuple(
            check if level is Shown.EVERYTHING else _whether_passed(check)
            for check, level in pairs
            if level is not Shown.NOTHING
        )
        said = [check.message for check, level in pairs if level is Shown.EVERYTHING]
        advice = result.advice if result.advice in said else next(filter(None, said), "")
        if (names := self._withheld.get(result.id)) is None:
            return replace(result, checks=checks, advice=advice)
        is_answered = names.isdisjoint(report.blank_names)
        withheld = only_whether_answered(is_answered) if names else SCORED_LATER
        return QuestionResult(
            result.id,
            None,
            checks,
            advice,
            hint=result.hint,
            example=result.example,
            withheld=withheld,
        )


def has_other_inputs(number: int, check: Check, graded: Examination, other: Examination) -> bool:
    """Whether no call that a check makes for the grade is among those of another trial."""
    cases = [(number, position) for position in range(len(check.cases))]
    uses = [graded.uses[case] for case in cases]
    in_other = {digest for case in cases for digest in other.uses[case].inputs}
    return all(u.inputs and u.inputs.isdisjoint(in_other) and not u.lends_files for u in uses)


def _level(number: int, check: Check, graded: Examination, practised: Examination) -> Shown:
    cases = [(number, position) for position in range(len(check.cases))]
    uses = [graded.uses[case] for case in cases]
    passes_nothing = any(not (used.inputs or used.passes_objects) for used in uses)
    if check.is_choice or passes_nothing or any(used.reads_data for used in uses):
        return Shown.NOTHING
    if has_other_inputs(number, check, graded, practised):
        return Shown.EVERYTHING
    outputs = [output for case in cases for output in graded.transcripts[case].outputs]
    is_guessable = all(map(is_choice, outputs)) and all(
        graded.uses[case].inputs == practised.uses[case].inputs for case in cases
    )
    return Shown.NOTHING if is_guessable else Shown.WHETHER_PASSED


def _whether_passed(check: CheckResult) -> CheckResult:
    if check.passed:
        return check
    outcome = Outcome.PARTIAL if check.share else Outcome.FAILED
    return replace(check, outcome=outcome, message=_NO_DETAILS)
