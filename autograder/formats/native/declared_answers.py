"""Finds the mistakes and alternatives that an assignment declares, without running them."""

import ast
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder.errors import AuthorError
from autograder.formats.sources import parse_file
from autograder.model.assignment import DeclaredAnswer, Question
from autograder.text import suggest


def read_declared_answers(
    folder: Path, questions: Sequence[Question]
) -> tuple[DeclaredAnswer, ...]:
    owners = {name: question.id for question in questions for name in question.names}
    return tuple(v for path in sorted(folder.glob("answers*.py")) for v in _read(path, owners))


def _read(path: Path, owners: dict[str, str]) -> Iterator[DeclaredAnswer]:
    module, source = parse_file(path), path.read_text("utf-8-sig")
    seen = set()
    for node in module.body:
        if not isinstance(node, ast.FunctionDef | ast.ClassDef):
            continue
        where = f"{path}:{node.lineno}"
        if node.name in seen:
            raise AuthorError(where, f"`{node.name}` is defined twice.")
        seen.add(node.name)
        match node.decorator_list:
            case [ast.Call(ast.Name("mistake" | "alternative" as kind), arguments), *_]:
                pass
            case _:
                continue
        replaces = str(getattr(arguments[0], "value", "")) if arguments else ""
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
