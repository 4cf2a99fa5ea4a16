"""Replacements for what a notebook expects of a desktop: Otter, nose, debuggers and cores."""

import importlib.machinery
import os
import sys
import unittest
from collections.abc import Callable, Iterable
from types import ModuleType, SimpleNamespace
from typing import Any

from autograder import nose_tools
from autograder.execution.child.imports import patch_on_import, when_imported


def ignore(*args: object, **kwargs: object) -> None:
    pass


class Notebook:
    """`otter.Notebook` while grading. The grader decides what a check does."""

    on_check: Callable[[str], Any] = staticmethod(ignore)

    def __init__(self, *args: object, **kwargs: object) -> None:
        pass

    def check(self, question: str, global_env: object = None) -> "Checked":
        return Checked(str(question), Notebook.on_check(str(question)) or [])

    def __getattr__(self, name: str) -> Callable[..., None]:
        """Such as `export` and `check_all`. Each version of Otter has others."""
        if name.startswith("_"):
            raise AttributeError(name)
        return ignore


class Checked:
    """What `grader.check` returns. It speaks only of the visible cases."""

    def __init__(self, name: str, passes: list[bool]) -> None:
        self.name = name
        self.test_case_results = [SimpleNamespace(passed=passed) for passed in passes]
        self.passed_all = self.passed_all_public = all(passes)
        self.grade = sum(passes) / len(passes) if passes else 1.0

    def summary(self, public_only: bool = False) -> str:
        verdict = "All test cases passed!" if self.passed_all else "Some test cases failed."
        return f"{self.name} results: {verdict}"

    __repr__ = summary


class OtterCase:
    """`otter.test_files.test_case`, which only has to remember its function here."""

    def __init__(self, *args: object, **kwargs: object) -> None:
        self.function: Callable[..., object] = ignore

    def __call__(self, function: Callable[..., object]) -> "OtterCase":
        self.function = function
        return self


def install() -> None:
    otter = _in_front_of("otter", None, Notebook=Notebook)
    vars(otter)["test_files"] = _in_front_of(
        "otter.test_files", otter.__path__, test_case=OtterCase
    )
    nose = sys.modules["nose"] = ModuleType("nose")
    vars(nose).update(tools=nose_tools, SkipTest=unittest.SkipTest, __path__=[])
    sys.modules["nose.tools"] = nose_tools

    sys.breakpointhook = ignore
    for debugger in ("pdb", "ipdb", "IPython.core.debugger"):
        patch_on_import(debugger, set_trace=ignore, post_mortem=ignore)
    _show_two_cores()
    if sys.platform == "linux":
        when_imported("multiprocessing.context", _fork_by_default)


def _in_front_of(name: str, search: Any, **ours: object) -> ModuleType:
    """Otter takes half a second to import, so that waits until something else of it is used."""
    real = importlib.machinery.PathFinder.find_spec(name, search)
    module = sys.modules[name] = ModuleType(name)

    def load_the_rest(attribute: str) -> Any:
        if not (real and real.loader) or (
            attribute.startswith("__") and attribute != "__version__"
        ):
            raise AttributeError(f"module {name!r} has no attribute {attribute!r}")
        del module.__getattr__
        real.loader.exec_module(module)
        vars(module).update(ours)
        return getattr(module, attribute)

    folders = list(real.submodule_search_locations or ()) if real else []
    vars(module).update(ours, __path__=folders, __spec__=real, __package__=name)
    vars(module)["__getattr__"] = load_the_rest
    return module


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
