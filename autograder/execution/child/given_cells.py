"""Parses and compiles the handout's cells ahead of the fork, since most come back unchanged."""

import ast
import contextlib
import warnings
from collections.abc import Iterable
from types import CodeType

from IPython.core.interactiveshell import InteractiveShell

from autograder.execution.child import refusals, statements

_parsed: dict[str, list[ast.stmt]] = {}
_compiled: dict[tuple[ast.stmt, str, int], CodeType] = {}
"""By statement, mode and the compiler's flags."""


def prepare(shell: InteractiveShell, cells: Iterable[str]) -> None:
    flags = shell.compile.flags | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    for cell in cells:
        # A cell that warns, or that changes the flags, has to do so in the student's process.
        with contextlib.suppress(Exception), warnings.catch_warnings(action="error"):
            source = shell.transform_cell(cell)
            body, errors = statements.parse(source, salvage=False)
            if errors or "__future__" in source:
                continue
            for node in body:
                _compile(node, flags, is_last=node is body[-1])
                statements.names_read(node)
            refusals.may_be_silent(cell)
            _parsed[source] = body


def _compile(node: ast.stmt, flags: int, *, is_last: bool) -> None:
    is_shown = is_last and isinstance(node, ast.Expr)
    tree = ast.Interactive([node]) if is_shown else ast.Module([node], [])
    mode = "single" if is_shown else "exec"
    _compiled[node, mode, flags] = compile(tree, "", mode, flags, dont_inherit=True)


def parsed(source: str) -> list[ast.stmt] | None:
    """Each is handed out once, so that a repeated cell shares nothing with the first."""
    return _parsed.pop(source, None)


def compiled(tree: object, file: str, mode: str, flags: int) -> CodeType | None:
    match tree:
        case ast.Module([node]) | ast.Interactive([node]) if (node, mode, flags) in _compiled:
            return _in_file(_compiled[node, mode, flags], file)
    return None


def _in_file(code: CodeType, file: str) -> CodeType:
    constants = (_in_file(c, file) if type(c) is CodeType else c for c in code.co_consts)
    return code.replace(co_filename=file, co_consts=tuple(constants))
