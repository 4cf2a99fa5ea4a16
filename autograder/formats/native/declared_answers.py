"""Finds the mistakes and alternatives that an assignment declares, without running them."""

import ast
import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autograder import answers
from autograder.errors import AuthorError
from autograder.execution.child.statements import DEFINITIONS, bound_names, root_name
from autograder.formats.master import Master, python_statements
from autograder.formats.sources import parse_file
from autograder.model.assignment import DeclaredAnswer, Question
from autograder.text import suggest

_KINDS = ("mistake", "alternative")
Definition = ast.FunctionDef | ast.ClassDef


def read_declared_answers(master: Master, modules: dict[str, str]) -> tuple[DeclaredAnswer, ...]:
    reader = _Reader(master, modules)
    paths = sorted(master.path.parent.glob("answers*.py"))
    return tuple(declared for path in paths for declared in reader.read(path))


class _Reader:
    def __init__(self, master: Master, modules: dict[str, str]) -> None:
        self._master = master
        self._questions = {q.id: q for q in master.questions() if not q.manual}
        self._in_modules = {
            name: (module, statement.end_lineno or 0)
            for module, source in modules.items()
            for statement in ast.parse(source).body
            if isinstance(statement, (*DEFINITIONS, ast.Assign))
            for name in bound_names(statement)
        }

    def read(self, path: Path) -> Iterator[DeclaredAnswer]:
        module, source = parse_file(path), path.read_text("utf-8-sig")
        kinds, seen = _names_for_decorators(module), set()
        for node in (node for node in module.body if isinstance(node, Definition)):
            where = f"{path}:{node.lineno}"
            if node.name in seen:
                raise AuthorError(where, f"`{node.name}` is defined twice.")
            seen.add(node.name)
            for decorator in node.decorator_list:
                if declaration := _declaration(decorator, kinds, where):
                    yield self._declared(node, *declaration, where, source)
                    break

    def _declared(
        self, node: Definition, kind: str, options: dict[str, Any], where: str, source: str
    ) -> DeclaredAnswer:
        replaces, keeps = str(options.get("replaces", "")), options.get("keeps", 0)
        costs = options.get("also_costs", ())
        also_costs = (costs,) if isinstance(costs, str) else tuple(costs)
        for id in filter(None, [options.get("question"), *also_costs]):
            if id not in self._questions:
                raise AuthorError(
                    where, f"There is no question `{id}`.{suggest(id, self._questions)}"
                )
        question, after = self._place(replaces, options.get("question"), where)
        hint = " ".join((ast.get_docstring(node) or "").split())
        if kind == "mistake" and not hint:
            raise AuthorError(where, "A mistake needs a docstring, which is the student's hint.")
        if not (isinstance(keeps, int | float) and 0 <= keeps < 1):
            raise AuthorError(where, "`keeps` is a share of the points, such as 0.5.")
        if keeps and question.all_or_nothing:
            raise AuthorError(where, "A mistake keeps nothing of an `all_or_nothing` question.")
        cells = self._master.select("code", "solution", question=question.id)
        is_value = isinstance(node, ast.FunctionDef) and replaces not in question.functions
        return DeclaredAnswer(
            node.name,
            question.id,
            hint if kind == "mistake" else None,
            replaces,
            after,
            where,
            source,
            _required_parameters(node) if is_value and isinstance(after[0], int) else (),
            tuple(cell.number for cell in cells),
            keeps,
            also_costs,
        )

    def _place(
        self, name: str, id: str | None, where: str
    ) -> tuple[Question, tuple[int | str, int]]:
        """Return a name's question, and the last line that changes it there."""
        if id and not name and (cells := self._master.select("code", "solution", question=id)):
            return self._questions[id], (cells[-1].number, 0)
        questions = [self._questions[id]] if id else list(self._questions.values())[::-1]
        for question in sorted(questions, key=lambda question: name not in question.names):
            changes = [
                (cell.number, statement.end_lineno or 0)
                for cell in self._master.select("code", "solution", question=question.id)
                for statement in python_statements(cell.source)
                if _changes(statement, name)
            ]
            if changes:
                return question, changes[-1]
        if id and name in self._in_modules:
            return self._questions[id], self._in_modules[name]
        if name in self._in_modules:
            raise AuthorError(where, f'`{name}` is in a module, so this needs `question="id"`.')
        known = [*(n for question in questions for n in question.names), *self._in_modules]
        cell = f"solution cell of `{id}`" if id else "solution cell"
        raise AuthorError(where, f"No {cell} defines `{name}`.{suggest(name, known)}")


def _changes(statement: ast.stmt, name: str) -> bool:
    if isinstance(statement, DEFINITIONS) or name in bound_names(statement):
        return name in bound_names(statement)
    for node in ast.walk(statement):
        match node:
            case (
                ast.Attribute(target, ctx=ast.Store() | ast.Del())
                | ast.Subscript(target, ctx=ast.Store() | ast.Del())
                | ast.Expr(ast.Call(ast.Attribute(target)))
            ) if name in root_name(target):
                return True
    return False


def _required_parameters(node: Any) -> tuple[str, ...]:
    names = [parameter.arg for parameter in node.args.args]
    return tuple(names[: len(names) - len(node.args.defaults)])


def _names_for_decorators(module: ast.Module) -> dict[str, str]:
    imported = (node for node in ast.walk(module) if isinstance(node, ast.alias))
    renamed = {name.asname: name.name for name in imported if name.asname and name.name in _KINDS}
    return {kind: kind for kind in _KINDS} | renamed


def _declaration(
    decorator: ast.expr, kinds: dict[str, str], where: str
) -> tuple[str, dict[str, Any]] | None:
    """Return its kind and its arguments by name."""
    call = decorator if isinstance(decorator, ast.Call) else ast.Call(decorator, [], [])
    match call.func:
        case ast.Name(name) | ast.Attribute(attr=name) if name in kinds:
            kind = kinds[name]
        case _:
            return None
    try:
        keywords = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in call.keywords}
        signature = inspect.signature(getattr(answers, kind))
        return kind, signature.bind(*map(ast.literal_eval, call.args), **keywords).arguments
    except ValueError:
        raise AuthorError(where, f"Write the arguments of `@{kind}` out, with no names.") from None
    except TypeError as error:
        raise AuthorError(where, f"`@{kind}`: {error}.") from None
