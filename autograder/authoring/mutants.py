"""Makes small changes to the reference, each of which good checks should notice."""

import ast
import copy
import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from autograder.formats.markers import SOLUTION
from autograder.formats.master import Master, python_statements
from autograder.model.assignment import Assignment
from autograder.model.settings import Waiver

_SWAPS: dict[type, type] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Pow: ast.Mult,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
}
_PAIRS = ("min max", "minimum maximum", "argmin argmax", "sum mean", "any all", "zeros ones")
_OPPOSITES = {a: b for pair in _PAIRS for a, b in (pair.split(), pair.split()[::-1])}


_NO_PART_IN_THE_ANSWER = re.compile(r"random_state|(\w+_)?seed|n_jobs|num_workers|verbose", re.I)
_SEEDING_CALLS = {"default_rng", "manual_seed", "RandomState", "Random", "seed"}


@dataclass(frozen=True)
class Mutant:
    question: str
    """Empty for a module's, which any question may catch."""
    place: int | str
    """The cell or the module whose source this replaces."""
    where: str
    source: str
    diff: str
    waiver: Waiver | None


def mutate(master: Master, assignment: Assignment) -> Iterator[Mutant]:
    settings = assignment.settings.questions
    for question in assignment.questions:
        waivers = assignment.settings.for_question(question.id).waive
        for cell in master.select("code", "solution", question=question.id):
            for line, *change in [] if question.manual else mutate_source(cell.source, waivers):
                yield Mutant(question.id, cell.number, master.where(cell, line), *change)
    waivers = tuple(waiver for own in settings.values() for waiver in own.waive if waiver.code)
    for name, source in assignment.modules.items():
        for line, *change in mutate_source(source, waivers):
            yield Mutant("", name, f"{assignment.path / name}:{line}", *change)


def mutate_source(text: str, waivers: Sequence[Waiver]) -> Iterator[Any]:
    """Yield each mutant's line, source, diff and waiver."""
    module = ast.Module(python_statements(text), [])
    original, lines = ast.unparse(module), _solution_lines(text)
    seen, left_alone = {original}, set(_seeds_and_such(module))
    for position, node in enumerate(ast.walk(module)):
        line = getattr(node, "lineno", 0)
        if line not in lines or node in left_alone:
            continue
        for replacement in _changes(node):
            source = ast.unparse(_replaced(module, position, replacement))
            if source not in seen:
                seen.add(source)
                waiver = next((w for w in waivers if _is_within(node, w.code, text)), None)
                yield line, source, _diff(original, source), waiver


def _seeds_and_such(module: ast.Module) -> Iterator[ast.AST]:
    """Yield what a right answer is free to choose, such as a seed or a count of workers."""
    for node in ast.walk(module):
        match node:
            case ast.keyword(str(name), value) | ast.Assign([ast.Name(name)], value):
                yield from ast.walk(value) if _NO_PART_IN_THE_ANSWER.fullmatch(name) else ()
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if name in _SEEDING_CALLS:
                yield from (part for argument in node.args for part in ast.walk(argument))


def _is_within(node: Any, code: str, text: str) -> bool:
    """Whether a node is part of some place where the text has this code, however it is spaced."""
    lines = text.split("\n")

    def offset(line: int, byte: int) -> int:
        return sum(len(x) + 1 for x in lines[: line - 1]) + len(
            lines[line - 1].encode()[:byte].decode()
        )

    start, end = offset(node.lineno, node.col_offset), offset(node.end_lineno, node.end_col_offset)
    places = re.finditer(r"\s*".join(map(re.escape, "".join(code.split()))), text)
    return not code.strip() or any(
        place.start() <= start and end <= place.end() for place in places
    )


def _solution_lines(source: str) -> set[int]:
    lines: set[int] = set()
    for found in SOLUTION.finditer(source):
        first = source.count("\n", 0, found.start()) + 1
        lines.update(range(first, first + found[0].count("\n") + 1))
    return lines


def _changes(node: ast.AST) -> Iterator[ast.AST]:
    def but(**fields: object) -> ast.AST:
        changed = copy.copy(node)
        vars(changed).update(fields)
        return changed

    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op) if type(op) in _SWAPS:
            yield but(op=_SWAPS[type(op)]())
        case ast.Compare(ops=[op, *rest]) if type(op) in _SWAPS:
            yield but(ops=[_SWAPS[type(op)](), *rest])
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)):
            yield ast.Constant(value + 1)
            yield ast.Constant(value - 1 if value else 1)
        case ast.Constant(float(value)):
            yield ast.Constant(value * 2 or 1.0)
        case ast.Name(name) if name in _OPPOSITES:
            yield but(id=_OPPOSITES[name])
        case ast.Attribute(attr=name) if name in _OPPOSITES:
            yield but(attr=_OPPOSITES[name])
    match node:  # Dropped terms.
        case ast.BinOp(left, op, right) if not isinstance(op, ast.MatMult):
            yield from (left, right)
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Call(ast.Name("abs") | ast.Attribute(attr="abs" | "sqrt"), [argument]):
            yield argument
        case ast.AugAssign():
            yield ast.Pass()


def _replaced(module: ast.Module, position: int, replacement: ast.AST) -> ast.AST:
    module = copy.deepcopy(module)
    target = list(ast.walk(module))[position]

    class Replace(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            return replacement if node is target else self.generic_visit(node)

    return Replace().visit(module)


def _diff(before: str, after: str) -> str:
    lines = difflib.unified_diff(before.split("\n"), after.split("\n"), n=0, lineterm="")
    return "\n".join(line for line in list(lines)[2:] if not line.startswith("@@"))
