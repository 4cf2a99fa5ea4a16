"""The objects that the grader holds stand-ins for, and what it can have done to them."""

import builtins
import contextlib
import copy
import inspect
import itertools
import operator
import sys
from collections import deque
from collections.abc import Callable
from types import FunctionType, MethodType
from typing import Any, NoReturn

from autograder.execution.protocol import libraries
from autograder.execution.protocol.operations import BUILT_INS, OPERATORS, SPECIAL_METHODS
from autograder.execution.protocol.values import ORIGINAL, Handle, Opaque, digest_of


class GradersFunction(Opaque):
    """A function that a check has passed in. It runs at the grader's end."""

    def __init__(self, handle: Handle, ask: Callable[..., Any]) -> None:
        self.handle, self._ask, self.__name__ = handle, ask, "function"

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._ask(self.handle.id, list(args), kwargs)

    def __deepcopy__(self, memo: object) -> "GradersFunction":
        return self

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"what the check passed in can only be called, and has no `{name}`")


def handle_for(value: object) -> Handle:
    kind: Any = type(value)
    if kind in (FunctionType, MethodType):
        return Handle(id(value), kind.__name__, "__call__")
    if kind.__name__ == "Original" and kind.__module__.startswith(libraries.__name__):
        return Handle(id(value), ORIGINAL)
    methods: dict[str, object] = {}
    for base in reversed(kind.__mro__[:-1]):
        methods |= {name: vars(base)[name] for name in SPECIAL_METHODS & vars(base).keys()}
    traits = sorted(name for name, method in methods.items() if method is not None)
    traits += _lineage(kind)
    if issubclass(kind, type):
        traits += [f"^{base}" for base in _lineage(value)]
    return Handle(id(value), kind.__name__, " ".join(traits))


def _lineage(kind: Any) -> list[str]:
    bases = (base for base in kind.__mro__[:-1] if base.__module__ != "__main__")
    return [f"{base.__module__}:{base.__name__}" for base in bases]


def _overwrite_attribute(holder: object, name: str, value: object) -> None:
    old = getattr(holder, name)
    if (merged := overwritten(old, value)) is not old:
        with contextlib.suppress(AttributeError):  # A property, whose result was the check's own.
            setattr(holder, name, merged)


def overwritten(old: Any, new: Any) -> Any:
    """Change it in place where that can be done, since other objects may share it."""
    if isinstance(old, Opaque) or isinstance(new, Opaque):
        return new
    if digest_of(old, handle_for) == digest_of(new, handle_for):
        return old
    if isinstance(old, dict) and isinstance(new, dict):
        merged = {key: overwritten(old.get(key), value) for key, value in new.items()}
        old.clear()
        old.update(merged)
    elif isinstance(old, list) and isinstance(new, list):
        old[:] = map(overwritten, old, new) if len(old) == len(new) else new
    elif isinstance(old, tuple) and type(new) is tuple and len(old) == len(new):
        parts = tuple(map(overwritten, old, new))
        return old if all(map(operator.is_, parts, old)) else parts
    elif isinstance(old, set | deque) and type(new) is type(old):
        old.clear()
        old.update(new) if isinstance(old, set) else old.extend(new)
    elif type(new) is type(old) and hasattr(old, "iloc"):
        old.__init__(new)  # pandas has no other public way to refill a table.
    elif hasattr(old, "dtype") and not hasattr(old, "index") and getattr(old, "ndim", False):
        if (old.shape, old.dtype) != (getattr(new, "shape", None), getattr(new, "dtype", None)):
            return new
        old[...] = new
    else:
        return new
    return old


def _set_states(originals: list[Any], states: list[Any]) -> None:
    tensors: Any = libraries.named("torch")
    for original, state in zip(originals, states, strict=True):
        tensors.set_state(original.tensor, state)


def _states(originals: list[Any]) -> list[Any]:
    tensors: Any = libraries.named("torch")
    return [tuple(tensors.state_of(original.tensor)) for original in originals]


def _parameters(function: Any) -> list[tuple[Any, ...]]:
    parameters = inspect.signature(function).parameters.values()
    return [(p.name, p.kind, [] if p.default is p.empty else [p.default]) for p in parameters]


def _exit(manager: Any, kind: str, text: str) -> bool:
    error = getattr(builtins, kind)(text) if kind else None
    return bool(manager.__exit__(error and type(error), error, None))


def _as_array(value: Any) -> Any:
    import numpy as np

    return np.asarray(value.to_dense().detach() if hasattr(value, "detach") else value)


def without_gradients() -> "contextlib.AbstractContextManager[Any]":
    torch = sys.modules.get("torch")
    return torch.no_grad() if torch else contextlib.nullcontext()


ACTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, f"__{name}__") for name in OPERATORS},
    **{name: getattr(builtins, name) for name in (*BUILT_INS, "dir", "isinstance", "str")},
    **{function.__name__: function for function in (getattr, setattr, delattr)},
    "call": operator.call,
    "observe": operator.call,
    "share": operator.call,
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "enter": lambda manager: manager.__enter__(),
    "exit": _exit,
    "take": lambda iterator, count: list(itertools.islice(iterator, count)),
    "array": _as_array,
    "parameters": _parameters,
    "overwrite": _overwrite_attribute,
    "states": _states,
    "set_states": _set_states,
}
