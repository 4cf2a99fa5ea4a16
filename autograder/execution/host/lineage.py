"""Has `isinstance` see which of the libraries' classes a student's class extends.

The names come from the student's process, so nothing is imported or run on their account.
"""

import abc
import contextlib
import functools
import sys
from types import FunctionType, GeneratorType

from autograder.execution.protocol.values import Handle


class _Unannounced:
    def __init_subclass__(cls) -> None:
        """It comes first, so no library's own hook hears of the new class."""


def class_of(handle: Handle) -> type:
    traits = handle.traits.split()
    if "builtins:generator" in traits:  # It cannot be extended, and nor can a function's class.
        return GeneratorType
    if (handle.kind, traits) == ("function", ["__call__"]):
        return FunctionType
    is_hashable = "__hash__" in traits or "__eq__" not in traits
    return _extending(handle.kind, _loaded(traits), is_hashable)


def bases_of_class(handle: Handle) -> tuple[type, ...]:
    """For `issubclass`, where the object is itself a class."""
    traits = handle.traits.split()
    if "builtins:type" not in traits:
        return ()
    return (_extending("Base", _loaded([name[1:] for name in traits if name.startswith("^")])),)


def _loaded(names: list[str]) -> tuple[type, ...]:
    places = (name.partition(":") for name in names)
    found = (getattr(sys.modules.get(module), "__dict__", {}).get(n) for module, _, n in places)
    return tuple(kind for kind in found if type(kind) in (type, abc.ABCMeta))  # type: ignore[misc]


@functools.lru_cache(maxsize=500)
def _extending(name: str, bases: tuple[type, ...], is_hashable: bool = True) -> type:
    methods = {} if is_hashable else {"__hash__": None}
    made = type(name.replace("\0", ""), (_Unannounced,), methods)
    usable: tuple[type, ...] = ()
    for base in bases:
        with contextlib.suppress(TypeError):  # Some classes cannot be extended.
            made = type(made.__name__, (_Unannounced, *usable, base), methods)
            usable += (base,)
    return made
