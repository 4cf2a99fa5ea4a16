"""Stand-ins for objects that stay in the student's process.

Each has a class with just the special methods of its object's class, so `callable`, `hasattr` and
the abstract base classes tell the truth. Every other name is the student's, so the grader's own
way in is `link_of`.
"""

import builtins
import functools
import inspect
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NoReturn

from autograder.execution.host import lineage
from autograder.execution.host.failures import Stage, StudentFailure
from autograder.execution.protocol.operations import BUILT_INS, OPERATORS, REFLECTED
from autograder.execution.protocol.values import BY_NAME, Handle, Opaque
from autograder.model.results import Outcome

Act = Callable[["Link", str, list[Any], dict[str, Any]], Any]
"""Performs an action, given whose it is, the action, its operands and its keywords."""
# Not `__array_interface__` or the like, through which a forged address would be read.
_READABLE = ("__dict__", "__name__", "__qualname__", "__defaults__", "__wrapped__", "__sklearn_")
_TAKEN_SINGLY = 100
__tracebackhide__ = True


@dataclass(eq=False)
class Link:
    handle: Handle
    owner: tuple[int, int]
    """Its session, and which of that session's processes."""
    act: Act | None
    label: str
    """What messages call it."""
    is_expected: bool = True
    """False where the reference gave plain data."""
    taken: int = 0
    waiting: deque[Any] = field(default_factory=deque)
    """An iterator's items that have been fetched ahead."""

    @property
    def kind(self) -> str:
        return "function" if self.handle.id == BY_NAME else self.handle.kind

    def has(self, trait: str) -> bool:
        return trait in self.handle.traits.split()

    def do(self, action: str, *operands: Any, **kwargs: Any) -> Any:
        assert self.act
        return self.act(self, action, list(operands), kwargs)

    def handle_in(self, owner: tuple[int, int]) -> Handle:
        if self.owner[0] != owner[0]:
            raise TypeError("an object cannot move between the student and the reference")
        if self.owner != owner and self.handle.id != BY_NAME:
            lost = "needs an object that was lost when Python crashed."
            raise StudentFailure(Outcome.CRASHED, lost)
        return Handle(self.handle.id, self.handle.kind)

    def not_data(self) -> NoReturn:
        message = f"Expected plain data, such as a number or an array, but got a {self.kind}."
        raise StudentFailure(Outcome.FAILED, message, Stage.TYPE)


