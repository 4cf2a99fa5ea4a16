"""Drafts a native assignment from each notebook of an nbgrader source."""

import ast
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

import yaml

from autograder.conversion.checks_file import move
from autograder.conversion.draft import Draft, Test
from autograder.conversion.samples import samples_of
from autograder.conversion.scope import Scope
from autograder.folders import Content
from autograder.formats.markers import SOLUTION_MARK
from autograder.formats.nbgrader.course import Course
from autograder.formats.nbgrader.source import ANSWER_ROLES, Role, SourceCell, SourceNotebook
from autograder.formats.shorthand import DEFAULT_CONFIG
from autograder.model.assignment import RESERVED_IDS, Assignment
from autograder.model.notebook import Cell, read_notebook

_NOT_FOR_STUDENTS = re.compile(r"(test_.*|answers.*|conftest)\.py|autotests\.yml")
_LEAVES_NO_SCORE = re.compile(r"print|display|(\w+\.)*assert\w*")


def drafts(assignment: Assignment, notebooks: list[SourceNotebook], name: str) -> Iterator[Draft]:
    """`notebooks` have their automatic tests expanded."""
    course: Course = assignment.in_process_tests[0]
    files: dict[str, Content] = {**assignment.support_files, **course.solution_files}
    kept = {path: file for path, file in files.items() if not _NOT_FOR_STUDENTS.fullmatch(path)}
    notes = [
        f"{path} was not copied." for path in sorted(files.keys() - kept.keys() - {"autotests.yml"})
    ]
    for path, data in course.solution_files.items():
        if not path.endswith(".py"):
            notes.append(f"A student's own {path} will now give way to the assignment's.")
        elif not SOLUTION_MARK.search(data.decode(errors="replace")):
            kept[path] = data + b"\npass  # SOLUTION NO PROMPT\n"  # It marks the file as theirs.
    modules = {PurePosixPath(path).parts[0].removesuffix(".py"): path for path in kept}
    own = {module for module, path in modules.items() if path in course.solution_files}
    for notebook in (n for n in notebooks if any(cell.question for cell in n.cells)):
        own_name = re.sub(r"[^\w-]", "-", f"{name}-{notebook.name.removesuffix('.ipynb')}")
        pictures = {
            cell.source: cell.attachments
            for cell in read_notebook(
                ".ipynb", (assignment.path / notebook.name).read_bytes()
            ).cells
        }
        solutions = [
            c.source for c in notebook.cells if c.role in ANSWER_ROLES and c.kind == "code"
        ]
        tests = _tests(notebook, Scope(solutions, modules.keys() - own, own))
        master = _Master(notebook, tests, pictures, own_name if len(notebooks) > 1 else name, kept)
        cells = [_as_handed_in(notebook, cell) for cell in notebook.cells]
        stubs = {
            n: notebook.released(c)
            for n, c in enumerate(notebook.cells)
            if c.role is Role.ANSWER and c.kind == "code"
        }
        old_ids = {_id_of(cell): cell.question for cell in notebook.cells if cell.question}
        samples = list(samples_of(cells, stubs))
        yield Draft(
            master.name,
            list(tests.values()),
            master.cells,
            kept,
            samples,
            notebook.name,
            old_ids,
            f"{assignment.outline.name}/{notebook.name}",
            [*notes],
        )


def _id_of(cell: SourceCell) -> str:
    id = re.sub(r"[^\w-]", "_", cell.id)
    return f"{id}_" if id in RESERVED_IDS else id


def _as_handed_in(notebook: SourceNotebook, cell: SourceCell) -> Cell:
    is_answer = cell.role in ANSWER_ROLES and cell.kind == "code"
    source = _marked(notebook, cell) if is_answer else notebook.released(cell)
    return Cell(0, cell.kind, source, {"nbgrader": {"grade_id": cell.id}})


def _marked(notebook: SourceNotebook, cell: SourceCell) -> str:
    """Return an answer cell with Otter's markers in place of nbgrader's."""
    begin, end = notebook.regions.solution
    lines = cell.source.split("\n")
    if begin not in cell.source:
        magic = lines[:1] if cell.source.startswith("%%") else []
        return "\n".join([*magic, "# BEGIN SOLUTION", *lines[len(magic) :], "# END SOLUTION"])

    def respelt(line: str) -> str:
        indent = line[: len(line) - len(line.lstrip())]
        marker = "# BEGIN SOLUTION" if begin in line else "# END SOLUTION" if end in line else ""
        return indent + marker if marker else line

    return "\n".join(map(respelt, lines))


