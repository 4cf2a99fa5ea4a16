"""Libraries' objects that a check passes in, such as an estimator. They cross as pickles.

They go one way only. The student's process is not trusted, so what it unpickles gains it nothing.
"""

import io
import pickle
import sys
import sysconfig
from collections.abc import Callable
from types import FunctionType
from typing import Any

from autograder.execution.protocol.values import Handle, Opaque

_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


def is_from_library(definition: object) -> bool:
    """Whether the other end could import this class or function by its name."""
    name = getattr(definition, "__module__", None) or "builtins"
    file = getattr(sys.modules.get(name), "__file__", None) or ""
    is_installed = "-packages" in file or file.startswith(_STANDARD_LIBRARY)
    is_local = "<" in getattr(definition, "__qualname__", "")
    return (is_installed or name in sys.builtin_module_names) and not is_local


def pack(objects: list[object], export: Callable[[object], Handle | None]) -> bytes:
    """They are pickled together, so that an optimiser still holds its model's parameters."""

    class Packer(pickle.Pickler):
        def persistent_id(self, value: Any) -> Handle | None:
            if isinstance(value, Opaque):
                return export(value)
            if value is Handle:
                return None
            definition = value if isinstance(value, FunctionType | type) else type(value)
            return None if is_from_library(definition) or type(value) is Handle else export(value)

    buffer = io.BytesIO()
    Packer(buffer, pickle.HIGHEST_PROTOCOL).dump(objects)
    return buffer.getvalue()


def unpack(data: memoryview, resolve: Callable[[Handle], object]) -> list[object]:
    class Unpacker(pickle.Unpickler):
        def persistent_load(self, handle: Handle) -> object:
            return resolve(handle)

    return list(Unpacker(io.BytesIO(data)).load())
