"""One run of the hidden checks on one notebook, and the record that it leaves."""

import contextlib
from collections.abc import Collection
from dataclasses import dataclass, field

from autograder.checks.context import CheckContext
from autograder.checks.suite import Check, Suite
from autograder.checks.transcript import Transcript, Uses
from autograder.checks.verdicts import Verdict, judge
from autograder.execution.host.failures import StudentFailure
from autograder.execution.host.report import Report
from autograder.model.causes import Cause, Kind
from autograder.model.results import Outcome

CaseId = tuple[int, int]
"""A check's position in the suite, and a case's position in the check."""


@dataclass
class Examination:
    transcripts: dict[CaseId, Transcript] = field(default_factory=dict)
    failures: dict[CaseId, Verdict] = field(default_factory=dict)
    refusals: dict[CaseId, set[Cause]] = field(default_factory=dict)
    """Those that each failure depends on."""
    report: Report = field(default_factory=Report)


def run_checks(
    suite: Suite,
    context: CheckContext,
    expected: Examination,
    only: Collection[str] | None = None,
    *,
    stop_early: bool = False,
) -> Examination:
    """`expected` is the reference's own examination."""
    session, found = context.student.session, Examination()
    with contextlib.suppress(
        StudentFailure
    ):  # Outside the checks, where a failure to start is ours.
        session.start()
    # Taken now: after a restart, the cells could quote what a hidden check has passed in.
    notes, uses = session.notes, {}
    positions = {id(check): position for position, check in enumerate(suite.checks)}
    checks = [check for check in suite.checks if only is None or check.question in only]
    for check, position, error in suite.run(context, checks):
        case = positions[id(check)], position
        got = found.transcripts[case] = context.student.transcript
        if error is None:
            continue
        verdict = judge(error, context.assignment.path.parent, got, expected.transcripts.get(case))
        if error is context.reference.last_error:
            verdict = Verdict(Outcome.GRADER_FAULT, detail=f"The reference: {verdict.detail}")
        found.failures[case], uses[case] = verdict, _uses(context, check, position)
        if stop_early:
            break
    if uses and not stop_early:
        by_name = session.refusals_by_name()
        for case, used in uses.items():
            causes = used.refusals | by_name.of(used.names)
            found.refusals[case] = _not_forbidden(causes, context, suite.checks[case[0]])
    found.report = session.report
    found.report.notes = notes
    for case, verdict in found.failures.items():
        found.report.errors |= found.refusals.get(case) or set(filter(None, [verdict.cause]))
    return found


def _uses(context: CheckContext, check: Check, position: int) -> Uses:
    uses = context.student.transcript.uses
    for fixture in check.cases[position].fixturenames:
        uses |= context.fixture_uses.get(fixture, Uses())
    return uses


def _not_forbidden(causes: set[Cause], context: CheckContext, check: Check) -> set[Cause]:
    """An answer that needs a forbidden package would earn nothing even if that were installed."""
    forbidden = context.assignment.settings.for_question(check.question).forbid or ()
    return {c for c in causes if not (c.kind is Kind.PACKAGE and c.subject in forbidden)}