def _tests(notebook: SourceNotebook, scope: Scope) -> dict[str, Test]:
    tests = {}
    for cell in (cell for cell in notebook.cells if cell.kind == "code"):
        if cell.role is not Role.TEST:
            scope.note_cell(cell.source, notebook.released(cell))
            continue
        is_hidden = bool(notebook.hidden_lines(cell))
        test = tests[cell.id] = Test(_id_of(cell), "The tests", cell.points, cell.source, is_hidden)
        try:
            statements = ast.parse(re.sub(r"\A\s*%%(capture|time)\b.*", "", cell.source)).body
        except SyntaxError:
            test.problem = "It is not plain Python."
            continue
        if "stderr" in cell.source:
            test.problem = "It may fail an answer by writing to standard error."
        else:
            move(test, _with_award(statements, cell), scope)
        scope.note_test(statements)
    return tests


def _with_award(statements: list[ast.stmt], cell: SourceCell) -> list[ast.stmt]:
    match statements:
        case [*before, ast.Expr(value)] if cell.points and not cell.source.rstrip().endswith(";"):
            is_call = isinstance(value, ast.Call)
            if not (is_call and _LEAVES_NO_SCORE.fullmatch(ast.unparse(value.func))):  # type: ignore[attr-defined]
                return [
                    *before,
                    *ast.parse(f"award(({ast.unparse(value)}), {cell.points:.12g})").body,
                ]
    return statements


class _Master:
    """Each cell that earns points ends a question, which starts after the one before."""

    def __init__(
        self,
        notebook: SourceNotebook,
        tests: dict[str, Test],
        pictures: dict[str, dict[str, object]],
        name: str,
        files: dict[str, Content],
    ) -> None:
        self._notebook, self._tests, self._pictures = notebook, tests, pictures
        self.name, self._files = name, sorted({path.partition("/")[0] for path in files})

    def cells(self) -> list[Cell]:
        config = {
            "name": self.name,
            **DEFAULT_CONFIG,
            "tests": {"files": False},
            "files": self._files,
        }
        made, waiting = [_raw("# ASSIGNMENT CONFIG", config)], []
        for cell in self._notebook.cells:
            if not cell.question:
                waiting.append(cell)
                continue
            test = self._tests.get(cell.id)
            settings = {"name": _id_of(cell), "points": cell.points}
            settings |= {} if test and not test.problem else {"manual": True}
            made += self._question(settings, waiting if test else [*waiting, cell])
            # The visible part stays an ordinary cell, where students are used to it.
            made += self._given(cell) if test else []
            waiting = []
        if any(cell.role is Role.ANSWER for cell in waiting):
            return [*made, *self._question({"name": "ungraded", "points": 0}, waiting)]
        return [*made, *(given for cell in waiting for given in self._given(cell))]

    def _question(self, settings: dict[str, object], cells: list[SourceCell]) -> Iterator[Cell]:
        yield _raw("# BEGIN QUESTION", settings)
        if settings.get("manual") and not any(
            c.kind == "markdown" and c.role not in ANSWER_ROLES for c in cells
        ):
            yield Cell(0, "markdown", f"**{settings['name']}**")  # An answer is found below this.
        for cell in cells:
            yield from self._answer(cell) if cell.role in ANSWER_ROLES else self._given(cell)
            if cell.role is Role.TASK and self._notebook.regions.scheme[0] in cell.source:
                scheme = cell.source.partition(self._notebook.regions.scheme[0])[2]
                yield from _solution(Cell(0, "markdown", f"Mark scheme{scheme}"))
        yield _raw("# END QUESTION")

    def _answer(self, cell: SourceCell) -> Iterator[Cell]:
        if cell.kind == "code":
            yield from _solution(Cell(0, "code", _marked(self._notebook, cell)))
            return
        around = self._notebook.released(cell).replace(self._notebook.regions.text_stub, "").strip()
        yield from [Cell(0, "markdown", around)] if around else []
        yield from _solution(
            Cell(0, "markdown", cell.source, attachments=self._pictures.get(cell.source, {}))
        )

    def _given(self, cell: SourceCell) -> list[Cell]:
        text = self._notebook.released(cell)
        if cell.kind == "code" and re.match(r"\s*#+\s*hidden\b", text, re.I):
            text = f"# Tests\n{text}"  # Otter would take it for a hidden test.
        pictures = self._pictures.get(cell.source, {})
        return [Cell(0, cell.kind, text, attachments=pictures)] if text.strip() else []


def _raw(marker: str, settings: dict[str, object] | None = None) -> Cell:
    text = yaml.safe_dump(settings, sort_keys=False) if settings else ""
    return Cell(0, "raw", f"{marker}\n{text}".strip())


def _solution(cell: Cell) -> list[Cell]:
    return [_raw("# BEGIN SOLUTION"), cell, _raw("# END SOLUTION")]
