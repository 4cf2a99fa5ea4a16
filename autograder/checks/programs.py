"""What a student's process is given to run, for a notebook, the reference or a declared answer."""

from collections.abc import Iterable, Mapping, Sequence

from autograder.execution.host.session import Program
from autograder.execution.protocol.script import Script
from autograder.model.assignment import Assignment, DeclaredAnswer
from autograder.model.notebook import MAX_CELLS, Notebook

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
    rules = assignment.outline.otter
    script = Script(
        list(cells),
        assignment.settings.seed,
        file=file,
        forgiving=rules is None,
        functions=[name for question in assignment.questions for name in question.functions],
        cell_seed=rules.seed if rules else None,
        seed_variable=rules.seed_variable if rules else None,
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
    assignment: Assignment, name: str, notebook: Notebook, files: Mapping[str, bytes]
) -> Program:
    cells = []
    for cell in notebook.cells:
        if cell.is_skipped:
            continue
        if cell.kind == "code" and not cell.otter.get("ignore"):
            cells.append((cell.number, cell.source))
        if assignment.otter_tests and isinstance(tests := cell.otter.get("tests"), list):
            checks = [f"__import__('otter').Notebook().check({str(test)!r})" for test in tests]
            # Numbered past any real cell, so that the student is not told of it.
            cells.append((MAX_CELLS + cell.number, "\n".join(checks)))
    return program_of(assignment, cells, files, file=name if name.lower().endswith(".py") else "")
