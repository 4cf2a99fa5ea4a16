"""Hooks on modules that may be imported later, and which modules are the notebook's own."""

import importlib.util
import os
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Hook = Callable[[Any], None]
notebook_folder = "\0"


class _Finder:
    def __init__(self) -> None:
        self.hooks: dict[str, list[Hook]] = {}

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if not (hooks := self.hooks.pop(name, None)):
            return None
        spec = importlib.util.find_spec(name)
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_then_hook(module: ModuleType) -> None:
            execute(module)
            for hook in hooks:
                hook(module)

        spec.loader.exec_module = execute_then_hook  # type: ignore[method-assign]
        return spec


_finder = _Finder()


def patch_on_import(name: str, **replacements: object) -> None:
    when_imported(name, lambda module: module.__dict__.update(replacements))


def when_imported(name: str, hook: Hook) -> None:
    if name in sys.modules:
        hook(sys.modules[name])
        return
    if _finder not in sys.meta_path:
        sys.meta_path.insert(0, _finder)
    _finder.hooks.setdefault(name, []).append(hook)


def is_own_module(module: object) -> bool:
    """Whether it is the notebook, or a file in the notebook's folder."""
    names = getattr(module, "__dict__", {}) if type(module) is ModuleType else {}
    return is_own_file(names.get("__file__")) or names.get("__name__") == "__main__"


def is_own_file(path: object) -> bool:
    return isinstance(path, str) and path.startswith(notebook_folder + os.sep)
