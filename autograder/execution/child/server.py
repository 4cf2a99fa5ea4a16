"""Answers the grader's requests from inside the student's process."""

import asyncio
import builtins
import contextlib
import math
import os
import random
import re
import sys
import tempfile
import threading
from collections import defaultdict
from typing import Any, NoReturn

from autograder.execution.child import (
    cell_tests,
    figures,
    forbidden_calls,
    imports,
    interpreter,
    objects,
    otter_cases,
    plots,
    refusals,
    seeding,
    stand_ins,
    state,
)
from autograder.execution.child.cells import CellRunner
from autograder.execution.child.interpreter import allow_interrupts, student_code
from autograder.execution.child.lent_files import LentFiles, link_data
from autograder.execution.child.output import Output
from autograder.execution.child.shell import Shell
from autograder.execution.child.statements import is_blank, is_stub
from autograder.execution.child.tracebacks import describe
from autograder.execution.protocol import parcels
from autograder.execution.protocol.frames import ChannelError
from autograder.execution.protocol.messages import (
    Callback,
    Channel,
    Checkpoint,
    Message,
    Refused,
    Request,
    Returned,
)
from autograder.execution.protocol.script import Script
from autograder.execution.protocol.values import BY_NAME, CALLBACK, Handle
from autograder.model import causes

_INTERRUPTS_ITSELF = re.compile(r"SIGINT|interrupt_main")


