"""Has IPython run a notebook's cells, with each top-level statement timed and judged alone."""

import ast
import contextlib
import os
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from types import FunctionType
from typing import Any

from IPython.core.error import UsageError
from IPython.core.interactiveshell import ExecutionResult

from autograder.execution.child import (
    cell_tests,
    figures,
    given_cells,
    refusals,
    seeding,
    statements,
    tracebacks,
)
from autograder.execution.child.dependence import Dependence, Step
from autograder.execution.child.effects import had_no_effect
from autograder.execution.child.event_loop import CellLoop
from autograder.execution.child.interpreter import OutOfTime, student_code
from autograder.execution.child.output import Output
from autograder.execution.child.readings import Readings, calls_check
from autograder.execution.child.shell import Shell
from autograder.execution.protocol.messages import Message, PassedOver, RanLate, Started, Tested
from autograder.execution.protocol.script import Script
from autograder.model.causes import Cause, Kind, of_error, to_data

_OTHER_MACHINE = (ImportError, OSError, EOFError, UsageError, OutOfTime)
_TIMING_MAGIC = re.compile(r"\A(\s*)%%time[ \t]*(?=\n)")
_AFTER_THE_CELL = -2
"""The position of the step that keeps readings."""
_CAPTURE_MAGIC = re.compile(r"\s*%%capture\b")


@dataclass(frozen=True)
class _Statement:
    node: ast.stmt
    file: str
    cell: int
    position: int

    @property
    def key(self) -> tuple[int, int]:
        return self.cell, self.position

    @property
    def line(self) -> int:
        _, line = tracebacks.place(self.file, self.node.lineno) or (0, self.node.lineno)
        return line


