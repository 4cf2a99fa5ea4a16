"""Runs the hidden pytest checks on one notebook, and scores its questions."""

import functools
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

from msgspec import structs

from autograder.checks.context import open_context, require_clean_start
from autograder.checks.examination import Examination, run_checks
from autograder.checks.hints import SAME_OUTPUT, HintMatcher
from autograder.checks.isolation import Isolation
from autograder.checks.memo import Memo
from autograder.checks.programs import (
    declared_answer_program,
    notebook_program,
    program_of,
    reference_program,
)
from autograder.checks.suite import Check, Suite
from autograder.checks.verdicts import Verdict
from autograder.errors import AuthorError
from autograder.execution.child import seeding
from autograder.execution.host.report import Report
from autograder.execution.host.session import Program, SessionFactory
from autograder.formats.native.practice import Practice, has_other_inputs
from autograder.formats.native.teaching import SmallDraw, Teacher
from autograder.formats.redaction import Redacting
from autograder.formats.settings_file import locate
from autograder.model.assignment import Assignment, DeclaredAnswer, Question
from autograder.model.flags import Flag, FlagKind
from autograder.model.notebook import Notebook
from autograder.model.results import CheckResult, Outcome, QuestionResult, points_earned

_IMPORT_SECONDS = 300


class PytestJudge:
    def __init__(
        self,
        assignment: Assignment,
        sessions: SessionFactory,
        isolation: Isolation,
        seed: int | None = None,
    ) -> None:
        self._assignment, self._sessions, self._isolation = assignment, sessions, isolation
        self._suite = isolation.suite
        self._rounds: Sequence[Sequence[int]] = ()
        self._unchecked_names: set[str] = set()
        self.reseed(assignment.settings.seed if seed is None else seed)

    def for_practice(self) -> Redacting:
        seed = seeding.derived("practice", self.seed)
        judge = PytestJudge(self._assignment, self._sessions, self._isolation, seed)
        practice = Practice(self._assignment, self._suite, self.expected, judge.expected)
        judge._rounds, judge._unchecked_names = practice.rounds, practice.unchecked_names
        judge._teacher = self._teacher
        judge._hints.work_out_all()
        return Redacting(judge, practice.redacted)

    @functools.cached_property
    def _teacher(self) -> Teacher:
        checks, small = self._suite.checks, None
        if any("rng" in case.fixturenames for check in checks for case in check.cases):
            seed = seeding.derived("example", self.seed)
            found, memo = self._isolation.run_trial(
                partial(self._try_reference, seed, is_small=True)
            )
            passed = set(range(len(checks))) - {number for number, _ in found.failures}
            usable = {n for n in passed if has_other_inputs(n, checks[n], self.expected, found)}
            small = SmallDraw(seed, found, memo, usable)
        return Teacher(self._assignment, self._sessions, small)

    def reseed(self, seed: int) -> None:
        """Draw the problems from a seed, and require the reference to pass on them."""
        found, memo = self._isolation.run_trial(partial(self._try_reference, seed))
        problems = []
        for (check, position), verdict in found.failures.items():
            failed = self._suite.checks[check]
            why = " ".join([*found.report.machine_faults, verdict.summary])
            problem = f"The reference fails {failed.cases[position].name} on seed {seed}. {why}"
            problems.append((verdict.where or failed.where, problem))
        for question in self._assignment.questions:
            for name in sorted(found.choices & found.names.get(question.id, set())):
                if (question.id, name) in memo.earlier_readings:
                    problem = f"`{name}` is a choice, which is read last. A later cell changes it."
                    problems.append((question.where, problem))
        if problems:
            raise AuthorError.of_all(problems)
        self.seed, self.expected, self._memo = seed, found, memo
        self._hints = HintMatcher(self._assignment.declared_answers, found, self._examine_mistake)

    def judge_submission(
        self, name: str, notebook: Notebook, files: Mapping[str, bytes]
    ) -> tuple[list[QuestionResult], Report]:
        program = notebook_program(self._assignment, name, notebook, files)
        results, report = self.judge(program, self._teacher)
        unread = self._overwritten_later() - {id for _, id, _ in program.script.readings}
        for result in (result for result in results if result.id in unread):
            if {c.outcome for c in result.checks} - {Outcome.PASSED, Outcome.NOT_ANSWERED}:
                report.flags.add(Flag(FlagKind.END_NOT_FOUND, result.id))
        return results, report

    def _overwritten_later(self) -> set[str]:
        """Return the questions whose right answer is gone by the end of the master."""
        asked = self.expected.names
        return {id for id, name in self._memo.earlier_readings if name in asked.get(id, ())}

    def judge(
        self, program: Program, teacher: Teacher | None = None
    ) -> tuple[list[QuestionResult], Report]:
        found = self.examine(program, teacher=teacher)
        automatic = (question for question in self._assignment.questions if not question.manual)
        scored = [self.score(found, question) for question in automatic]
        return [self._with_knock_on(result, scored) for result in scored], found.report

    def _with_knock_on(
        self, result: QuestionResult, scored: list[QuestionResult]
    ) -> QuestionResult:
        made = {(other.id, other.mistake) for other in scored}
        for declared in self._assignment.declared_answers if result.advice else ():
            if result.id in declared.also_costs and (declared.question, declared.name) in made:
                hint = f"This builds on `{declared.question}`, so mend that first."
                return result if result.mistake else structs.replace(result, hint=hint)
        return result

    def _examine_mistake(self, mistake: DeclaredAnswer) -> Examination:
        return self.examine(declared_answer_program(self._assignment, mistake), [mistake.question])

    def _try_reference(
        self, seed: int, suite: Suite, *, is_small: bool = False
    ) -> tuple[Examination, Memo]:
        """One instance of the master plays the student, and another the reference."""
        memo, program = Memo(filling=True), reference_program(self._assignment)
        with open_context(self._assignment, self._sessions, program, seed, memo) as context:
            context.is_small = is_small
            require_clean_start(self._assignment, context.student.session)
            found = run_checks(suite, context, Examination())
            memo.earlier_readings = context.student.earlier_readings()
        self._require_forbidden_names_to_exist()
        memo.finish()
        return found, memo

    def _require_forbidden_names_to_exist(self) -> None:
        """Only an import can tell whether `numpy.linalg.slove` is a real name."""
        assignment, settings = self._assignment, self._assignment.settings
        forbidden = (settings.for_question(q.id).forbid or () for q in assignment.questions)
        with self._sessions.open(program_of(assignment, [])) as session:
            for name in sorted({name for names in forbidden for name in names if "." in name}):
                reply = session.request("why_unwatchable", name, seconds=_IMPORT_SECONDS)
                if why := getattr(reply, "value", ""):
                    where = locate(assignment.settings_file, "forbid")
                    raise AuthorError(where, f"`{name}`, under `forbid`, {why}.")

    def examine(
        self,
        program: Program,
        only: Collection[str] | None = None,
        *,
        stop_early: bool = False,
        teacher: Teacher | None = None,
    ) -> Examination:
        """With `stop_early`, it ends at the first failure, and keeps every case's transcript."""
        program = self._reading_only_what_is_asked(program)

        def examine(suite: Suite) -> Examination:
            with open_context(
                self._assignment, self._sessions, program, self.seed, self._memo
            ) as on:
                blank = on.student.blank(self._unchecked_names) if self._unchecked_names else set()

                def teach(found: Examination) -> None:
                    if teacher and found.failures:
                        teacher.teach(suite, on, found, self.expected)

                # In practice, it has to be over before the student's code sees a fixed input.
                found = run_checks(
                    *(suite, on, self.expected, only),
                    stop_early=stop_early,
                    reads_twice=True,
                    rounds=self._rounds,
                    between_rounds=teach,
                )
                found.report.machine_faults |= on.reference.session.report.machine_faults
                if not self._rounds:
                    teach(found)
            for transcript in found.transcripts.values():
                transcript.calls.clear()
            found.report.blank_names = blank
            found.uses.clear()
            if not stop_early:  # Only a hint has any further use for one.
                questions = {case: suite.checks[case[0]].question for case in found.failures}
                hinted = [case for case, id in questions.items() if self._hints.has_hints(id)]
                found.transcripts = {case: found.transcripts[case] for case in hinted}
            return found

        return self._isolation.run(examine)

    def _reading_only_what_is_asked(self, program: Program) -> Program:
        """A choice gets one reading, its last."""
        asked = {id: names - self.expected.choices for id, names in self.expected.names.items()}
        readings = [
            (cell, id, sorted(asked.get(id, set()).intersection(names)))
            for cell, id, names in program.script.readings
        ]
        if not any(names for _, _, names in readings):
            readings = []
        return replace(program, script=replace(program.script, readings=readings))

    def score(self, found: Examination, question: Question) -> QuestionResult:
        failures = {
            case: verdict
            for case, verdict in found.failures.items()
            if self._suite.checks[case[0]].question == question.id
        }
        worst_last = sorted(failures.items(), key=lambda failure: -failure[1].share)
        by_check = {check: verdict for (check, _), verdict in worst_last}
        void = next((v for v in failures.values() if v.voids_question), None)
        results = tuple(
            _result(check, void or by_check.get(position, Verdict(Outcome.PASSED)))
            for position, check in enumerate(self._suite.checks)
            if check.question == question.id
        )
        earned = points_earned(results, all_or_nothing=question.all_or_nothing)
        if not failures or earned is None:
            return QuestionResult(question.id, earned and question.points, results)
        first = min(
            (by_check[check] for check in sorted(by_check)), key=lambda verdict: verdict.stage
        )
        unanswered = void or first.outcome is Outcome.NOT_ANSWERED
        mistake = None if unanswered else self._hints.match(found, question.id, failures.keys())
        if mistake and found.hints.get(question.id):  # One that is only near may be another.
            tolerance = max(
                self._assignment.settings.for_question(question.id).tolerance, SAME_OUTPUT
            )
            mistake = (
                mistake if self._hints.gap(mistake, found, failures.keys()) <= tolerance else None
            )
        kept = 0.0
        if mistake and self._hints.is_exactly(mistake, found, failures.keys()):
            kept = round(mistake.keeps * question.points, 12)
        refusals = {cause for case in failures for cause in found.refusals.get(case, ())}
        return QuestionResult(
            question.id,
            max(earned, kept),
            results,
            first.message,
            mistake.name if mistake else "",
            (mistake.hint or "") if mistake else found.hints.get(question.id, ""),
            found.examples.get(question.id, ""),
            refusals=() if void else tuple(sorted(refusals)),
            kept=kept if kept > earned else 0,
        )


def _result(check: Check, verdict: Verdict) -> CheckResult:
    found = verdict.outcome, verdict.message, verdict.detail
    return CheckResult(check.title, check.points, *found, id=check.id, share=verdict.share)
