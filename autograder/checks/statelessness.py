"""Tells when the checks have nowhere to keep state unseen, so that they need no fork."""

import ast
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

import numpy as np

from autograder.execution.child import state
from autograder.execution.child.statements import IMPORTS, root_name

# Their only settings are NumPy's, which are watched, and generators, which each case seeds.
_PLAIN_LIBRARIES = {"autograder", "numpy", "pytest", "scipy"} | {
    *("__future__", "collections", "copy", "dataclasses", "enum", "fractions", "functools"),
    *("itertools", "math", "operator", "random", "re", "statistics", "string", "typing"),
}
_WAYS_ROUND = {"__import__", "eval", "exec", "setattr"}


def use_only_plain_libraries(modules: Sequence[ModuleType]) -> bool:
    """Whether all the state that these modules can change is in them, where a digest shows it."""
    files = [Path(file) for module in modules if (file := getattr(module, "__file__", None))]
    if any(file.suffix != ".py" for file in files):
        return False
    own = {module.__name__ for module in modules}
    return all(_is_plain(ast.parse(file.read_bytes()), own) for file in files)


def _is_plain(tree: ast.Module, own: set[str]) -> bool:
    imported = set()
    for node in ast.walk(tree):
        match node:
            case ast.Import(names) | ast.ImportFrom(names=names):
                sources = [getattr(node, "module", None) or name.name for name in names]
                if any(
                    s not in own and s.partition(".")[0] not in _PLAIN_LIBRARIES for s in sources
                ):
                    return False
                imported |= {(name.asname or name.name).partition(".")[0] for name in names}
            case ast.Name(name) if name in _WAYS_ROUND:
                return False
            case ast.FunctionDef() if any(isinstance(n, IMPORTS) for n in ast.walk(node)):
                # A module of the course's that is not loaded yet would be out of sight.
                return False
    stores = (
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load)
    )
    return not any(imported.intersection(root_name(store)) for store in stores)


def digest(names: set[str]) -> str | None:
    """Sum up the state of these modules. None means that it cannot be seen."""
    modules = [sys.modules[name] for name in sorted(names)]
    settings = np.geterr(), np.get_printoptions()
    return state.summarise(modules, settings, is_own=lambda module: module in modules)[0]