class CellRunner:
    def __init__(
        self,
        shell: Shell,
        script: Script,
        send: Callable[[Message], None],
        ask: Callable[[str], Any],
    ) -> None:
        self._ask = ask
        self._tested: Tested | None = None
        """The report on this cell so far, if it is a test."""
        self.output = Output()
        self.dependence = Dependence()
        self._shell, self._script, self._send = shell, script, send
        self._names = shell.user_ns
        self._cell, self._source, self._position = 0, "", 0
        self._too_early: list[_Statement] = []
        self._lost_names: set[str] = set()
        self._answers: dict[str, Any] = {}
        self.readings = Readings(self._names)
        self.drawn_in: dict[Any, int] = {}
        """Each figure's cell."""
        self._unread: dict[str, list[str]] = {}
        """The questions that end in this cell, and have yet to be read."""

    def run(self) -> None:
        script = self._script
        self._shell.may_reload = any(".py" in source for _, source in script.cells)
        vars(self._shell.compile).update(name_next=self._name_code, parse=self._parse)
        self.output.capture()
        seeding.seed_everything(script.seed)
        os.environ.update(script.variables)
        loop = CellLoop()
        if script.file:
            self._names["__file__"], sys.argv = os.path.abspath(script.file), [script.file]
        for number, source in script.cells:
            if (number, -1) in script.skip:
                continue
            source = self._begin_cell(number, source)
            if script.file:  # A script starts its own event loop, if it wants one.
                self._shell.run_cell(source, store_history=True)
            else:
                loop.run(self._run_cell(source))
            self._shell.run_statements = None
            figures.show()
            self.drawn_in = {figure: self.drawn_in.get(figure, number) for figure in figures.shown}
            for question, names in self._unread.items():
                self._own_step(number, partial(self.readings.take, question, names))
        self._tested = None
        if self._too_early:
            loop.run(self._run_early_statements())
        # `lasso = Lasso(...)` in a later comparison does not unsay the function `lasso`.
        for name, function in self._answers.items():
            if not callable(self._names.get(name)):
                self._names[name] = function
        if script.readings:
            self._own_step(0, self.readings.drop_unchanged)
        loop.keep_settings()

    def _own_step(self, cell: int, step: Callable[[], None]) -> None:
        """Copying a value runs its class's code, so it is timed and can be left out like a line."""
        if (cell, _AFTER_THE_CELL) not in self._script.skip:
            self._send(Started(cell, _AFTER_THE_CELL, 1, []))
            with contextlib.suppress(BaseException), student_code():
                step()

    def _begin_cell(self, number: int, source: str) -> str:
        self._send(Started(number, -1, 1, []))
        if number in self._script.withheld:
            with student_code():
                source = self._ask(str(number))
        self._cell, self._source, self._position = number, _TIMING_MAGIC.sub(r"\1", source), 0
        self._unread = {id: names for cell, id, names in self._script.readings if cell == number}
        self.output.capture_if_broken()
        self._tested = Tested(number) if number in self._script.tests else None
        if self._tested:
            cell_tests.standard_error()
        seed, variable = self._script.cell_seed, self._script.seed_variable
        if seed is not None and not source.startswith("%%"):
            if variable:
                self._names[variable] = seed
            else:
                seeding.seed_as_otter_does(seed)
        self._shell.run_statements = self._run_statements
        return self._source

    async def _run_cell(self, source: str) -> None:
        """Call IPython as its kernel does."""
        shell, result = self._shell, None
        try:
            python = shell.transform_cell(source)
        except Exception:  # Parsing will say what is wrong with it.
            python = source
        try:
            result = await shell.run_cell_async(source, store_history=True, transformed_cell=python)
        finally:
            shell.events.trigger("post_execute")
            shell.events.trigger("post_run_cell", result)
        if self._tested:
            self._report_test(self._tested, result)

    def _report_test(self, tested: Tested, result: ExecutionResult) -> None:
        if not tested.kind and (error := result.error_before_exec or result.error_in_exec):
            tested = cell_tests.failure(tested.cell, error, self._script.tests)
        with contextlib.suppress(BaseException), student_code():
            tested.result = cell_tests.as_score(result.result)
            tested.complaint = cell_tests.standard_error()
        self._send(tested)

    def _name_code(self, raw_code: str) -> str | None:
        if not self._shell.run_statements:
            return None
        lines_of_code = raw_code.strip().count("\n")
        first_line = self._source.rstrip().count("\n") - lines_of_code + 1
        return tracebacks.cell_file(self._cell, max(first_line, 1))

    def _parse(self, source: str, file: str) -> ast.Module | None:
        if not self._shell.run_statements:
            return None
        if not self._shell.ast_transformers and (body := given_cells.parsed(source)):
            return ast.Module(body, [])
        body, errors = statements.parse(source, salvage=self._script.forgiving)
        for error in errors:
            _, line = tracebacks.place(file, error.lineno) or (0, 1)
            if self._tested:
                self._tested = Tested(self._cell, "SyntaxError", error.msg, line)
            else:
                self._send(PassedOver(self._cell, line, "SyntaxError", error.msg, []))
        return ast.Module(body, [])

    async def _run_statements(
        self, nodes: list[ast.stmt], file: str, interactivity: str, result: ExecutionResult
    ) -> bool:
        """Return whether any failed."""
        for index, node in enumerate(nodes):
            statement = _Statement(node, file, self._cell, self._position)
            self._position += 1
            if statement.position == 0 and _CAPTURE_MAGIC.match(self._source):
                self._shell.run_statements = self._run_statements  # Its body comes back here.
            is_shown = node is nodes[-1] or interactivity == "all"
            error = await self._execute(statement, interactivity if is_shown else "none")
            if error is None:
                continue
            result.error_in_exec = result.error_in_exec or error
            if not self._goes_on_after(error, statement):
                rest = nodes[index + 1 :]
                self.dependence.steps += [
                    Step(lost, set(), False, lost_with_previous=True) for lost in rest
                ]
                break
        return not result.success

    def _goes_on_after(self, error: BaseException, statement: _Statement) -> bool:
        refusal, raised = refusals.note(error), tracebacks.describe(error)
        self.dependence.steps[-1].refusals |= refusals.take()
        if self._tested:
            self._tested = cell_tests.failure(statement.cell, error, self._script.tests)
            self._tested.causes = to_data(self.dependence.steps[-1].refusals)
            return False
        causes = to_data([refusal] if refusal else self._possibly_shared(error))
        text = f"{raised.text[:120]} (in {raised.place})" if raised.file else raised.text
        self._send(PassedOver(statement.cell, statement.line, raised.kinds[0], text, causes))
        knock_on = isinstance(error, NameError) and error.name in self._lost_names
        self._lost_names |= statements.bound_names(statement.node)
        if self._script.forgiving:
            if isinstance(error, NameError) and had_no_effect(error, self._names):
                self._too_early.append(statement)
            return True
        if knock_on or refusal or isinstance(error, _OTHER_MACHINE):
            return True
        self._lost_names -= statements.bound_names(statement.node)
        return False

    def _possibly_shared(self, error: BaseException) -> list[Cause]:
        """An error that follows from an earlier one, or from a blank answer, is no news."""
        if isinstance(error, NameError) and error.name in {
            *self._lost_names,
            *self._script.answers,
        }:
            return []
        raised = tracebacks.describe(error)
        functions = (value for value in self._names.values() if type(value) is FunctionType)
        if "None" in raised.text and any(map(statements.is_stub, functions)):
            return []
        return list(filter(None, [of_error(raised.kinds[0], raised.text)]))

    async def _run_early_statements(self) -> None:
        """In a notebook that was run out of order, a statement can come before its inputs."""
        waiting, progress = self._too_early, True
        while progress:
            progress = False
            for statement in list(waiting):
                names = statements.bound_names(statement.node)
                if not any(map(self._is_unset, names)):  # It must never replace an answer.
                    continue
                error = await self._execute(statement, "none")
                if isinstance(error, NameError) and had_no_effect(error, self._names):
                    continue
                waiting.remove(statement)
                progress = True
                if error is None:
                    self._send(RanLate(statement.cell, statement.line))
                else:
                    refusals.note(error)
                    self.dependence.steps[-1].refusals |= refusals.take()

    def _is_unset(self, name: str) -> bool:
        value = self._names.get(name)
        is_stub = type(value) is FunctionType and statements.is_stub(value)
        return value is None or value is ... or is_stub

    async def _execute(self, statement: _Statement, interactivity: str) -> BaseException | None:
        node, skip = statement.node, self._script.skip
        calls = statements.own_functions_reached(node, self._names)
        if statement.key in skip or (self._script.wary and calls and statement.key > max(skip)):
            self._shell.run_statements = None
            if self._tested:  # A test cannot pass by losing a line.
                self.dependence.steps.append(Step(node, set(), finished=False))
                return OutOfTime()
            return None
        for question in [id for id in self._unread if calls_check(node, id)]:
            names = self._unread.pop(question)
            self._own_step(statement.cell, partial(self.readings.take, question, names))
        self._send(Started(statement.cell, statement.position, statement.line, calls))
        error = await self._have_ipython_run(statement, interactivity)
        self.dependence.steps.append(Step(node, self._refusals_met(node), finished=error is None))
        if not error and isinstance(node, ast.FunctionDef) and node.name in self._script.functions:
            self._answers[node.name] = self._names.get(node.name)
        return error

    async def _have_ipython_run(
        self, statement: _Statement, interactivity: str
    ) -> BaseException | None:
        shell, result = self._shell, ExecutionResult(None)
        try:
            with student_code():
                await super(Shell, shell).run_ast_nodes(
                    [statement.node], statement.file, interactivity, shell.compile, result
                )
                if not result.success:
                    result.raise_error()
        except BaseException as error:
            return error
        return None

    def _refusals_met(self, node: ast.stmt) -> set[Cause]:
        met = refusals.take()
        is_guarded = isinstance(node, ast.Try) and bool(met)
        if is_guarded and not any(map(self._is_unset, statements.bound_names(node))):
            # The student planned for an absent package, and has put something in its place.
            met = {cause for cause in met if cause.kind is not Kind.PACKAGE}
        return met | set(refusals.silent(node)) if refusals.may_be_silent(self._source) else met
