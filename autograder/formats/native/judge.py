"""Runs the hidden pytest checks on one notebook, and scores its questions."""

from collections.abc import Collection
from functools import partial

from autograder.checks.context import open_context, require_clean_start
from autograder.checks.examination import CaseId, Examination, run_checks
from autograder.checks.isolation import Isolation
from autograder.checks.memo import Memo
from autograder.checks.output_distance import distance, leeway
from autograder.checks.programs import (
    DECLARED_ANSWER_CELL,
    declared_answer_program,
    program_of,
    reference_program,
)
from autograder.checks.suite import Check, Suite
from autograder.checks.transcript import Transcript
from autograder.checks.verdicts import Verdict
from autograder.errors import AuthorError
from autograder.execution.backends.launcher import Launcher
from autograder.execution.host.session import Program, Session
from autograder.model.assignment import Assignment, DeclaredAnswer, Question
from autograder.model.results import CheckResult, Outcome, QuestionResult
from autograder.model.settings import locate

_IMPORT_SECONDS = 300
Signature = dict[CaseId, tuple[Transcript, float]]
"""What a declared mistake gives back in each case that it fails, and the leeway around that."""


class PytestJudge:
    def __init__(self, assignment: Assignment, launcher: Launcher, isolation: Isolation) -> None:
        self._assignment, self._launcher, self._isolation = assignment, launcher, isolation
        self._suite = isolation.suite
        self._have_hints = {v.question for v in assignment.declared_answers if v.hint is not None}
        self.reseed(assignment.settings.seed)

    def reseed(self, seed: int) -> None:
        """Draw the problems from a seed, and require the reference to pass on them."""
        found, memo = self._isolation.run_and_warm_up(partial(self._try_reference, seed))
        for (check, position), verdict in found.failures.items():
            failed = self._suite.checks[check]
            why = " ".join([*found.report.machine_faults, verdict.summary])
            problem = f"The reference fails {failed.cases[position].name} on seed {seed}. {why}"
            raise AuthorError(verdict.where or failed.where, problem)
        self.seed, self.expected, self._memo = seed, found, memo
        self._signatures: dict[str, Signature] = {}

    def _try_reference(self, seed: int, suite: Suite) -> tuple[Examination, Memo]:
        """One instance of the master plays the student, and another the reference."""
        memo, program = Memo(filling=True), reference_program(self._assignment)
        with open_context(self._assignment, self._launcher, program, seed, memo) as context:
            require_clean_start(self._assignment, context.student.session)
            found = run_checks(suite, context, Examination(), stop_early=True)
        self._require_forbidden_names_to_exist()
        memo.finish()
        return found, memo

    def _require_forbidden_names_to_exist(self) -> None:
        """Only an import can tell whether `numpy.linalg.slove` is a real name."""
        assignment, settings = self._assignment, self._assignment.settings
        forbidden = (settings.for_question(q.id).forbid or () for q in assignment.questions)
        with Session(self._launcher, settings.limits, program_of(assignment, [])) as session:
            for name in sorted({name for names in forbidden for name in names if "." in name}):
                reply = session.request("is_misspelt", name, seconds=_IMPORT_SECONDS)
                if getattr(reply, "value", False):
                    where = locate(assignment.settings_file, "forbid")
                    raise AuthorError(where, f"`{name}`, under `forbid`, does not exist.")

    def examine(
        self, program: Program, only: Collection[str] | None = None, *, stop_early: bool = False
    ) -> Examination:
        """With `stop_early`, it ends at the first failure, and keeps every case's transcript."""

        def examine(suite: Suite) -> Examination:
            with open_context(
                self._assignment, self._launcher, program, self.seed, self._memo
            ) as on:
                found = run_checks(suite, on, self.expected, only, stop_early=stop_early)
            found.report.machine_faults |= on.reference.session.report.machine_faults
            if not stop_early:  # Only a hint has any further use for one.
                hinted = (
                    c for c in found.failures if suite.checks[c[0]].question in self._have_hints
                )
                found.transcripts = {case: found.transcripts[case] for case in hinted}
            return found

        return self._isolation.run(examine)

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
        refusals = {cause for case in failures for cause in found.refusals.get(case, ())}
        return QuestionResult(
            question.id,
            earned,
            results,
            first.message,
            mistake.name if mistake else "",
            (mistake.hint or "") if mistake else "",
            refusals=() if void else tuple(sorted(refusals)),
        )

    def _recognise(
        self, found: Examination, question: Question, failed: Collection[CaseId]
    ) -> DeclaredAnswer | None:
        """Name the declared mistake that gives this answer's outputs on most failing cases."""
        best, best_rank = None, (0.5, 0.0)
        for declared in self._assignment.declared_answers:
            if declared.question != question.id or declared.hint is None:
                continue
            signature, gaps = self._signature(declared), []
            for case in signature.keys() & failed:
                theirs, allowed = signature[case]
                if allowed and (gap := distance(found.transcripts[case], theirs)) <= allowed:
                    gaps.append(gap)
            share = len(gaps) / len({check for check, _ in signature.keys() | failed})
            if (rank := (share, -sum(gaps))) > best_rank:
                best, best_rank = declared, rank
        return best

    def _signature(self, declared: DeclaredAnswer) -> Signature:
        if declared.where not in self._signatures:
            found = self.examine(
                declared_answer_program(self._assignment, declared), [declared.question]
            )
            # `verify` reports a broken one. Here it must only not cost a student their grade.
            broken = any(note.cell == DECLARED_ANSWER_CELL for note in found.report.notes)
            got, expected = found.transcripts, self.expected.transcripts
            self._signatures[declared.where] = {
                case: (got[case], leeway(got[case], expected[case]))
                for case in ([] if broken else found.failures)
            }
        return self._signatures[declared.where]


def _result(check: Check, verdict: Verdict) -> CheckResult:
    return CheckResult(check.title, check.points, verdict.outcome, verdict.message, verdict.detail)
