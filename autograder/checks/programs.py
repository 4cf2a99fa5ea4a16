"""What a student's process is given to run, for a notebook, the reference or a declared answer."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from autograder.execution.host.session import Program
from autograder.execution.protocol.script import Script
from autograder.model.assignment import Assignment, DeclaredAnswer
from autograder.model.notebook import MAX_CELLS, Cell, Notebook

Cells = Iterable[tuple[int, str]]
DECLARED_ANSWER_CELL = MAX_CELLS + 1
"""The number of a cell that is run after the master, to replace one of its answers."""


def program_of(
    assignment: Assignment,
    cells: Cells,
    files: Mapping[str, bytes] = {},
    *,
    file: str = "",
    other_code: Sequence[str] = (),
) -> Program:
    rules = assignment.cell_rules
    script = Script(
        list(cells),
        assignment.settings.seed,
        file=file,
        forgiving=rules.forgiving,
        functions=[name for question in assignment.questions for name in question.functions],
        answers=[name for question in assignment.questions for name in question.names],
        cell_seed=rules.seed,
        seed_variable=rules.seed_variable,
    )
    return Program(script, files, other_code)


def reference_program(assignment: Assignment) -> Program:
    return program_of(assignment, assignment.reference)


def declared_answer_program(
    assignment: Assignment, declared: DeclaredAnswer, then: Cells = ()
) -> Program:
    cells = [*assignment.reference, (DECLARED_ANSWER_CELL, declared.cell), *then]
    return program_of(assignment, cells, other_code=[declared.source])


def notebook_program(
    assignment: Assignment,
    name: str,
    notebook: Notebook,
    files: Mapping[str, bytes],
    after_cell: Callable[[Cell], Cells] = lambda cell: (),
) -> Program:
    cells: list[tuple[int, str]] = []
    for cell in notebook.cells:
        if cell.is_skipped:
            continue
        if cell.kind == "code" and not cell.otter.get("ignore"):
            cells.append((cell.number, cell.source))
        cells += after_cell(cell)
    return program_of(assignment, cells, files, file=name if name.lower().endswith(".py") else "")
