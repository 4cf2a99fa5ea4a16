"""Sums up the state that a call could change, to learn whether its result may be reused."""

import hashlib
import pickle
import sys
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

from autograder.execution.child.imports import is_own_module
from autograder.execution.child.statements import names_in

_BEYOND_SIGHT = {"eval", "exec", "globals", "open", "vars"}


class _Summariser(pickle.Pickler):
    """Pickles the notebook's own functions, classes and modules by what they hold, not by name."""

    def __init__(self) -> None:
        self.digest = hashlib.sha256()
        self.reaches_data = False
        self._seen: set[int] = set()
        super().__init__(SimpleNamespace(write=self.digest.update), pickle.HIGHEST_PROTOCOL)

    def persistent_id(self, value: Any) -> Any:
        if _is_data(value):
            return None
        if id(value) in self._seen or not _is_own(value):
            return str(id(value))
        self._seen.add(id(value))
        held = _held_by(value)
        self.reaches_data |= any(_is_data(part) for part in held.values())
        return [held]


def summarise(*values: object) -> tuple[str | None, bool]:
    """Return a digest of all that they reach, if it can be had, and whether any of it is data."""
    summariser = _Summariser()
    try:
        summariser.dump(values)
    except Exception:
        return None, True
    return summariser.digest.hexdigest(), summariser.reaches_data


def _is_own(definition: Any) -> bool:
    module = definition if isinstance(definition, ModuleType) else None
    return is_own_module(module or sys.modules.get(definition.__module__))


def _held_by(definition: Any) -> dict[str, Any]:
    held = {
        name: getattr(value, "__func__", None) or getattr(value, "fget", None) or value
        for name, value in vars(definition).items()
        if isinstance(value, FunctionType) or not name.startswith(("__", "_abc_"))
    }
    if isinstance(definition, FunctionType):
        names = set(names_in(definition.__code__))
        if names & _BEYOND_SIGHT:
            raise pickle.PicklingError
        scope = definition.__globals__
        held |= {f"global {name}": scope[name] for name in sorted(names) if name in scope}
        cells = [cell.cell_contents for cell in definition.__closure__ or ()]
        defaults = [*(definition.__defaults__ or ()), *(definition.__kwdefaults__ or {}).values()]
        held |= {f"cell {n}": value for n, value in enumerate(cells)}
        changeable = [d for d in defaults if not isinstance(d, int | float | str | None)]
        held |= {f"default {n}": value for n, value in enumerate(changeable)}
    return held


def _is_data(value: object) -> bool:
    return not isinstance(value, FunctionType | type | ModuleType)
