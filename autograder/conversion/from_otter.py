"""Drafts a native assignment from an Otter master."""

import ast
import doctest
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

import yaml

from autograder.conversion.checks_file import move
from autograder.conversion.draft import Draft, Test
from autograder.conversion.samples import samples_of
from autograder.conversion.scope import Scope
from autograder.formats.markers import SOLUTION, SOLUTION_MARK
from autograder.formats.master import (
    QUESTION_KEYS,
    Master,
    is_hidden_test,
    read_master,
)
from autograder.formats.otter.records import OtterCase, OtterTest
from autograder.formats.sources import read_sources
from autograder.model.assignment import Assignment, Scale
from autograder.model.notebook import Cell
from autograder.model.settings import SETTINGS_FILE


def draft(assignment: Assignment, name: str) -> Draft:
    master = read_master(assignment.master)
    tests = list(_tests(assignment, master))
    inside = f"{assignment.path.name}/"
    files = {
        path.removeprefix(inside): file
        for path, file in read_sources(assignment.path).items()
        if path.startswith(inside)
        and path not in (inside + master.path.name, inside + SETTINGS_FILE)
        if not path.startswith(f"{inside}dist/")
    }
    cells = [Cell(0, "code", source) for _, source in assignment.reference]
    stubs = {n: _stub(c.source) for n, c in enumerate(cells) if SOLUTION_MARK.search(c.source)}
    notes = []
    if variable := assignment.cell_rules.seed_variable:
        notes.append(f"The handout's `{variable}` is now the grader's. An old handout has another.")
    elif assignment.cell_rules.seed is not None:
        notes.append(
            "Otter's `seed` is not set again in each cell. Seed what needs it in the master."
        )
    if assignment.outline.scale != Scale():
        notes.append("`points_possible` and `score_threshold` no longer change the total.")
    samples = list(samples_of(cells, stubs))
    return Draft(
        name,
        tests,
        lambda: list(_cells(master, tests)),
        files,
        samples,
        assignment.handout_name,
        notes=notes,
    )


def _stub(source: str) -> str:
    return SOLUTION.sub(
        lambda found: "..." if found["block"] else re.sub(r"\S.*", "...", found[0]), source
    )


def _tests(assignment: Assignment, master: Master) -> Iterator[Test]:
    solutions = [cell.source for cell in master.select("code", "solution")]
    helpers, own = (
        {PurePosixPath(path).parts[0].removesuffix(".py") for path in paths}
        for paths in (assignment.support_files, assignment.modules)
    )
    scope = Scope(solutions, helpers - own, own)
    by_question: dict[str, OtterTest] = {t.question: t for t in assignment.in_process_tests}
    last_cells = {item.question: item for item in master.cells}
    for item in master.cells:
        if item.cell.kind == "code" and item.block != "tests":
            scope.note_cell(item.cell.source, _stub(item.cell.source))
        if item is last_cells[item.question] and (file := by_question.get(item.question)):
            for position, case in enumerate(file.cases):
                yield _moved(file, case, position, scope)


def _moved(file: OtterTest, case: OtterCase, position: int, scope: Scope) -> Test:
    title = f"{'Hidden test' if case.hidden else 'Test'} {position + 1}"
    if case.doctest is not None:
        test = Test(file.question, title, case.points, case.doctest, case.hidden)
        examples = doctest.DocTestParser().get_examples(case.doctest)
        statements = [s for example in examples for s in _as_statements(example)]
    else:
        others = ast.parse(file.source).body
        function = next(s for s in others if isinstance(s, ast.FunctionDef) and s.name == case.id)
        test = Test(file.question, title, case.points, ast.unparse(function), case.hidden)
        function.decorator_list, function.name = [], "test"
        arguments = ", ".join(parameter.arg for parameter in function.args.args)
        statements = [function, *ast.parse(f"test({arguments})").body]
        if "env" in arguments.split(", "):
            test.problem = "It works on the notebook's names as a whole (`env`)."
            return test
    move(test, statements, scope)
    return test


def _as_statements(example: doctest.Example) -> list[ast.stmt]:
    statements = ast.parse(example.source).body
    if example.options.get(doctest.SKIP) or not statements:
        return []
    if not example.want and not isinstance(statements[-1], ast.Expr):
        return statements
    names = {flag: name for name, flag in doctest.OPTIONFLAGS_BY_NAME.items()}
    options = " ".join(f"+{names[flag]}" for flag, is_on in example.options.items() if is_on)
    rest = repr(example.want.removesuffix("\n")) + (f", options={options!r}" if options else "")
    if isinstance(last := statements[-1], ast.Expr):
        return [
            *statements[:-1],
            *ast.parse(f"assert_shows(lambda: ({ast.unparse(last)}), {rest})").body,
        ]
    step, call = ast.parse(f"def step(): pass\nassert_shows(step, {rest})").body
    assert isinstance(step, ast.FunctionDef)
    step.body = statements
    return [step, call]


def _cells(master: Master, tests: list[Test]) -> Iterator[Cell]:
    openings = {id(cell): name for name, (cell, _) in master.question_configs.items()}
    hidden = {id(cell) for cell in master.select("code", "tests") if is_hidden_test(cell)}
    by_hand: dict[str, object] = {}
    for cell in master.all_cells:
        if name := openings.get(id(cell)):
            settings, by_hand = _settings(
                master.question_configs[name][1], [t for t in tests if t.question == name]
            )
            yield _opening(settings)
        elif id(cell) not in hidden:
            yield _with_one_seed(_without_points(cell))
        if by_hand and cell.kind == "raw" and re.match(r"#\s+end\s+question", cell.source, re.I):
            yield _opening(by_hand)
            yield Cell(
                0, "markdown", f"Staff mark part of this question by hand ({by_hand['name']})."
            )
            yield cell


def _settings(
    config: dict[str, object], tests: list[Test]
) -> tuple[dict[str, object], dict[str, object]]:
    """Return a question's settings, and those of another for any points that cannot be moved."""
    settings = {key: value for key, value in config.items() if key in QUESTION_KEYS}
    stuck = [test for test in tests if test.problem]
    if stuck and config.get("all_or_nothing"):
        for test in tests:
            test.problem = (
                test.problem or "Its question is all or nothing, and another test of it stays."
            )
        stuck = tests
    if not tests:
        return settings | (
            {} if config.get("manual") and config.get("points") else {"points": 0}
        ), {}
    total, by_hand = (round(sum(test.points for test in some), 12) for some in (tests, stuck))
    if len(stuck) == len(tests):
        return settings | {"points": total, "manual": True}, {}
    rest = {"name": f"{config['name']}_by_hand", "points": by_hand, "manual": True}
    return settings | {
        "points": round(total - by_hand, 12),
        "manual": False,
    }, rest if by_hand else {}


def _opening(settings: dict[str, object]) -> Cell:
    return Cell(0, "raw", f"# BEGIN QUESTION\n{yaml.safe_dump(settings, sort_keys=False)}".strip())


def _with_one_seed(cell: Cell) -> Cell:
    """Nothing sets the seed's variable again as a notebook is graded."""
    graders = re.search(r"autograder_value: *(\d+)", cell.source) if cell.kind == "raw" else None
    if not graders:
        return cell
    return replace(cell, source=re.sub(r"(?<=student_value:) *\d+", f" {graders[1]}", cell.source))


def _without_points(cell: Cell) -> Cell:
    """A visible test earns nothing now."""
    if cell.kind != "code" or "BEGIN TEST CONFIG" not in cell.source:
        return cell
    return replace(cell, source=re.sub(r"(?m)^points:.*$", "points: 0", cell.source, count=1))