class Server:
    def __init__(self, shell: Shell, read_fd: int, write_fd: int) -> None:
        self._shell = shell
        self._names = shell.user_ns
        self._channel = Channel(read_fd, write_fd, self._export, self._resolve, unpack=self._unpack)
        self._objects: dict[int, object] = {}
        self._callbacks: dict[int, object] = {}
        self._replaced: dict[str, list[Any]] = {}
        """What names were bound to before a check bound them anew."""
        self._not_unpacked: Exception | None = None
        self._lent, self._output = LentFiles(), Output()
        self._watch = forbidden_calls.Watch()
        self._turn = threading.RLock()
        """The student's threads may call a callback at once, or after their call has returned."""

    def run(self, folder: str, temp: str) -> NoReturn:
        os.chdir(folder)
        os.environ.update(HOME=folder, TMPDIR=temp)
        tempfile.tempdir, imports.notebook_folder = temp, folder
        self._shell.move_to(folder, temp)
        # As in Jupyter: the student's modules come after Python's own, and before any package.
        packages = [n for n, entry in enumerate(sys.path) if entry.endswith("-packages")]
        first = min(packages, default=len(sys.path))
        sys.path[first:first] = ["", folder]
        sys.dont_write_bytecode = True
        self.serve()
        os._exit(0)

    def forget(self) -> None:
        """Leave no trace of a rehearsal."""
        vars(builtins).pop("_", None)  # A doctest sets it, and IPython then leaves `_` alone.
        self._shell.reset()
        sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
        asyncio.set_event_loop(None)

    def serve(self) -> Any:
        """Answer requests until the grader hands control back, with a value."""
        try:
            with self._turn:
                message = self._channel.receive()
            while isinstance(message, Request):
                message = self._answer(message)
        except ChannelError:
            os._exit(1)
        assert isinstance(message, Returned)
        return message.value

    def _answer(self, request: Request) -> Message:
        """Return the message that follows the answer."""
        reply: Message
        try:
            problem, self._not_unpacked = self._not_unpacked, None
            if problem:
                raise problem
            reply = Returned(getattr(self, f"do_{request.operation}")(*request.arguments))
        except BaseException as error:
            refusals.note(error)
            reply = describe(error)
        with self._turn:
            try:
                if refusals.met:
                    self._channel.send(Refused(causes.to_data(refusals.take())))
                self._channel.send(reply)
            except BaseException as error:  # The value may be too large, for one.
                self._channel.send(describe(error))
            return self._channel.receive()

    def _ask(self, question: Callback | Checkpoint) -> Any:
        with self._turn:
            allow_interrupts(False)
            try:
                self._channel.send(question)
                return self.serve()
            finally:
                allow_interrupts(True)

    def _export(self, value: object) -> Handle:
        if type(value) is objects.GradersFunction:
            return value.handle
        self._objects[id(value)] = value
        return objects.handle_for(value)

    def _resolve(self, handle: Handle) -> object:
        if handle.kind == CALLBACK:
            function = objects.GradersFunction(handle, lambda *call: self._ask(Callback(*call)))
            return self._callbacks.setdefault(handle.id, function)
        if handle.id == BY_NAME:
            return (self._replaced.get(handle.kind) or [self._names[handle.kind]])[0]
        return self._objects[handle.id]

    def _unpack(self, data: memoryview) -> Any:
        try:
            return parcels.unpack(data, self._resolve)
        except Exception as error:  # A package may be missing here. The request will say so.
            self._not_unpacked = error
            return defaultdict(type(None))

    def do_run(self, fields: dict[str, Any], checkpoints: bool, unreadable: list[str]) -> None:
        self._channel.unreadable = unreadable

        def ask(name: str) -> Any:
            return self._ask(Checkpoint(name))

        if checkpoints:
            stand_ins.Notebook.on_check = ask
        script = Script(**fields)
        self._lent.note_start()
        link_data(script.links)
        refusals.provided = tuple(script.links.values())
        interpreter.prepare(
            expects_sigint=any(_INTERRUPTS_ITSELF.search(source) for _, source in script.cells)
        )
        runner = self._runner = CellRunner(self._shell, script, self._channel.send, ask)
        runner.run()
        interpreter.settle()
        stand_ins.Notebook.on_check = stand_ins.ignore
        self._printed, self._figures = runner.output.text(), list(figures.shown)

    def do_get(self, name: str, question: str) -> Any:
        """With a question, return the value as it stood there."""
        return self._runner.readings.value(question, name) if question else self._names[name]

    def do_earlier_readings(self) -> list[tuple[str, str]]:
        return self._runner.readings.differing()

    def do_files(self, method: str, *arguments: Any) -> Any:
        return getattr(self._lent, method)(*arguments)

    def do_last_printed(self) -> str:
        return self._output.text()

    def do_bind(self, name: str, values: list[Any]) -> None:
        """With no value, a name that was bound anew gets its own back, and any other is unbound."""
        old = [self._names.pop(name)] if name in self._names else []
        if not values and name in self._replaced:
            values = self._replaced.pop(name)
        else:
            self._replaced.setdefault(name, old)
        self._names.update((name, value) for value in values)

    def do_blank(self, names: list[str]) -> list[str]:
        return [name for name in names if is_blank(self._names.get(name))]

    def do_names(self) -> list[str]:
        return [name for name in self._names if name not in self._shell.user_ns_hidden]

    def do_refusals_by_name(self) -> dict[str, Any]:
        found = self._runner.dependence.refusals_by_name()
        return {name: causes.to_data(refused) for name, refused in found.items()}

    def do_forbid(self, names: list[str]) -> None:
        self._watch.forbid(names)

    def do_why_unwatchable(self, name: str) -> str:
        return forbidden_calls.why_unwatchable(name)

    def do_summarise(self, operands: list[Any]) -> tuple[str | None, bool]:
        return state.summarise(*operands)

    def do_printed(self) -> str:
        return self._printed

    def do_figures(self, after: int = 0, until: float = math.inf) -> list[Any]:
        """Describe those that some cells drew, or all of them if those cells drew none."""
        drawn_in = self._runner.drawn_in
        chosen = [figure for figure in self._figures if after < drawn_in.get(figure, 1) <= until]
        return [plots.describe(figure) for figure in chosen or self._figures]

    def do_peak_memory(self) -> int:
        if sys.platform == "win32":
            return 0
        import resource

        unit = 1 if sys.platform == "darwin" else 1024
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit

    def do_act(
        self, action: str, operands: list[Any], kwargs: dict[str, Any], seed: int, gradients: bool
    ) -> Any:
        output = self._output = Output()
        output.capture()
        figures.shown.clear()
        if action != "share":
            seeding.seed_everything(seed)
        elif states := operands.pop(1):  # Otherwise the generators go on from the last call.
            seeding.set_states(states)
        with student_code(), contextlib.nullcontext() if gradients else objects.without_gradients():
            self._watch.start()
            try:
                value = objects.ACTIONS[action](*operands, **kwargs)
            finally:
                self._watch.stop()
            figures.show()
        is_call = action in ("call", "observe", "share")
        if is_call and value is None and is_stub(operands[0]):
            raise NotImplementedError
        is_new = action in ("copy", "deepcopy") or (is_call and isinstance(operands[0], type))
        is_new_instance = is_new and not parcels.is_from_library(type(value))
        if is_new_instance or (id(value) in self._objects and action != "getattr"):
            value = self._export(value)  # An instance keeps its methods, even if it is a list.
        if action == "share":
            arguments = [*operands[1:], *kwargs.values()]
            return value, arguments, next((n for n, a in enumerate(arguments) if a is value), -1)
        if action == "observe":
            return value, output.text(), [*map(plots.describe, figures.shown)], operands[1:]
        return value

    def do_examples(self, sources: list[str]) -> list[tuple[str, str | None]]:
        return otter_cases.run_examples(sources, self._names)

    def do_shown(self, code: str) -> str:
        with student_code():
            return cell_tests.shown(code, self._names)

    def do_test_function(self, source: str, position: int) -> None:
        otter_cases.run_function(source, position, self._names)

    def do_fork(self) -> int:
        """Let a fork answer until the grader dismisses it. Return how the fork ended."""
        if not hasattr(os, "fork"):
            self._channel.send(Returned(None))
            self.serve()
            return 0
        state, had_threads = random.getstate(), threading.active_count() > 1
        if child := os.fork():
            try:
                return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            except ChildProcessError:  # The notebook chose to ignore SIGCHLD.
                return 0
        try:
            random.setstate(state)  # Python reseeds it in every fork.
            self._channel.send(Returned(had_threads))
            self.serve()
        finally:
            os._exit(0)
