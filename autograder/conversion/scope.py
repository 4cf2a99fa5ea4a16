"""Rewrites a test that ran among a notebook's variables as the body of a check.

Each name that the test reads is given its meaning first. What the instructor defined is copied
in, so that no student can replace it, and all else is fetched from the student.
"""

import ast
import builtins
import importlib.util
import re
import symtable
from collections.abc import Collection, Iterator
from typing import Any

from autograder import nose_tools
from autograder.execution.child.statements import DEFINITIONS, IMPORTS, bound_names, root_name
from autograder.formats.master import python_statements

_NEED_THE_NOTEBOOK = {
    **dict.fromkeys(("eval", "exec", "globals", "locals"), "looks names up as it runs"),
    **dict.fromkeys(("In", "Out", "get_ipython"), "uses IPython itself"),
    **dict.fromkeys(("getsource", "getsourcelines", "__code__"), "reads the answer's code"),
    **dict.fromkeys(("gca", "gcf", "get_fignums"), "looks at the current figure"),
    **dict.fromkeys(("builtins", "__builtins__", "stdin", "settrace"), "changes the interpreter"),
}
_MAY_VARY = re.compile(r"rand|sample|shuffle|choice|time|now|today|nn\.|plt\.|open\(|input\(")
_NOTEBOOK = "_the_notebook"
"""Stands for the `student` fixture, until any variable of the test's own has left that name."""
_OURS = (_NOTEBOOK, "assert_shows", "award")


class CannotMove(Exception):
    """The message completes a sentence that starts with the test."""


