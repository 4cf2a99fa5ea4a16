"""Decides how an object of a check's reaches the student, and keeps those that are called back."""

import inspect
import sys
from collections.abc import Callable
from typing import Any

from autograder.execution.protocol.parcels import is_from_library
from autograder.execution.protocol.values import CALLBACK, Handle

_OUR_OWN = "autograder"


class Callbacks(dict[int, Callable[..., object]]):
    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}

    def export(self, value: Any) -> Handle | None:
        """Return None for a library's object or class, which is sent whole."""
        kind = value if isinstance(value, type) else type(value)
        package = kind.__module__.partition(".")[0]
        # Such as a `partial` or a `Mock`, which are passed for what calling them does here.
        is_function = inspect.isroutine(value) or (
            callable(value) and kind is not value and package in sys.stdlib_module_names
        )
        if is_from_library(kind) and package != _OUR_OWN and not is_function:
            return None
        if not callable(value):
            raise TypeError(
                f"a {kind.__name__} cannot be passed to the student's code, since its class is "
                "the checks' own. Pass plain data, a function or an object of a library's"
            )
        number = self._numbers.setdefault(id(value), len(self))
        self[number] = value
        return Handle(number, CALLBACK)
