"""The experiments behind `autograder verify`. Each runs in a worker, as a job."""

import time
from dataclasses import dataclass
from enum import Enum, auto

from autograder.assignment.model import Variant
from autograder.authoring.mutants import Mutant
from autograder.checks.bench import VARIANT_CELL
from autograder.checks.examiner import Examiner
from autograder.checks.likeness import distance
from autograder.engine.grader import Grader
from autograder.errors import AuthorError
from autograder.results import Note, QuestionResult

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


def _examiner(grader: Grader, seed: int) -> Examiner:
    assert grader.examiner
    if grader.bench.seed != seed:
        grader.examiner.reseed(seed)
    return grader.examiner


def try_seed(seed: int, grader: Grader) -> str:
    """Return why the reference fails on this seed, if it does."""
    try:
        _examiner(grader, seed)
    except AuthorError as error:
        grader.bench.seed = -1
        return str(error)
    return ""


def try_variant(
    variant: Variant, seed: int, everywhere: bool, grader: Grader
) -> tuple[list[QuestionResult], list[Note]]:
    """Grade a declared answer on its own question, or on all of them."""
    examiner = _examiner(grader, seed)
    questions = [
        question
        for question in grader.bench.assignment.questions
        if question.id == variant.question or (everywhere and not question.manual)
    ]
    with grader.bench.open_variant(variant.cell) as session:
        found = examiner.examine(session, [question.id for question in questions])
        notes = [note for note in session.notes if note.cell == VARIANT_CELL]
    return [examiner.score(found, question) for question in questions], notes


def try_visible_tests(cell: str, tests: list[tuple[int, str]], grader: Grader) -> list[Note]:
    """Run a question's visible tests after a right answer, and return those that raise."""
    with grader.bench.open(
        [*grader.bench.assignment.reference, (VARIANT_CELL, cell), *tests]
    ) as session:
        session.start()
        return [note for note in session.notes if note.cell in dict(tests)]


def try_mutant(mutant: Mutant, seed: int, slowest: float, grader: Grader) -> Fate:
    examiner, bench = _examiner(grader, seed), grader.bench
    cells = [(n, mutant.source if n == mutant.cell else s) for n, s in bench.assignment.reference]
    with bench.open(cells) as session:
        session.ceiling = max(0.15, slowest * _MUTANT_PATIENCE)
        found = examiner.examine(session, [mutant.question], stop_early=True)
    if found.failures:
        return Fate.CAUGHT
    expected = examiner.expected.transcripts
    drift = max(distance(got, expected[case]) for case, got in found.transcripts.items())
    tolerance = bench.assignment.settings.for_question(mutant.question).tolerance
    return Fate.SURVIVED if drift > tolerance else Fate.SAME_OUTPUT


def try_reference(grader: Grader) -> tuple[list[QuestionResult], Cost]:
    with grader.bench.open(grader.bench.assignment.reference) as session:
        started = time.perf_counter()
        session.start()
        cells_seconds = time.perf_counter() - started
        scored, _ = grader.judge(session)
        memory = getattr(session.request("peak_memory", seconds=10), "value", 0) / 2**20
    return scored, Cost(cells_seconds, session.slowest, memory)
