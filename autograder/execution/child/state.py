"""Sums up the state that some code could change, to learn whether it has."""

import functools
import hashlib
import pickle
import sys
from collections.abc import Callable
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

from autograder.execution.child.imports import is_own_module
from autograder.execution.child.statements import names_in

_BEYOND_SIGHT = {"eval", "exec", "globals", "open", "vars"}
_CACHED_FUNCTION = type(functools.cache(len))


class _Summariser(pickle.Pickler):
    """Pickles own functions, classes and modules by what they hold, not by name."""

    def __init__(self, is_own: Callable[[object], bool]) -> None:
        self._is_own = is_own
        self.digest = hashlib.sha256()
        self.reaches_data = False
        self._seen: set[int] = set()
        super().__init__(SimpleNamespace(write=self.digest.update), pickle.HIGHEST_PROTOCOL)

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, _CACHED_FUNCTION):  # What it has cached cannot be seen.
            raise pickle.PicklingError
        if _is_data(value):
            return None
        home = value if isinstance(value, ModuleType) else sys.modules.get(value.__module__)
        if id(value) in self._seen or not self._is_own(home):
            return str(id(value))
        self._seen.add(id(value))
        held = _held_by(value)
        self.reaches_data |= any(_is_data(part) for part in held.values())
        return [held]


def summarise(
    *values: object, is_own: Callable[[object], bool] = is_own_module
) -> tuple[str | None, bool]:
    """Return a digest of all that they reach, if it can be had, and whether any of it is data."""
    summariser = _Summariser(is_own)
    try:
        summariser.dump(values)
    except Exception:
        return None, True
    return summariser.digest.hexdigest(), summariser.reaches_data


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
