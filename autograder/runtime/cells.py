"""Runs a notebook's cells, one top-level statement at a time."""

import __future__

import ast
import asyncio
import inspect
import linecache
import re
import traceback
from collections.abc import Callable
from typing import Any

from IPython.core.error import UsageError

from autograder.channel.messages import Message, PassedOver, Raised, Started
from autograder.channel.script import Script
from autograder.runtime import figures, statements
from autograder.runtime.interpreter import OutOfTime, settle, student_code
from autograder.runtime.shell import Output, Shell
from autograder.runtime.stand_ins import seed_everything

_OTHER_MACHINE = (ImportError, OSError, EOFError, UsageError)
_CELL_FILE = re.compile(r"<cell (\d+)>")
_MAX_TEXT = 2000


def describe(error: BaseException) -> Raised:
    """Name an exception, and the student's own line that it came from."""
    try:
        text = str(error)[:_MAX_TEXT]
    except Exception:
        text = ""
    raised = Raised([kind.__name__ for kind in type(error).__mro__], text)
    for frame, line in traceback.walk_tb(error.__traceback__):
        if cell := _CELL_FILE.fullmatch(frame.f_code.co_filename):
            raised.cell, raised.line = int(cell[1]), line or 0
    return raised


class CellRunner:
    def __init__(self, shell: Shell, script: Script, send: Callable[[Message], None]) -> None:
        self._shell = shell
        self._names = shell.user_ns
        self._script = script
        self._send = send
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self._loop: asyncio.AbstractEventLoop | None = None
        self._too_early: list[tuple[int, int, ast.stmt]] = []
        self._lost_names: set[str] = set()
        self._bound_at: dict[str, tuple[int, int]] = {}
        self._answers: dict[str, Any] = {}
        self.output = Output()

    def run(self) -> None:
        seed_everything(self._script.seed)
        for number, source in self._script.cells:
            self.output.capture()
            self._seed_cell(source)
            self._run_cell(number, source)
            figures.show()
        self._retry_early_statements()
        # `lasso = Lasso(...)` in a later comparison does not unsay the function `lasso`.
        for name, function in self._answers.items():
            if not callable(self._names.get(name)):
                self._names[name] = function
        settle()

    def _retry_early_statements(self) -> None:
        """In a notebook that was run out of order, a statement can come before its inputs."""
        waiting, progress = self._too_early, True
        while progress:
            progress = False
            for number, position, statement in list(waiting):
                names = statements.bound_names(statement)
                if all(self._bound_at.get(name, (0, 0)) > (number, position) for name in names):
                    continue
                if not isinstance(self._execute(number, position, statement), NameError):
                    waiting.remove((number, position, statement))
                    progress = True

    def _seed_cell(self, source: str) -> None:
        if self._script.cell_seed is None or source.startswith("%%"):
            return
        if self._script.seed_variable:
            self._names[self._script.seed_variable] = self._script.cell_seed
        else:
            # Otter's seeding line also leaves these two names behind.
            exec("import numpy as np, random", self._names)
            seed_everything(self._script.cell_seed)

    def _run_cell(self, number: int, source: str) -> None:
        if (number, -1) in self._script.skip:
            return
        self._send(Started(number, -1, 1, []))
        file = f"<cell {number}>"
        linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
        try:
            with student_code():
                body, errors = statements.parse(
                    source, self._shell.transform_cell, self._script.forgiving
                )
        except (Exception, OutOfTime) as error:  # Nested too deeply to parse, for one.
            body, errors = [], [SyntaxError(describe(error).text)]
        for problem in errors:
            self._send(PassedOver(number, problem.lineno or 1, "SyntaxError", problem.msg))
        for position, statement in enumerate(body):
            failure = self._execute(number, position, statement)
            if failure and not self._goes_on_after(failure, number, position, statement):
                return

    def _goes_on_after(
        self, error: BaseException, number: int, position: int, statement: ast.stmt
    ) -> bool:
        raised = describe(error)
        if not isinstance(error, OutOfTime):
            self._send(PassedOver(number, statement.lineno, raised.kinds[0], raised.text))
        if self._script.forgiving:
            if isinstance(error, NameError):
                self._too_early.append((number, position, statement))
            return True
        knock_on = isinstance(error, NameError) and error.name in self._lost_names
        if knock_on or isinstance(error, (*_OTHER_MACHINE, OutOfTime)):
            self._lost_names |= statements.bound_names(statement)
            return True
        return False

    def _execute(self, number: int, position: int, statement: ast.stmt) -> BaseException | None:
        calls = statements.own_functions_reached(statement, self._names)
        skip, here = self._script.skip, (number, position)
        if here in skip or (self._script.wary and calls and here > max(skip)):
            return None
        self._send(Started(number, position, statement.lineno, calls))
        try:
            with student_code():
                module = ast.Module([statement], [])
                code = compile(module, f"<cell {number}>", "exec", self._flags, dont_inherit=True)
                self._flags |= code.co_flags & __future__.annotations.compiler_flag
                pending = eval(code, self._names)
                if code.co_flags & inspect.CO_COROUTINE:
                    self._loop = self._loop or asyncio.new_event_loop()
                    self._loop.run_until_complete(pending)
        except BaseException as error:
            return error
        if self._too_early:
            self._bound_at |= dict.fromkeys(statements.bound_names(statement), here)
        if isinstance(statement, ast.FunctionDef) and statement.name in self._script.functions:
            self._answers[statement.name] = self._names.get(statement.name)
        return None
