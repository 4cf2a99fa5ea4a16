"""What a student's process is given to run, for a notebook, the reference or a declared answer."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from autograder.execution.host.session import Program
from autograder.execution.protocol.script import Script
from autograder.model.assignment import Assignment, DeclaredAnswer, Reading
from autograder.model.notebook import MAX_CELLS, Cell, Notebook

Cells = Iterable[tuple[int, str]]
DECLARED_ANSWER_CELL = MAX_CELLS + 1
"""The number of a cell that is put into the master, to replace one of its answers."""
_INPUTS_CELL = MAX_CELLS + 2
_ANSWERS = "__import__('autograder.answers').answers"


def program_of(
    assignment: Assignment,
    cells: Cells,
    files: Mapping[str, bytes] | None = None,
    *,
    file: str = "",
    other_code: Sequence[str] = (),
    endings: Iterable[tuple[int, Reading]] | None = None,
) -> Program:
    """Its `files` and the cells at which its questions end are the master's, unless given."""
    rules = assignment.cell_rules
    if files is None:
        files = {name: source.encode() for name, source in assignment.modules.items()}
    if endings is None:
        endings = ((reading.last_cell, reading) for reading in assignment.readings)
    script = Script(
        list(cells),
        assignment.settings.seed,
        file=file,
        forgiving=rules.forgiving,
        functions=[name for question in assignment.questions for name in question.functions],
        answers=[name for question in assignment.questions for name in question.names],
        readings=[(cell, reading.question, list(reading.names)) for cell, reading in endings],
        links=assignment.data,
        cell_seed=rules.seed,
        seed_variable=rules.seed_variable,
    )
    modules = [files[name].decode(errors="replace") for name in assignment.modules]
    return Program(script, files, [*other_code, *modules])


def reference_program(assignment: Assignment) -> Program:
    return program_of(assignment, assignment.reference)


def edited_program(assignment: Assignment, place: int | str, source: str) -> Program:
    """Return the reference with other code in one of its cells or modules."""
    cells = [(n, source if n == place else own) for n, own in assignment.reference]
    files = {name: source if name == place else own for name, own in assignment.modules.items()}
    return program_of(assignment, cells, {name: text.encode() for name, text in files.items()})


def declared_answer_program(assignment: Assignment, declared: DeclaredAnswer) -> Program:
    """The answer goes in where a student would write it, so that all later code uses it."""
    place, line = declared.after
    arguments = f"{declared.source!r}, {declared.name!r}, {declared.replaces!r}"
    swap = f"{_ANSWERS}.substitute(globals(), {arguments})"
    cells, files = [], {name: source.encode() for name, source in assignment.modules.items()}
    for number, source in assignment.reference:
        if declared.inputs and (number,) == declared.cells[:1]:
            cells.append((_INPUTS_CELL, f"{_ANSWERS}.remember(globals(), {declared.inputs})"))
        if number in declared.cells and not declared.replaces:
            source = ""
        if number == place:
            head, tail = _split(source, line)
            cells += [(number, head), (DECLARED_ANSWER_CELL, swap), (number, "\n" * line + tail)]
        else:
            cells.append((number, source))
    if isinstance(place, str):
        head, tail = _split(assignment.modules[place], line)
        files[place] = f"{head}\n{swap}\n{tail}".encode()
        # A module's failure to load would pass for an ordinary wrong answer.
        cells.append((DECLARED_ANSWER_CELL, f"{_ANSWERS}.require_substitution()"))
    return program_of(assignment, cells, files, other_code=[declared.source])


def _split(source: str, line: int) -> tuple[str, str]:
    lines = source.split("\n")
    return "\n".join(lines[:line]), "\n".join(lines[line:])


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
    absent = {
        module: f"raise NotImplementedError({f'{module} was not handed in'!r})".encode()
        for module in assignment.modules
    }
    return program_of(
        assignment,
        cells,
        absent | dict(files),
        file=name if name.lower().endswith(".py") else "",
        endings=_endings(assignment.readings, notebook, cells),
    )


def _endings(
    readings: Sequence[Reading], notebook: Notebook, code: list[tuple[int, str]]
) -> Iterator[tuple[int, Reading]]:
    """Find each question's last check cell, or else its last cell before what follows it."""

    def find(text: str, after: int) -> int:
        found = (c.number for c in notebook.cells if c.number > after and text in c.source)
        return next(found, 0) if text else 0

    reached = 0
    for reading in readings:
        check = re.compile(rf"^[^#\n]*\.check\(\s*[\"']{re.escape(reading.question)}[\"']", re.M)
        reached = find(reading.prompt, reached) or reached
        following = find(reading.next_cell, reached)
        checks = [number for number, source in code if ".check(" in source and check.search(source)]
        if candidates := checks or [number for number, _ in code if number < following]:
            yield candidates[-1], reading