class Remote(Opaque):
    __slots__ = ("__link", "__weakref__")

    def __init__(self, link: Link) -> None:
        object.__setattr__(self, "_Remote__link", link)

    def __getattr__(self, name: str) -> Any:
        link = link_of(self)
        if name == "__bases__" and (bases := lineage.bases_of_class(link.handle)):
            return bases
        if name == "__signature__" and link.has("__call__"):
            return _signature(link.do("parameters", self))
        if name.startswith("__") and name.endswith("__") and not name.startswith(_READABLE):
            raise AttributeError(f"`{name}` cannot be read through a stand-in")
        return link.do("getattr", self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        link_of(self).do("setattr", self, name, value)

    def __delattr__(self, name: str) -> None:
        link_of(self).do("delattr", self, name)

    def __dir__(self) -> Any:
        return link_of(self).do("dir", self)

    def __str__(self) -> Any:
        return link_of(self).do("str", self)

    def __repr__(self) -> str:
        return f"<the student's {link_of(self).handle.kind}>"

    def __copy__(self) -> Any:
        return link_of(self).do("copy", self)

    def __deepcopy__(self, memo: object) -> Any:
        return link_of(self).do("deepcopy", self)

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        raise TypeError("a stand-in for the student's object cannot be pickled")


def link_of(remote: Remote) -> Link:
    link: Link = object.__getattribute__(remote, "_Remote__link")
    return link


def stand_in(link: Link) -> Remote:
    traits = "__call__" if link.handle.id == BY_NAME else link.handle.traits
    return _class_for(link.kind, traits, link.is_expected)(link)


def detached(remote: Remote) -> tuple[Any, ...]:
    """Say how to pickle a stand-in that keeps only its type's name, for another process."""
    link = link_of(remote)
    return Remote, (Link(link.handle, (0, 0), None, link.label),)


@functools.lru_cache(maxsize=500)
def _class_for(kind: str, traits: str, is_expected: bool) -> type[Remote]:
    has = set(traits.split())
    has |= {"__iter__"} if "__getitem__" in has else set()  # Or Python would index without end.
    has |= {"__ne__"} if "__eq__" in has else set()
    methods: dict[str, Any] = {name: _FORWARDED[name] for name in has & _FORWARDED.keys()}
    if is_expected:
        methods["__class__"] = property(lambda self: lineage.class_of(link_of(self).handle))
    else:
        methods = {name: method for name, method in methods.items() if name in _ONLY_READ}
        methods |= _as_data(is_array="__array__" in has, is_callable="__call__" in has)
    methods["__doc__"] = property(lambda self: link_of(self).do("getattr", self, "__doc__"))
    return type(kind.replace("\0", ""), (Remote,), methods | {"__slots__": ()})


def _forward(action: str, *, reflected: bool = False) -> Callable[..., Any]:
    def method(self: Remote, /, *args: Any, **kwargs: Any) -> Any:
        link, operands = link_of(self), [*args, self] if reflected else [self, *args]
        assert link.act
        return link.act(link, action, operands, kwargs)

    return method


def _next(self: Remote) -> Any:
    """Batches double, so an endless iterator soon meets the limits of one call."""
    link = link_of(self)
    if not link.waiting:
        items = link.do("take", self, 1 if link.taken < _TAKEN_SINGLY else link.taken)
        link.waiting.extend(items if type(items) is list else link.not_data())
        link.taken += len(link.waiting)
    if not link.waiting:
        raise StopIteration
    return link.waiting.popleft()


def _exit(self: Remote, kind: Any, error: BaseException | None, traceback: object) -> bool:
    if error and not isinstance(error, Exception):
        return False
    built_in = (base for base in kind.__mro__ if base.__module__ == "builtins") if error else []
    name = next((base.__name__ for base in built_in if _takes_text(base)), "")
    # The student's object must not read a failed assertion, or turn a failure into a pass.
    is_verdict = isinstance(error, AssertionError) or hasattr(error, "report")
    suppresses = link_of(self).do("exit", self, name, "" if is_verdict else str(error))
    return suppresses is True and not is_verdict


def _takes_text(kind: type) -> bool:
    needs_more = (UnicodeError, BaseExceptionGroup)
    return hasattr(builtins, kind.__name__) and not issubclass(kind, needs_more)


def _array(self: Remote, dtype: Any = None, copy: Any = None) -> Any:
    import numpy as np

    array = link_of(self).do("array", self)
    return np.asarray(array, dtype) if type(array) is np.ndarray else link_of(self).not_data()


def _signature(parameters: Any) -> inspect.Signature:
    return inspect.Signature(
        [
            inspect.Parameter(name, kind, default=next(iter(default), inspect.Parameter.empty))
            for name, kind, default in parameters
        ]
    )


_FORWARDED: dict[str, Callable[..., Any]] = {
    **{f"__{name}__": _forward(name) for name in (*OPERATORS, *BUILT_INS, "call", "enter")},
    **{method: _forward(name, reflected=True) for method, name in REFLECTED.items()},
    "__instancecheck__": _forward("isinstance", reflected=True),
    "__next__": _next,
    "__exit__": _exit,
    "__array__": _array,
}
_ONLY_READ = {"__iter__", "__next__", "__reversed__", "__len__", "__getitem__", "__array__"}
_ONLY_READ |= {"__float__", "__int__", "__complex__", "__index__"}


def _as_data(*, is_array: bool, is_callable: bool) -> dict[str, Any]:
    """Return the methods for an object that stands where the reference gave plain data.

    The check takes it for data, so it must not be asked whether it is right: it could say yes to
    everything. It gives up its data, and the grader does the comparing.
    """

    def on_its_array(name: str) -> Callable[..., Any]:
        def method(self: Remote, *args: Any) -> Any:
            return getattr(_array(self) if is_array else link_of(self).not_data(), name)(*args)

        return method

    def call(self: Remote, *args: Any, **kwargs: Any) -> Any:
        return link_of(self).not_data() if args or kwargs else link_of(self).do("call", self)

    def attribute(self: Remote, name: str) -> Any:
        import numpy as np

        is_the_arrays = is_array and not name.startswith("_") and hasattr(np.ndarray, name)
        return getattr(_array(self), name) if is_the_arrays else Remote.__getattr__(self, name)

    names = {*(f"__{name}__" for name in OPERATORS), *REFLECTED, "__bool__"} - _ONLY_READ
    names -= set() if is_array else {"__eq__", "__ne__", "__contains__"}
    return {name: on_its_array(name) for name in names} | {
        **({"__call__": call} if is_callable else {}),
        "__getattr__": attribute,
        "__hash__": object.__hash__,
    }
