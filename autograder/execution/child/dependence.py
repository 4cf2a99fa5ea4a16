"""Works out which of a notebook's names depend on a statement that met a refusal.

It errs towards depending: a doubt costs staff a look, while a miss costs a student their marks.
"""

import ast
import builtins
import dis
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from types import CodeType

from autograder.execution.child.statements import DEFINITIONS, IMPORTS, bound_names, root_name
from autograder.execution.protocol.script import ANY_UNBOUND_NAME
from autograder.model.causes import Cause

_GLOBAL_USES = {"LOAD_NAME", "LOAD_GLOBAL", "STORE_GLOBAL"}
_THE_FOLDER = "<the working folder>"
# These give an empty answer where `open` would raise.
_LOOK_FOR_FILES = {"exists", "glob", "iglob", "is_dir", "is_file", "isdir", "isfile", "iterdir"}
_LOOK_FOR_FILES |= {"listdir", "rglob", "scandir", "walk"}


@dataclass
class Step:
    """A top-level statement, and how it went."""

    statement: ast.stmt
    refusals: set[Cause]
    finished: bool
    lost_with_previous: bool = False
    """It was not run, because the one before it ended the cell."""


class Dependence:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        """Those that are still to be followed, which is put off until a refusal makes it useful."""
        self._causes: dict[str, set[Cause]] = {}
        self._looks_up: dict[str, set[str]] = defaultdict(set)
        """The names that a function reads only when it is called."""
        self._part_of: dict[str, set[str]] = {}
        """For `rows = tables["a"]`, the name whose object a change to `rows` also changes."""
        self._fixed: set[str] = set()
        """Modules, functions and classes, which using them does not change."""
        self._any_unbound: set[Cause] = set()
        self._previous: set[Cause] = set()

    def refusals_by_name(self) -> dict[str, set[Cause]]:
        if not (self._causes or any(step.refusals for step in self.steps)):
            return {}
        for step in self.steps:
            self._follow(step)
        self.steps.clear()
        return {name: self._causes_of([name]) for name in [*self._causes, ANY_UNBOUND_NAME]}

    def _causes_of(self, names: Iterable[str]) -> set[Cause]:
        found: set[Cause] = set()
        for name in self._reach(names):
            if name in self._causes or not hasattr(builtins, name):
                found |= self._causes.get(name, self._any_unbound)
        return found

    def _reach(self, names: Iterable[str]) -> set[str]:
        reached, pending = set(), list(names)
        while pending:
            if (name := pending.pop()) not in reached:
                reached.add(name)
                pending += self._looks_up.get(name, ())
        return reached

    def _follow(self, step: Step) -> None:
        statement = step.statement
        now, later = _names_used(statement)
        reads = now if isinstance(statement, ast.FunctionDef) else now | later
        causes = step.refusals | self._causes_of(reads)
        causes |= self._previous if step.lost_with_previous else set()
        self._previous = causes

        bound = bound_names(statement)
        looks_up = later.union(*(self._looks_up.get(name, ()) for name in now))
        replaces = step.finished and isinstance(statement, (ast.Assign, *DEFINITIONS, *IMPORTS))
        for name in bound:
            self._causes[name] = causes if replaces else causes | self._causes.get(name, set())
            self._looks_up[name] = looks_up if replaces else looks_up | self._looks_up[name]
        self._fixed -= bound
        self._fixed |= bound if isinstance(statement, DEFINITIONS) else _imported(statement)

        if isinstance(statement, ast.Assign):
            for name in bound:
                self._part_of[name] = set(root_name(statement.value))
        if causes and not isinstance(statement, DEFINITIONS):
            for name in self._may_have_changed(step, now):
                if name in self._causes or not hasattr(builtins, name):
                    self._causes[name] = causes | self._causes.get(name, set())
            if "*" in bound or _runs_other_code(statement):
                self._any_unbound |= causes

    def _may_have_changed(self, step: Step, uses: set[str]) -> set[str]:
        """Name what a statement could change without binding it."""
        statement = step.statement
        names = {*_passed_or_called(statement), *(self._reach(uses) - uses)}
        if _runs_other_code(statement):
            names |= self._causes.keys()
        stored_into = set(_stored_into(statement))
        names |= stored_into
        names = names.union(*(self._part_of.get(name, ()) for name in names))
        if step.refusals and isinstance(statement, ast.Expr):  # Such as a `chdir` or a `!cp`.
            names.add(_THE_FOLDER)
        return (names - self._fixed) | stored_into


def _names_used(statement: ast.stmt) -> tuple[set[str], set[str]]:
    """Return the global names that it uses itself, and those that functions inside it use."""
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    try:
        code = compile(ast.Module([statement], []), "<statement>", "exec", flags, dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError):
        return set(), set()
    return _globals_in(code), {name for inner in _nested(code) for name in _globals_in(inner)}


def _globals_in(code: CodeType) -> set[str]:
    names = {step.argval for step in dis.get_instructions(code) if step.opname in _GLOBAL_USES}
    return names if _LOOK_FOR_FILES.isdisjoint(code.co_names) else names | {_THE_FOLDER}


def _nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested(constant)


def _imported(statement: ast.stmt) -> set[str]:
    imports = (node for node in ast.walk(statement) if isinstance(node, IMPORTS))
    return set().union(*map(bound_names, imports))


def _stored_into(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
            yield from root_name(node)


def _passed_or_called(statement: ast.stmt) -> Iterator[str]:
    """Name the objects that it calls a method of, or passes to a function that is not built in."""
    for node in ast.walk(statement):
        match node:
            case ast.Call(ast.Attribute() as method):
                yield from root_name(method)
            case ast.Call(ast.Name(function), given, keywords) if not hasattr(builtins, function):
                for argument in [*given, *(keyword.value for keyword in keywords)]:
                    yield from root_name(argument)


def _runs_other_code(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Name("exec") | ast.Attribute(attr="run_cell_magic"))):
            return True
        case ast.Expr(ast.Call(ast.Attribute(attr="run_line_magic"), [ast.Constant(magic), *_])):
            return magic in ("run", "load", "store", "time")
    return False
