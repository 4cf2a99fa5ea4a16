"""The experiments behind `autograder verify`. Each runs in a worker, as a job."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from msgspec import structs

from autograder.authoring.mutants import Mutant
from autograder.checks.output_distance import distance
from autograder.checks.programs import (
    DECLARED_ANSWER_CELL,
    declared_answer_program,
    edited_program,
    reference_program,
)
from autograder.errors import AuthorError
from autograder.formats.native.judge import PytestJudge
from autograder.formats.otter.judge import OtterJudge
from autograder.model.assignment import DeclaredAnswer
from autograder.model.results import Note, QuestionResult
from autograder.service.grader import Grader

_MUTANT_PATIENCE = 10
"""A mutant is taken to be endless at this multiple of the reference's slowest call."""


class Fate(Enum):
    CAUGHT = auto()
    SAME_OUTPUT = auto()
    SURVIVED = auto()


@dataclass(frozen=True)
class Cost:
    cells_seconds: float
    call_seconds: dict[str, float]
    memory_mb: float


def _judge_on(grader: Grader, seed: int) -> PytestJudge:
    assert isinstance(grader.judge, PytestJudge)
    if grader.judge.seed != seed:
        grader.judge.reseed(seed)
    return grader.judge


def try_seed(seed: int, grader: Grader) -> str:
    """Return why the reference fails on this seed, if it does."""
    try:
        _judge_on(grader, seed)
    except AuthorError as error:
        return str(error)
    return ""


def try_declared_answer(
    declared: DeclaredAnswer, seed: int, everywhere: bool, grader: Grader
) -> tuple[list[QuestionResult], list[Note]]:
    """Grade a declared answer on its own question, or on all of them."""
    judge = _judge_on(grader, seed)
    questions = [
        question
        for question in grader.assignment.questions
        if question.id == declared.question or (everywhere and not question.manual)
    ]
    program = declared_answer_program(grader.assignment, declared)
    found = judge.examine(program, [question.id for question in questions])
    notes = [note for note in found.report.notes if note.cell == DECLARED_ANSWER_CELL]
    return [judge.score(found, question) for question in questions], notes


def try_visible_tests(
    declared: DeclaredAnswer | None, tests: list[tuple[int, str]], grader: Grader
) -> list[Note]:
    """Run visible tests where they stand, on a right answer, and return those that raise."""
    assignment = grader.assignment
    in_order = structs.replace(assignment, reference=tuple(sorted([*assignment.reference, *tests])))
    program = (
        declared_answer_program(in_order, declared) if declared else reference_program(in_order)
    )
    with grader.sessions.open(program) as session:
        session.start()
        return [note for note in session.notes if note.cell in dict(tests)]


def try_mutant(mutant: Mutant, seed: int, cost: Cost, grader: Grader) -> Fate:
    judge, assignment = _judge_on(grader, seed), grader.assignment
    questions = [mutant.question] if mutant.question else [q.id for q in assignment.questions]
    slowest = max(cost.call_seconds.get(id, 0) for id in questions)
    program = replace(
        edited_program(assignment, mutant.place, mutant.source),
        ceiling=max(0.15, slowest * _MUTANT_PATIENCE),
        cell_ceiling=max(1, cost.cells_seconds * _MUTANT_PATIENCE),
    )
    found = judge.examine(program, questions, stop_early=True)
    if found.failures:
        return Fate.CAUGHT
    expected = judge.expected.transcripts
    drift = max(distance(got, expected[case]) for case, got in found.transcripts.items())
    tolerance = max(assignment.settings.for_question(id).tolerance for id in questions)
    return Fate.SURVIVED if drift > tolerance else Fate.SAME_OUTPUT


def try_reference(grader: Grader) -> tuple[list[QuestionResult], Cost]:
    program = replace(reference_program(grader.assignment), measure_memory=True)
    assert isinstance(grader.judge, PytestJudge | OtterJudge)
    scored, report = grader.judge.judge(program)
    return scored, Cost(report.cells_seconds, report.slowest, report.peak_memory / 2**20)
