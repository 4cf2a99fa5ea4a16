"""`autograder verify`: evidence that an assignment's checks reward exactly the right answers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from textwrap import indent

from autograder.authoring import trials
from autograder.authoring.build import make_handout
from autograder.authoring.mutants import mutate
from autograder.authoring.trials import Cost, Fate
from autograder.errors import AutograderError
from autograder.formats.master import read_master
from autograder.formats.settings_file import locate
from autograder.model.assignment import Assignment, DeclaredAnswer
from autograder.model.results import Note, QuestionResult
from autograder.reports.terminal import progress_bar
from autograder.service.jobs import grade_files
from autograder.service.local import LocalService, core_count
from autograder.service.setup import prepare
from autograder.service.worker import Job, Setup, WorkerFailed
from autograder.text import count, points

_NEAREST_LIMITS = 5
_HEADROOM = 5
"""The reference must fit this many times into each time limit, or honest answers will not."""


@dataclass(frozen=True)
class Finding:
    claim: str
    problems: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def verify(
    assignment: Assignment, *, seeds: int = 3, sandbox: bool = True, python: str | None = None
) -> Iterator[Finding]:
    handout = make_handout(assignment)
    setup = prepare(assignment, sandbox=sandbox, python=python)
    with LocalService(core_count()) as service:
        service.warm(setup)
        verifier = _Verifier(setup, service)
        [(_, (scored, cost))] = verifier.run("The reference", [(None, trials.try_reference)])
        yield verifier.reference(scored)
        yield verifier.handout(handout)
        yield verifier.limits(cost)
        if not assignment.in_process_tests:
            yield verifier.visible_tests()
            yield verifier.mutants(cost)
            yield from verifier.declared_answers(seeds)


class _Verifier:
    def __init__(self, setup: Setup, service: LocalService) -> None:
        self._setup, self._service = setup, service
        self._assignment = assignment = setup.assignment
        self._seed = assignment.settings.seed
        self._worth = {q.id: q.points for q in assignment.questions if not q.manual}

    def run[K, T](self, what: str, jobs: Sequence[tuple[K, Job[T]]]) -> Iterator[tuple[K, T]]:
        with progress_bar(len(jobs), True, what) as advance:
            for key, outcome in chain.from_iterable(self._service.run(self._setup, jobs)):
                if isinstance(outcome, WorkerFailed):
                    raise AutograderError(str(outcome))
                advance()
                yield key, outcome

    def _loses(self, result: QuestionResult) -> bool:
        return result.falls_short_of(self._worth[result.id])

    def reference(self, scored: list[QuestionResult]) -> Finding:
        problems = [f"{q.id}: {q.explain_loss()}" for q in scored if self._loses(q)]
        return Finding(
            f"The reference earns all {points(sum(self._worth.values()))} points.", problems
        )

    def handout(self, files: dict[str, bytes]) -> Finding:
        job = partial(grade_files, self._assignment.handout_name, files)
        [(_, (result, _, _))] = self.run("The handout", [(None, job)])
        problems = [
            f"{q.id}: " + (q.explain_loss() if q.score is None else f"earns {points(q.score)}.")
            for q in result.questions
            if q.id in self._worth and q.score != 0
        ]
        problems += [
            f"cell {note.cell}: {note.text}" for note in result.notes if note.outcome.hit_limit
        ]
        return Finding("The blank handout earns nothing.", problems)

    def limits(self, cost: Cost) -> Finding:
        settings = self._assignment.settings
        times = {"all cells": (cost.cells_seconds, settings.limits.cell_seconds)} | {
            f"{id}, slowest call": (taken, settings.for_question(id).call_seconds or 0)
            for id, taken in cost.call_seconds.items()
            if id
        }
        finding = Finding("The reference is well inside its limits.")
        for what, (taken, limit) in sorted(times.items(), key=lambda t: -t[1][0] / t[1][1]):
            line = f"{what}: {taken:.3f} s of {limit:g} s"
            if taken * _HEADROOM > limit:
                finding.problems.append(line)
            elif len(finding.remarks) < _NEAREST_LIMITS:
                finding.remarks.append(line)
        tight = cost.memory_mb * 2 > settings.limits.memory_mb
        line = f"memory: {cost.memory_mb:.0f} MB of {settings.limits.memory_mb} MB"
        (finding.problems if tight else finding.remarks).append(line)
        return finding

    def visible_tests(self) -> Finding:
        master = read_master(self._assignment.master)
        jobs = [("The reference", partial(trials.try_visible_tests, None, master.visible_tests()))]
        for declared in self._assignment.declared_answers:
            if declared.hint is None:
                tests = master.visible_tests(declared.question)
                job = partial(trials.try_visible_tests, declared, tests)
                jobs.append((f"{declared.where}: {declared.name}", job))
        problems = [
            f"{who} fails the test at {self._assignment.where(note.cell, note.line)}. {note.text}"
            for who, notes in self.run("Visible tests", jobs)
            for note in notes
        ]
        return Finding("No visible test fails a right answer.", problems)

    def mutants(self, cost: Cost) -> Finding:
        master = read_master(self._assignment.master)
        mutants = list(mutate(master, self._assignment))
        jobs = [
            (mutant, partial(trials.try_mutant, mutant, self._seed, cost))
            for mutant in mutants
            if not mutant.waiver
        ]
        fates = dict(self.run("Mutants", jobs))
        totals = Counter(fates.values())
        problems = [
            f"{mutant.where} ({mutant.question or 'any question'})\n{indent(mutant.diff, '  ')}"
            for mutant, _ in jobs
            if fates[mutant] is Fate.SURVIVED
        ]
        remarks = [
            f"{count(len(fates), 'mutant')}: {totals[Fate.CAUGHT]} lose points, "
            f"{totals[Fate.SAME_OUTPUT]} change no checked output"
        ]
        if problems:
            remarks.append("If one is a right answer too, `waive` it in assignment.toml.")
        waived = Counter(mutant.waiver for mutant in mutants)
        for id, settings in self._assignment.settings.questions.items():
            for waiver in settings.waive:
                if waived[waiver]:
                    remarks.append(f"{waived[waiver]} waived in {id}: {waiver.reason}")
                else:
                    where = locate(self._assignment.settings_file, id)
                    problems.append(f"{where}: No mutant is within `{waiver.code or id}` to waive.")
        return Finding("No mutant changes an output and keeps full marks.", problems, remarks)

    def declared_answers(self, seed_count: int) -> Iterator[Finding]:
        declared_answers = self._assignment.declared_answers
        mistakes = sum(declared.hint is not None for declared in declared_answers)
        right = Finding(
            f"Other right answers earn full marks ({len(declared_answers) - mistakes})."
        )
        wrong = Finding(f"Mistakes lose points and get their own hints ({mistakes}).")
        steady = Finding(f"These verdicts hold on {count(seed_count, 'seed')}.")
        for seed in range(self._seed, self._seed + seed_count):
            [(_, failure)] = self.run(f"Seed {seed}", [(None, partial(trials.try_seed, seed))])
            if failure:
                steady.problems.append(failure)
                continue
            first = seed == self._seed
            jobs = [
                (v, partial(trials.try_declared_answer, v, seed, first)) for v in declared_answers
            ]
            for declared, (scored, notes) in self.run(f"Declared answers, seed {seed}", jobs):
                own = (wrong if declared.hint else right) if first else steady
                label = f"{declared.where}: {declared.name}" + ("" if first else f", seed {seed}")
                own.problems.extend(f"{label} {p}" for p in self._judge(declared, scored, notes))
        yield from (right, wrong, steady)

    def _judge(
        self, declared: DeclaredAnswer, scored: list[QuestionResult], notes: list[Note]
    ) -> Iterator[str]:
        if notes:
            yield f"does not load. {notes[0].text}"
            return
        for result in scored:
            if result.id != declared.question:
                if self._loses(result) and result.id not in declared.also_costs:
                    remedy = "Have that question start afresh, or list it under `also_costs`."
                    why = remedy if declared.hint else result.explain_loss()
                    yield f"costs points in `{result.id}` too. {why}"
            elif result.score is None or (declared.hint is None and self._loses(result)):
                yield f"is not given its marks. {result.explain_loss()}"
            elif declared.hint and not self._loses(result):
                yield "keeps full marks."
            elif declared.hint and result.mistake != declared.name:
                yield f"gets the hint of {result.mistake}." if result.mistake else "gets no hint."
            elif result.falls_short_of(declared.keeps * self._worth[result.id]):
                yield "does not keep its share, since its outputs differ from run to run."
