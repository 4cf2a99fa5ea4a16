"""The registry of value types, with one module for each library whose values cross as themselves.

To add a library, write a module with the two functions of `Library`, and list it in `_MODULES`.
"""

import functools
import importlib
import importlib.util
import sys
from collections.abc import Iterator
from typing import Any, Protocol, cast

from autograder.execution.protocol.crossing import Crossing

_MODULES = {
    "collections": "standard",
    "numpy": "arrays",
    "pandas": "tables",
    "scipy.sparse": "sparse",
    "torch": "tensors",
}


class Library(Protocol):
    def take_apart(self, value: Any, crossing: Crossing) -> list[Any] | None:
        """Return simpler values that make up this one, or None if it is not the library's."""

    def put_together(self, parts: list[Any], crossing: Crossing) -> Any:
        """Rebuild a value from parts that may be forged. Raise on any that cannot be trusted."""


@functools.cache
def named(package: str) -> Library:
    return cast(Library, importlib.import_module(f"{__name__}.{_MODULES[package]}"))


def in_use() -> Iterator[str]:
    """A value cannot belong to a library that nothing has imported."""
    return (package for package in _MODULES if package in sys.modules)


@functools.cache
def not_installed() -> list[str]:
    return [name for name in _MODULES if not importlib.util.find_spec(name.partition(".")[0])]
