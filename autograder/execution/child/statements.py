"""Splits a cell into top-level statements, each of which can fail without the others."""

import ast
import dis
import functools
import re
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

from autograder.execution.child.handlers import report_handled

_CONTINUES_BLOCK = re.compile(r"[\s#)\]}]|$|(else|elif|except|finally)\b")
_DOES_NOTHING = {"RESUME", "NOP", "LOAD_CONST", "POP_TOP", "RETURN_VALUE", "RETURN_CONST"}
_MAX_SYNTAX_ERRORS = 10
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)


def parse(source: str, *, salvage: bool) -> tuple[list[ast.stmt], list[SyntaxError]]:
    """With `salvage`, a block that does not parse is left out and the rest is kept."""
    lines = source.split("\n")
    errors: list[SyntaxError] = []
    while len(errors) < (_MAX_SYNTAX_ERRORS if salvage else 1):
        try:
            return _split(ast.parse("\n".join(lines)), source), errors
        except SyntaxError as error:
            errors.append(error)
            _blank_block(lines, error)
        except (ValueError, RecursionError, MemoryError) as error:  # Nested too deeply, for one.
            return [], [SyntaxError(str(error) or "too deeply nested")]
    return [], errors


def _blank_block(lines: list[str], error: SyntaxError) -> None:
    # An empty body is reported at the next block, which is not the one at fault.
    header = re.search(r"indented block .* on line (\d+)", error.msg)
    first = last = min(int(header[1]) if header else error.lineno or 1, len(lines)) - 1
    while first > 0 and _CONTINUES_BLOCK.match(lines[first]):
        first -= 1
    while last + 1 < len(lines) and _CONTINUES_BLOCK.match(lines[last + 1]):
        last += 1
    lines[first : last + 1] = [""] * (last + 1 - first)


def _split(module: ast.Module, source: str) -> list[ast.stmt]:
    if "except" in source:
        report_handled(module)
    if re.search(r"^[ \t]+(import|from) ", source, re.M):
        for node in ast.walk(module):
            if isinstance(node, ast.FunctionDef):
                _guard_unused_imports(node)
    return [single for statement in module.body for single in _one_name_each(statement)]


def _one_name_each(statement: ast.stmt) -> Iterator[ast.stmt]:
    match statement:
        case ast.Import(names) if len(names) > 1:
            yield from (ast.copy_location(ast.Import([name]), statement) for name in names)
        case ast.ImportFrom(module, names, level) if len(names) > 1:
            for name in names:
                yield ast.copy_location(ast.ImportFrom(module, [name], level), statement)
        case _:
            yield statement


def _guard_unused_imports(function: ast.FunctionDef) -> None:
    """A function does not fail over a missing package that it imports and never uses."""
    used = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
    body = [single for statement in function.body for single in _one_name_each(statement)]
    for position, statement in enumerate(body):
        if isinstance(statement, IMPORTS) and not bound_names(statement) & used:
            handler = ast.ExceptHandler(ast.Name("ImportError", ast.Load()), None, [ast.Pass()])
            guard = ast.copy_location(ast.Try([statement], [handler], [], []), statement)
            body[position] = ast.fix_missing_locations(guard)
    function.body = body


def bound_names(statement: ast.stmt) -> set[str]:
    if isinstance(statement, DEFINITIONS):
        return {statement.name}
    names = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names


def root_name(node: ast.expr) -> Iterator[str]:
    """Yield `a` for `a.b[c]`, and nothing for an expression that starts with no name."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    if isinstance(node, ast.Name):
        yield node.id


def is_stub(function: Any) -> bool:
    code = getattr(function, "__code__", None)
    if code is None or code.co_name == "__init__":
        return False
    return all(step.opname in _DOES_NOTHING for step in dis.get_instructions(code))


def is_blank(value: Any) -> bool:
    """Whether a name is as the handout left it."""
    if type(value) is FunctionType:
        return is_stub(value) or value.__code__.co_names == ("NotImplementedError",)
    is_empty_text = type(value) is str and not value
    return value is None or value is ... or is_empty_text


@functools.cache
def names_read(statement: ast.stmt) -> frozenset[str]:
    """A definition reads none until it is called."""
    nodes = () if isinstance(statement, DEFINITIONS + IMPORTS) else ast.walk(statement)
    return frozenset(node.id for node in nodes if isinstance(node, ast.Name))


def own_functions_reached(statement: ast.stmt, notebook: dict[str, object]) -> list[str]:
    """Name the notebook's functions and classes that running this statement might call."""
    pending = list(names_read(statement))
    reached = set()
    while pending:
        value = notebook.get(name := pending.pop())
        if name in reached:
            continue
        if type(value) is FunctionType and value.__globals__ is notebook:
            reached.add(name)
            pending += names_in(value.__code__)
        elif type(value) is type and value.__module__ == "__main__":
            reached.add(name)
    return sorted(reached)


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)
