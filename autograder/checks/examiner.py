"""Runs the hidden pytest checks on one notebook, and scores its questions."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from autograder.assignment.model import Question, Variant
from autograder.checks.bench import VARIANT_CELL, Bench
from autograder.checks.likeness import distance, leeway
from autograder.checks.suite import Check, Suite
from autograder.checks.tracebacks import last_line_in
from autograder.checks.transcript import Transcript
from autograder.checks.verdicts import Verdict, judge
from autograder.errors import AuthorError
from autograder.results import CheckResult, Outcome, QuestionResult
from autograder.session.session import Session

CaseId = tuple[int, int]
"""A check's position in the suite, and a case's position in the check."""


@dataclass
class Examination:
    transcripts: dict[CaseId, Transcript] = field(default_factory=dict)
    failures: dict[CaseId, Verdict] = field(default_factory=dict)


Signature = dict[CaseId, tuple[Transcript, float]]
"""What a declared mistake gives back in each case that it fails, and the leeway around that."""


class Examiner:
    def __init__(self, suite: Suite, bench: Bench) -> None:
        self.bench = bench
        self._suite = suite
        self._positions = {id(check): position for position, check in enumerate(suite.checks)}
        self._folder: Path = bench.assignment.path.parent
        bench.start_reference()
        self.reseed(bench.seed)

    def reseed(self, seed: int) -> None:
        """Draw the problems from a seed, and require the reference to pass on them."""
        self.bench.seed = seed
        self.bench.memo.filling = True
        self._signatures: dict[str, Signature] = {}
        self.expected = Examination()
        self.bench.examine(self.bench.reference.session)
        for check, position, error in self._suite.run(self.bench, self._suite.checks):
            if error:
                raise self._failing_reference(check, position, error)
            case = self._positions[id(check)], position
            self.expected.transcripts[case] = self.bench.student.transcript
        self.bench.memo.filling = False

    def _failing_reference(self, check: Check, position: int, error: BaseException) -> AuthorError:
        frame = last_line_in(self._folder, error)
        cause = getattr(error, "report", "") or f"{type(error).__name__}: {error}"
        return AuthorError(
            f"{frame.filename}:{frame.lineno}" if frame else check.where,
            f"The reference fails {check.cases[position].name} on seed {self.bench.seed}. {cause}",
        )

    def examine(
        self, session: Session, only: Collection[str] | None = None, *, stop_early: bool = False
    ) -> Examination:
        bench, found = self.bench, Examination()
        bench.examine(session)
        checks = [c for c in self._suite.checks if only is None or c.question in only]
        for check, position, error in self._suite.run(bench, checks):
            case = self._positions[id(check)], position
            got = found.transcripts[case] = bench.student.transcript
            if error is None:
                continue
            verdict = judge(error, self._folder, got, self.expected.transcripts.get(case))
            if error is bench.reference.last_error:
                verdict = Verdict(Outcome.GRADER_FAULT, detail=f"The reference: {verdict.detail}")
            found.failures[case] = verdict
            if stop_early:
                break
        return found

    def score(self, found: Examination, question: Question) -> QuestionResult:
        failures = {
            case: verdict
            for case, verdict in found.failures.items()
            if self._suite.checks[case[0]].question == question.id
        }
        by_check = {check: verdict for (check, _), verdict in failures.items()}
        void = next((v for v in failures.values() if v.voids_question), None)
        results = tuple(
            _result(check, void or by_check.get(position, Verdict(Outcome.PASSED)))
            for position, check in enumerate(self._suite.checks)
            if check.question == question.id
        )
        if not failures:
            return QuestionResult(question.id, question.points, results)
        if any(result.outcome is Outcome.GRADER_FAULT for result in results):
            return QuestionResult(question.id, None, results)
        earned = 0 if question.all_or_nothing else sum(r.points for r in results if r.passed)
        first = min(failures.values(), key=lambda verdict: verdict.stage)
        unanswered = void or first.outcome is Outcome.NOT_ANSWERED
        mistake = None if unanswered else self._recognise(found, question, failures.keys())
        return QuestionResult(
            question.id,
            earned,
            results,
            first.message,
            mistake.name if mistake else "",
            (mistake.hint or "") if mistake else "",
        )

    def _recognise(
        self, found: Examination, question: Question, failed: Collection[CaseId]
    ) -> Variant | None:
        """Name the declared mistake that gives this answer's outputs on most failing cases."""
        best, best_rank = None, (0.5, 0.0)
        for variant in self.bench.assignment.variants:
            if variant.question != question.id or variant.hint is None:
                continue
            signature, gaps = self._signature(variant), []
            for case in signature.keys() & failed:
                theirs, allowed = signature[case]
                if allowed and (gap := distance(found.transcripts[case], theirs)) <= allowed:
                    gaps.append(gap)
            share = len(gaps) / len({check for check, _ in signature.keys() | failed})
            if (rank := (share, -sum(gaps))) > best_rank:
                best, best_rank = variant, rank
        return best

    def _signature(self, variant: Variant) -> Signature:
        if variant.where not in self._signatures:
            with self.bench.open_variant(variant.cell) as session:
                found = self.examine(session, [variant.question])
                # `verify` reports a broken one. Here it must only not cost a student their grade.
                broken = any(note.cell == VARIANT_CELL for note in session.notes)
            got, expected = found.transcripts, self.expected.transcripts
            self._signatures[variant.where] = {
                case: (got[case], leeway(got[case], expected[case]))
                for case in ([] if broken else found.failures)
            }
        return self._signatures[variant.where]


def _result(check: Check, verdict: Verdict) -> CheckResult:
    return CheckResult(check.title, check.points, verdict.outcome, verdict.message, verdict.detail)
