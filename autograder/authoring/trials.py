"""The experiments behind `autograder verify`. Each runs in a worker, as a job."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from autograder.authoring.mutants import Mutant
from autograder.checks.output_distance import distance
from autograder.checks.programs import (
    DECLARED_ANSWER_CELL,
    declared_answer_program,
    program_of,
    reference_program,
)
from autograder.errors import AuthorError
from autograder.formats.native.judge import PytestJudge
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
    """Run visible tests after a right answer or the reference, and return those that raise."""
    assignment = grader.assignment
    if declared:
        program = declared_answer_program(assignment, declared, then=tests)
    else:
        program = program_of(assignment, [*assignment.reference, *tests])
    with grader.sessions.open(program) as session:
        session.start()
        return [note for note in session.notes if note.cell in dict(tests)]


def try_mutant(mutant: Mutant, seed: int, slowest: float, grader: Grader) -> Fate:
    judge, assignment = _judge_on(grader, seed), grader.assignment
    cells = [(n, mutant.source if n == mutant.cell else s) for n, s in assignment.reference]
    program = replace(program_of(assignment, cells), ceiling=max(0.15, slowest * _MUTANT_PATIENCE))
    found = judge.examine(program, [mutant.question], stop_early=True)
    if found.failures:
        return Fate.CAUGHT
    expected = judge.expected.transcripts
    drift = max(distance(got, expected[case]) for case, got in found.transcripts.items())
    tolerance = assignment.settings.for_question(mutant.question).tolerance
    return Fate.SURVIVED if drift > tolerance else Fate.SAME_OUTPUT


def try_reference(grader: Grader) -> tuple[list[QuestionResult], Cost]:
    program = replace(reference_program(grader.assignment), measure_memory=True)
    scored, report = grader.judge.judge(program)
    return scored, Cost(report.cells_seconds, report.slowest, report.peak_memory / 2**20)
