"""Harmless replacements for what a notebook expects of a desktop: Otter, debuggers and cores."""

import os
import sys
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

from autograder.execution.child.imports import patch_on_import, when_imported


def ignore(*args: object, **kwargs: object) -> None:
    pass


class Notebook:
    """`otter.Notebook` while grading. The grader decides what a check does."""

    on_check: Callable[[str], None] = staticmethod(ignore)

    def __init__(self, *args: object, **kwargs: object) -> None:
        pass

    def check(self, question: str, global_env: object = None) -> None:
        Notebook.on_check(str(question))

    check_all = export = to_pdf = run_plugin = add_plugin_files = staticmethod(ignore)


class OtterCase:
    """`otter.test_files.test_case`, which only has to remember its function here."""

    def __init__(self, *args: object, **kwargs: object) -> None:
        self.function: Callable[..., object] = ignore

    def __call__(self, function: Callable[..., object]) -> "OtterCase":
        self.function = function
        return self


def install() -> None:
    otter, test_files = ModuleType("otter"), ModuleType("otter.test_files")
    vars(test_files).update(test_case=OtterCase)
    vars(otter).update(Notebook=Notebook, test_files=test_files, __path__=[], __version__="7")
    sys.modules.update({"otter": otter, "otter.test_files": test_files})

    sys.breakpointhook = ignore
    for debugger in ("pdb", "ipdb", "IPython.core.debugger"):
        patch_on_import(debugger, set_trace=ignore, post_mortem=ignore)
    _show_two_cores()
    if sys.platform == "linux":
        when_imported("multiprocessing.context", _fork_by_default)


def _show_two_cores() -> None:
    """A pool with a process for each core must not fit its limits on one machine alone."""
    cores = {0, 1}

    def choose(pid: int, wanted: Iterable[int]) -> None:
        chosen = set(wanted)
        cores.clear()
        cores.update(chosen)

    stand_ins = {
        "cpu_count": lambda: 2,
        "process_cpu_count": lambda: len(cores),
        "sched_getaffinity": lambda pid: set(cores),
        "sched_setaffinity": choose,
    }
    vars(os).update({name: function for name, function in stand_ins.items() if hasattr(os, name)})


def _fork_by_default(context: Any) -> None:
    """Python 3.14 has another default, whose workers cannot see a notebook's functions."""
    context._default_context._default_context = context.ForkContext()