class Scope:
    """What each name means, at one point of the notebook."""

    def __init__(
        self, solutions: list[str], helpers: Collection[str], own: Collection[str]
    ) -> None:
        """Of the modules beside the notebook, `helpers` are given, and `own` are the student's."""
        statements = [s for source in solutions for s in python_statements(source)]
        self._answers = set().union(*map(_binds, statements))
        self._used_by_answers = set().union(*map(_reads, statements))
        self._helpers, self._own = helpers, own
        self._copied: dict[str, list[ast.stmt]] = {}
        self._fetched: set[str] = set()
        self._to_import: set[str] = set()
        """Names that it is part of an answer to import."""
        self._read_by_functions: set[str] = set()
        self._has_unknown_names = False

    def note_cell(self, source: str, given: str) -> None:
        """`given` is as much of the cell as the handout has."""
        in_handout = set(map(ast.dump, python_statements(given)))
        for statement in python_statements(source):
            names = _binds(statement)
            if isinstance(statement, DEFINITIONS):
                self._read_by_functions |= _reads(statement)
            if isinstance(statement, IMPORTS):
                is_theirs = ast.dump(statement) not in in_handout
                self._to_import = (
                    self._to_import | (names - self._imported())
                    if is_theirs
                    else self._to_import - names
                )
                self._note_import(statement)
            elif self._is_fixed(statement) and names.isdisjoint(self._answers):
                self._copied |= {name: [statement] for name in names}
            else:
                changed = _changed_by(statement) - self._imported()
                self._fetch(names | (changed & self._copied.keys()))

    def _imported(self) -> set[str]:
        return {name for name, [first, *_] in self._copied.items() if isinstance(first, IMPORTS)}

    def _is_fixed(self, statement: ast.stmt) -> bool:
        """Whether the check can make it for itself, as a helper or an expected value."""
        match statement:
            case ast.FunctionDef():
                return True
            case ast.ClassDef(name):
                return name not in self._used_by_answers
            case ast.Assign([ast.Name(name)], value) if name not in self._used_by_answers:
                needs = _reads(statement) - self._imported() - set(dir(builtins))
                return not (needs or _MAY_VARY.search(ast.unparse(value)))
        return False

    def _fetch(self, names: set[str]) -> None:
        self._fetched |= names
        self._copied = {name: s for name, s in self._copied.items() if name not in names}

    def _note_import(self, statement: ast.Import | ast.ImportFrom) -> None:
        for single in _one_name_each(statement):
            [name] = bound_names(single)
            if name == "*":
                self._has_unknown_names = True
            elif self._can_import(single):
                earlier = self._copied.get(name, []) if isinstance(single, ast.Import) else []
                self._copied[name] = [*(s for s in earlier if isinstance(s, ast.Import)), single]
            else:
                self._fetch({name})

    def _can_import(self, statement: ast.Import | ast.ImportFrom) -> bool:
        top = _package_of(statement)
        return top in self._helpers or (
            top not in self._own and bool(importlib.util.find_spec(top))
        )

    def note_test(self, statements: list[ast.stmt]) -> None:
        """Remember what a test leaves for later ones, whose checks will do it again."""
        for statement in statements:
            if isinstance(statement, IMPORTS):
                self._note_import(statement)
                continue
            bound = _binds(statement) - self._answers
            if isinstance(statement, (ast.Assign, *DEFINITIONS)) and bound - _reads(statement):
                self._copied |= {name: [statement] for name in bound - _reads(statement)}
                continue
            # An assertion is done again only for its effect, or one slip would cost twice.
            step = ast.Expr(statement.test) if isinstance(statement, ast.Assert) else statement
            if not any(isinstance(node, ast.Assert) for node in ast.walk(step)):
                for name in (_changed_by(step) & self._copied.keys()) - self._imported():
                    self._copied[name] = [*self._copied[name], step]

    def body_for(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        imports = (statement for statement in statements if isinstance(statement, IMPORTS))
        modules = self._imported().union(*map(_binds, imports))
        for statement in statements:
            _require_movable(statement)
            for node in ast.walk(statement):
                if not isinstance(node, ast.Attribute) or isinstance(node.ctx, ast.Load):
                    continue
                if modules.intersection(root_name(node)) and ast.unparse(node) != "sys.stdout":
                    raise CannotMove(f"changes `{ast.unparse(node)}`")
        own = [s for statement in statements for s in self._with_imports_settled(statement)]
        # The notebook's functions have to see a name that the test binds or deletes.
        changed = {name for s in own if not isinstance(s, IMPORTS) for name in _binds(s)}
        shared = changed & self._read_by_functions & (self._fetched | self._copied.keys())
        prelude: list[ast.stmt] = []
        self._resolve(_free_names(own) - shared, prelude, set())
        body = ast.parse(ast.unparse(ast.Module(prelude, []))).body
        body += _Shared(shared).visit(ast.parse(ast.unparse(ast.Module(own, [])))).body
        for node in (node for statement in body for node in ast.walk(statement)):
            _free_the_fixtures_name(node)
        return body

    def _with_imports_settled(self, statement: ast.stmt) -> Iterator[ast.stmt]:
        if not isinstance(statement, IMPORTS):
            yield statement
            return
        for single in _one_name_each(statement):
            [name] = bound_names(single)
            if name == "*":
                self._has_unknown_names = True
            elif self._can_import(single):
                yield single
            else:
                self._fetch({name})

    def _resolve(self, names: set[str], prelude: list[ast.stmt], known: set[str]) -> None:
        for name in sorted(names):
            if name in known:
                continue
            known.add(name)
            for statement in self._meaning_of(name):
                if statement not in prelude:
                    _require_movable(statement)
                    self._resolve(_free_names([statement]), prelude, known)
                    prelude.append(statement)

    def _meaning_of(self, name: str) -> list[ast.stmt]:
        if name in self._imported():
            # `matplotlib.axes` is there only if something has imported it.
            package = _package_of(self._copied[name][0])
            others = (s for other in sorted(self._imported()) for s in self._copied[other])
            parts = [
                s
                for s in others
                if isinstance(s, ast.Import) and s.names[0].name.startswith(f"{package}.")
            ]
            theirs = ast.parse(f"{_NOTEBOOK}.{name}").body if name in self._to_import else []
            return [*theirs, *parts, *self._copied[name]]
        if name in self._copied:
            return self._copied[name]
        if name == "display":
            return ast.parse("display = print").body
        is_unknown = self._has_unknown_names and not hasattr(builtins, name)
        is_theirs = is_unknown or name in self._fetched or name in self._answers
        return (
            ast.parse(f"{name} = {_NOTEBOOK}.{name}").body
            if is_theirs and name not in _OURS
            else []
        )


class _Shared(ast.NodeTransformer):
    def __init__(self, names: set[str]) -> None:
        self._names = names

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return (
            ast.Attribute(ast.Name(_NOTEBOOK), node.id, node.ctx)
            if node.id in self._names
            else node
        )

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        if node.name in self._names:
            raise CannotMove(f"defines `{node.name}` again")
        return self.generic_visit(node)


def _free_the_fixtures_name(node: ast.AST) -> None:
    if isinstance(node, ast.Name):
        node.id = {"student": "student_", _NOTEBOOK: "student"}.get(node.id, node.id)
    elif isinstance(node, ast.arg) and node.arg == "student":
        node.arg = "student_"


def _require_movable(statement: ast.stmt) -> None:
    for node in ast.walk(statement):
        match node:
            case ast.Name(name) | ast.Attribute(attr=name) if name in _NEED_THE_NOTEBOOK:
                if isinstance(node, ast.Name) or name not in ("eval", "exec"):
                    raise CannotMove(f"{_NEED_THE_NOTEBOOK[name]} (`{name}`)")
            case ast.Global() | ast.Call(ast.Name("dir" | "vars"), []):
                raise CannotMove("works on the notebook's names as a whole")
            case ast.Call(
                ast.Name("patch") | ast.Attribute(attr="patch"), [ast.Constant(target), *_]
            ) if target != "sys.stdout":
                raise CannotMove(f"patches `{target!s}`")


def _one_name_each(statement: ast.Import | ast.ImportFrom) -> Iterator[ast.Import | ast.ImportFrom]:
    """nose is spelt as the copy of its tools that this package has."""
    for alias in statement.names:
        module = getattr(statement, "module", None)
        if module == "nose.tools":
            names = nose_tools.__all__ if alias.name == "*" else [alias.name]
            yield from (
                ast.ImportFrom(nose_tools.__name__, [ast.alias(n, alias.asname)], 0) for n in names
            )
        elif f"{module}.{alias.name}" == "nose.tools" or (
            alias.name == "nose.tools" and alias.asname
        ):
            yield ast.Import([ast.alias(nose_tools.__name__, alias.asname or "tools")])
        else:
            yield ast.ImportFrom(module, [alias], 0) if module else ast.Import([alias])


def _package_of(statement: Any) -> str:
    return str(getattr(statement, "module", None) or statement.names[0].name).partition(".")[0]


def _symbols(statement: ast.stmt) -> Iterator[tuple[symtable.Symbol, bool]]:
    """Yield each global name that it uses, and whether it does so from inside a function."""
    try:
        pending = [(top := symtable.symtable(ast.unparse(statement), "<test>", "exec"))]
    except SyntaxError:
        return
    while pending:
        table = pending.pop()
        pending += table.get_children()
        yield from ((s, table is not top) for s in table.get_symbols() if s.is_global())


def _reads(statement: ast.stmt) -> set[str]:
    names = {symbol.get_name() for symbol, _ in _symbols(statement) if symbol.is_referenced()}
    return names | (bound_names(statement) if isinstance(statement, ast.AugAssign) else set())


def _binds(statement: ast.stmt) -> set[str]:
    """A comprehension's variable is its own, though the compiler may list it with the rest."""
    nodes = list(ast.walk(statement))
    loops = {
        name
        for node in nodes
        if isinstance(node, ast.comprehension)
        for name in bound_names(ast.Expr(node.target))
    }
    own = (symbol for symbol, is_inner in _symbols(statement) if not is_inner)
    return {s.get_name() for s in own if s.is_assigned() or s.is_imported()} - loops


def _free_names(statements: list[ast.stmt]) -> set[str]:
    free: set[str] = set()
    bound: set[str] = set()
    ever = set().union(*map(_binds, statements))
    for statement in statements:
        assigned = {
            s.get_name() for s, is_inner in _symbols(statement) if not is_inner and s.is_assigned()
        }
        rebinds = isinstance(statement, ast.Assign | ast.AugAssign)
        own = (
            ever
            if isinstance(statement, DEFINITIONS)
            else assigned - (_binds(statement) if rebinds else set())
        )
        free |= _reads(statement) - bound - own
        bound |= _binds(statement)
    return free


def _changed_by(statement: ast.stmt) -> set[str]:
    """Name what it binds, stores into or calls a method of."""
    names = _binds(statement)
    for node in () if isinstance(statement, DEFINITIONS) else ast.walk(statement):
        match node:
            case ast.Call(ast.Attribute(ast.Name(name))):
                names.add(name)
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                names.update(root_name(node))
    return names
