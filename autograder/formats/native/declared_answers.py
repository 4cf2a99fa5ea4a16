"""Finds the mistakes and alternatives that an assignment declares, without running them."""

import ast
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder.errors import AuthorError
from autograder.formats.sources import parse_file
from autograder.model.assignment import DeclaredAnswer, Question
from autograder.text import suggest

_KINDS = ("mistake", "alternative")


def read_declared_answers(
    folder: Path, questions: Sequence[Question]
) -> tuple[DeclaredAnswer, ...]:
    owners = {name: question.id for question in questions for name in question.names}
    return tuple(v for path in sorted(folder.glob("answers*.py")) for v in _read(path, owners))


def _read(path: Path, owners: dict[str, str]) -> Iterator[DeclaredAnswer]:
    module, source = parse_file(path), path.read_text("utf-8-sig")
    kinds, seen = _names_for_decorators(module), set()
    for node in module.body:
        if not isinstance(node, ast.FunctionDef | ast.ClassDef):
            continue
        where = f"{path}:{node.lineno}"
        if node.name in seen:
            raise AuthorError(where, f"`{node.name}` is defined twice.")
        seen.add(node.name)
        declared = next(filter(None, (_declaration(d, kinds) for d in node.decorator_list)), None)
        if declared is None:
            continue
        kind, replaces = declared
        if replaces not in owners:
            problem = f"No solution cell defines `{replaces}`.{suggest(replaces, owners)}"
            raise AuthorError(where, problem)
        hint = " ".join((ast.get_docstring(node) or "").split())
        if kind == "mistake" and not hint:
            raise AuthorError(where, "A mistake needs a docstring, which is the student's hint.")
        cell = (
            "from autograder.answers import substitute\n"
            f"substitute(globals(), {source!r}, {node.name!r}, {replaces!r})"
        )
        shown = hint if kind == "mistake" else None
        yield DeclaredAnswer(node.name, owners[replaces], shown, cell, where, source)


def _names_for_decorators(module: ast.Module) -> dict[str, str]:
    imported = (node for node in ast.walk(module) if isinstance(node, ast.alias))
    renamed = {name.asname: name.name for name in imported if name.asname and name.name in _KINDS}
    return {kind: kind for kind in _KINDS} | renamed


def _declaration(decorator: ast.expr, kinds: dict[str, str]) -> tuple[str, str] | None:
    """Return its kind, and the name that it replaces, which is empty if it gives none."""
    call = decorator if isinstance(decorator, ast.Call) else ast.Call(decorator, [], [])
    match call.func:
        case ast.Name(name) | ast.Attribute(attr=name) if name in kinds:
            arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
            return kinds[name], str(getattr(arguments[0], "value", "")) if arguments else ""
    return None
