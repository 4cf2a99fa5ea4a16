"""Makes small changes to the reference, each of which good checks should notice."""

import ast
import copy
import difflib
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.formats.master import SOLUTION, Master, python_statements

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


@dataclass(frozen=True)
class Mutant:
    question: str
    cell: int
    source: str
    where: str
    diff: str


def mutate(master: Master, question: str) -> Iterator[Mutant]:
    for cell in master.select("code", "solution", question=question):
        module = ast.Module(python_statements(cell.source), [])
        original, lines = ast.unparse(module), _solution_lines(cell.source)
        seen = {original}
        for position, node in enumerate(ast.walk(module)):
            if getattr(node, "lineno", 0) not in lines:
                continue
            for replacement in _changes(node):
                source = ast.unparse(_replaced(module, position, replacement))
                if source not in seen:
                    seen.add(source)
                    where = master.where(cell, node.lineno)  # type: ignore[attr-defined]
                    yield Mutant(question, cell.number, source, where, _diff(original, source))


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
