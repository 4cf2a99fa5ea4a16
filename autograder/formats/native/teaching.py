"""Adds to an examination what helps a student to mend it: hints, and small failing calls."""

import contextlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from autograder.checks.context import CheckContext
from autograder.checks.diagnosis.calls import calls_in
from autograder.checks.diagnosis.example import as_code
from autograder.checks.diagnosis.hint import hint_for, parameters_of
from autograder.checks.examination import CaseId, Examination, run_checks
from autograder.checks.memo import Memo
from autograder.checks.programs import reference_program
from autograder.checks.reference import Reference
from autograder.checks.suite import Suite
from autograder.execution.host.failures import StudentFailure
from autograder.execution.host.session import SessionFactory
from autograder.model.assignment import Assignment
from autograder.model.results import Outcome

_WRONG = (Outcome.FAILED, Outcome.PARTIAL)


@dataclass(frozen=True)
class SmallDraw:
    """The reference's trial on the inputs that examples come from."""

    seed: int
    expected: Examination
    memo: Memo
    checks: Collection[int]
    """Those that it passed, on other inputs than the grade's."""


class Teacher:
    def __init__(
        self, assignment: Assignment, sessions: SessionFactory, small: SmallDraw | None
    ) -> None:
        self._assignment, self._sessions, self._small = assignment, sessions, small
        self._parameters = parameters_of(assignment)

    def teach(
        self,
        suite: Suite,
        context: CheckContext,
        found: Examination,
        expected: Examination,
    ) -> None:
        """It draws on the checks that have run, and leaves the verdicts and the report alone."""
        session = context.student.session
        report = session.report
        kept = set(report.flags), set(report.errors), set(report.machine_faults), report.notes
        for question in dict.fromkeys(
            suite.checks[number].question for number, _ in found.failures
        ):
            own = {n for n, check in enumerate(suite.checks) if check.question == question}
            verdicts = {case: v for case, v in found.failures.items() if case[0] in own}
            is_wrong = all(v.outcome in _WRONG and not v.voids_question for v in verdicts.values())
            if not (is_wrong and session.alive):
                continue
            failed = sorted({number for number, _ in verdicts})
            if all(_has_returned(found, case) for case in verdicts):
                calls = calls_in(found, expected, [c for c in found.transcripts if c[0] in own])
                diagnoses = list(
                    dict.fromkeys(d for n in failed for d in suite.checks[n].diagnoses)
                )
                found.hints[question] = hint_for(
                    context, question, calls, self._parameters, diagnoses
                )
            with contextlib.suppress(Exception, StudentFailure):
                found.examples[question] = self._example(suite, context, failed)
        report.flags, report.errors, report.machine_faults, report.notes = kept

    def _example(self, suite: Suite, graded: CheckContext, failed: Sequence[int]) -> str:
        if not (small := self._small):
            return ""
        with self._sessions.open(reference_program(self._assignment)) as session:
            reference = Reference(session, small.memo)
            context = CheckContext(self._assignment, graded.student, reference, small.seed, True)
            for number in (number for number in failed if number in small.checks):
                found = run_checks(
                    suite, context, small.expected, stop_early=True, rounds=[[number]]
                )
                for case, verdict in found.failures.items():
                    if verdict.outcome not in _WRONG:
                        return ""
                    for call in found.transcripts[case].calls[-1:]:
                        if code := as_code(
                            call, self._parameters.get(call.name, ()), verdict.message
                        ):
                            return code
        return ""


def _has_returned(found: Examination, case: CaseId) -> bool:
    """An exception's own text is the better hint."""
    return all(call.has_returned for call in found.transcripts[case].calls)
