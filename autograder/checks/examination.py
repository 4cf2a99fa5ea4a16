"""One run of the hidden checks on one notebook, and the record that it leaves."""

import contextlib
from collections.abc import Callable, Collection, Sequence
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
    uses: dict[CaseId, Uses] = field(default_factory=dict)
    """With those of its fixtures."""
    failures: dict[CaseId, Verdict] = field(default_factory=dict)
    refusals: dict[CaseId, set[Cause]] = field(default_factory=dict)
    """Those that each failure depends on."""
    names: dict[str, set[str]] = field(default_factory=dict)
    """What each question's checks took from the notebook."""
    choices: set[str] = field(default_factory=set)
    """Those of them that are multiple-choice answers."""
    hints: dict[str, str] = field(default_factory=dict)
    examples: dict[str, str] = field(default_factory=dict)
    report: Report = field(default_factory=Report)


@dataclass
class _Case:
    position: int
    transcript: Transcript
    uses: Uses
    verdict: Verdict | None


def run_checks(
    suite: Suite,
    context: CheckContext,
    expected: Examination,
    only: Collection[str] | None = None,
    *,
    stop_early: bool = False,
    reads_twice: bool = False,
    rounds: Sequence[Sequence[int]] = (),
    between_rounds: Callable[[Examination], None] | None = None,
) -> Examination:
    """`expected` is the reference's own examination.

    With `reads_twice`, a check that fails on a value as it stood at the question is run again on
    the last value. With `rounds`, each group of checks is over before the next one starts.
    """
    session, found = context.student.session, Examination()
    with contextlib.suppress(StudentFailure):  # In a check, a failure to start would be theirs.
        session.start()
        context.changing |= {question for question, _ in context.student.earlier_readings()}
    # Taken now: after a restart, the cells could quote what a hidden check has passed in.
    notes = session.notes
    for earlier_rounds, numbers in enumerate(rounds or [range(len(suite.checks))]):
        if earlier_rounds and between_rounds:
            between_rounds(found)
        chosen = [n for n in numbers if only is None or suite.checks[n].question in only]
        context.student.reads_last_values = False
        results = _run(suite, context, expected, chosen, stop_early)
        if reads_twice and (again := [n for n in results if _has_another_reading(results[n])]):
            context.student.reads_last_values = True
            for number, cases in _run(suite, context, expected, again, stop_early).items():
                results[number] = max(results[number], cases, key=_merit)
        for number, cases in results.items():
            check = suite.checks[number]
            for case in cases:
                found.transcripts[number, case.position] = case.transcript
                found.uses[number, case.position] = case.uses
                found.names.setdefault(check.question, set()).update(case.uses.names)
                found.choices |= case.uses.names if check.is_choice else case.uses.choices
                if case.verdict:
                    found.failures[number, case.position] = case.verdict
    if found.failures and not stop_early:
        by_name = session.refusals_by_name()
        for id in found.failures:
            used = found.uses[id]
            causes = used.refusals | by_name.of(used.names)
            found.refusals[id] = _not_forbidden(causes, context, suite.checks[id[0]])
    found.report = session.report
    found.report.notes = notes
    for id, verdict in found.failures.items():
        found.report.errors |= found.refusals.get(id) or set(filter(None, [verdict.cause]))
    return found


def _run(
    suite: Suite, context: CheckContext, expected: Examination, chosen: list[int], stop_early: bool
) -> dict[int, list[_Case]]:
    results: dict[int, list[_Case]] = {}
    numbers = {id(suite.checks[number]): number for number in chosen}
    for check, position, error in suite.run(context, [suite.checks[n] for n in chosen]):
        number, got, verdict = numbers[id(check)], context.student.transcript, None
        if error is not None:
            references = expected.transcripts.get((number, position))
            verdict = judge(error, context.assignment.path.parent, got, references)
            if error is context.reference.last_error:
                detail = f"The reference: {verdict.detail}"
                verdict = Verdict(Outcome.GRADER_FAULT, detail=detail, summary=verdict.summary)
        case = _Case(position, got, _uses(context, check, position), verdict)
        results.setdefault(number, []).append(case)
        if verdict and stop_early:
            break
    return results


def _has_another_reading(cases: list[_Case]) -> bool:
    verdicts = [case.verdict for case in cases if case.verdict]
    is_open = bool(verdicts) and not any(verdict.voids_question for verdict in verdicts)
    return is_open and any(case.uses.has_earlier_value for case in cases)


def _merit(cases: list[_Case]) -> tuple[bool, bool, float, bool]:
    """A pass is best. Our own fault comes next, since it might have been one."""
    verdicts = [case.verdict for case in cases if case.verdict]
    outcomes = {verdict.outcome for verdict in verdicts}
    share = min((verdict.share for verdict in verdicts), default=1)
    return (
        not verdicts,
        Outcome.GRADER_FAULT in outcomes,
        share,
        Outcome.NOT_ANSWERED not in outcomes,
    )


def _uses(context: CheckContext, check: Check, position: int) -> Uses:
    uses = context.student.transcript.uses
    for fixture in check.cases[position].fixturenames:
        uses |= context.fixture_uses.get(fixture, Uses())
    return uses


def _not_forbidden(causes: set[Cause], context: CheckContext, check: Check) -> set[Cause]:
    """An answer that needs a forbidden package would earn nothing even if that were installed."""
    forbidden = context.assignment.settings.for_question(check.question).forbid or ()
    return {c for c in causes if not (c.kind is Kind.PACKAGE and c.subject in forbidden)}
