"""Notices when an answer calls into a module that its question forbids, at no cost to other code.

Tracing would slow every call down. Here each Python function of the module has its code swapped
for a tripwire. What is written in C has no code to swap, so the student's own names for it are
pointed at a tripwire.
"""

import builtins
import functools
import importlib
import pkgutil
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from importlib.machinery import ModuleSpec
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from autograder.execution.child.imports import is_own_module

# Python calls these by itself: for a lazy submodule, in `isinstance`, and to collect garbage.
_IMPLICIT = {"__getattr__", "__dir__", "__del__", "__instancecheck__", "__subclasscheck__"}
_IMPLICIT |= {"__subclasshook__"}
_BEHIND_OS = {"posix", "nt", "posixpath", "ntpath", "genericpath"}
_import_system: Any = importlib._bootstrap


class ForbiddenCall(BaseException):
    pass


class Watch:
    def __init__(self) -> None:
        self._forbidden: tuple[str, ...] = ()
        self._watching = False
        self._used = ""
        self._undo: list[Callable[[], object]] = []
        self._compiled: dict[int, str] = {}
        """Each forbidden callable that is not a Python function, and the name that forbids it."""
        self._import, self._load = builtins.__import__, _import_system._load_unlocked

    def forbid(self, names: Sequence[str]) -> None:
        self._disarm()
        self._forbidden = tuple(names)
        if names:
            self._arm()

    def start(self) -> None:
        self._watching, self._used = True, ""

    def stop(self) -> None:
        self._watching = False
        if self._used:  # Raised here and not at the call, where the answer could catch it.
            raise ForbiddenCall(self._used)

    def trip(self, name: str) -> None:
        if self._watching and not _is_the_graders_call(sys._getframe(1)):
            self._used = self._used or name

    def _disarm(self) -> None:
        with warnings.catch_warnings(action="ignore"):
            while self._undo:
                self._undo.pop()()
        self._compiled = {}

    def _arm(self) -> None:
        with warnings.catch_warnings(action="ignore"):  # On swapping a generator's code.
            for name in self._forbidden:
                functions, compiled = _callables_of(name)
                self._compiled |= dict.fromkeys(compiled, name)
                for function in functions:
                    self._swap(function, "__code__", self._tripwire(function, name))
        self._swap(_import_system, "_load_unlocked", self._load_unwatched)
        if self._compiled:
            self._swap(builtins, "__import__", self._import_guarded)
            for module in filter(is_own_module, list(sys.modules.values())):
                self._guard_names(vars(module))

    def _swap(self, holder: object, attribute: str, value: object) -> None:
        self._undo.append(functools.partial(setattr, holder, attribute, getattr(holder, attribute)))
        setattr(holder, attribute, value)

    def _tripwire(self, function: FunctionType, name: str) -> CodeType:
        code = function.__code__

        def tripped(*args: Any, **kwargs: Any) -> Any:
            self.trip(name)
            real = FunctionType(
                code, function.__globals__, None, function.__defaults__, function.__closure__
            )
            real.__kwdefaults__ = function.__kwdefaults__
            return real(*args, **kwargs)

        template = _template(len(code.co_freevars))
        return template.replace(co_consts=tuple(c and tripped for c in template.co_consts))

    def _load_unwatched(self, spec: ModuleSpec) -> Any:
        """Importing a module is no use of it. A forbidden one brings more functions to watch."""
        forbidden, watching = self._forbidden, self._watching
        package = spec.name.partition(".")[0]
        brings_more = any(_is_within(name, package) for name in forbidden)
        if brings_more:  # It may also read the signatures of those that are loaded already.
            self.forbid(())
        self._watching = False
        try:
            return self._load(spec)
        finally:
            self._watching = watching
            if brings_more:
                self.forbid(forbidden)

    def _import_guarded(self, name: str, globals: Any = None, *args: Any, **kwargs: Any) -> Any:
        module = self._import(name, globals, *args, **kwargs)
        return self.guard(module) if _is_own_code(sys._getframe(1)) else module

    def _guard_names(self, names: dict[str, Any]) -> None:
        def restore(name: str, guarded: object, value: object) -> None:
            if names.get(name) is guarded:
                names[name] = value

        for name, value in list(names.items()):
            if (guarded := self.guard(value)) is not value:
                names[name] = guarded
                self._undo.append(functools.partial(restore, name, guarded, value))

    def guard(self, value: Any) -> Any:
        if name := self._compiled.get(id(value)):
            return _GuardedCallable(value, functools.partial(self.trip, name))
        if type(value) is ModuleType and any(
            _is_within(value.__name__, name) or _is_within(name, value.__name__)
            for name in set(self._compiled.values())
        ):
            return _GuardedModule(value, self.guard)
        return value


class _GuardedModule:
    def __init__(self, module: ModuleType, guard: Callable[[Any], Any]) -> None:
        self.__module, self.__guard = module, guard

    def __getattr__(self, name: str) -> Any:
        value = getattr(self.__module, name)
        if (guarded := self.__guard(value)) is value and callable(value):
            setattr(self, name, value)  # So that what is allowed is not slowed down.
        return guarded


class _GuardedCallable:
    """Stands for a function or a class that is written in C."""

    def __init__(self, real: Any, trip: Callable[[], None]) -> None:
        self.__real, self.__trip = real, trip

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self.__trip()
        return self.__real(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        value = getattr(self.__real, name)  # Such as `chain.from_iterable`.
        return _GuardedCallable(value, self.__trip) if callable(value) else value

    def __getitem__(self, parameters: Any) -> Any:
        return self.__real[parameters]

    def __instancecheck__(self, instance: object) -> bool:
        return isinstance(instance, self.__real)

    def __mro_entries__(self, bases: object) -> tuple[type]:
        return (self.__real,)

    def __eq__(self, other: object) -> bool:
        return other is self or other is self.__real

    def __hash__(self) -> int:
        return hash(self.__real)


@functools.cache
def _template(free_variables: int) -> CodeType:
    """Return code that calls its one constant. It must have as many cells as the function."""
    cells = "".join(f"cell{n}, " for n in range(free_variables))
    source = (
        f"def outer({cells}):\n"
        f"    def tripwire(*args, **kwargs):\n"
        f"        {f'nonlocal {cells[:-2]}' if cells else 'pass'}\n"
        f"        tripped = 'replaced'\n"
        f"        return tripped(*args, **kwargs)\n"
    )
    code = compile(source, "<tripwire>", "exec")
    for _ in ("outer", "tripwire"):
        code = next(constant for constant in code.co_consts if isinstance(constant, CodeType))
    return code


def _is_within(name: str, package: str) -> bool:
    return f"{name}.".startswith(f"{package}.")


def _is_own_code(frame: FrameType) -> bool:
    return is_own_module(sys.modules.get(frame.f_globals.get("__name__", "")))


def _is_the_graders_call(frame: FrameType | None) -> bool:
    """The runtime works in the midst of a call too, as when it passes a callback's arguments."""
    while frame and not _is_own_code(frame):
        module = frame.f_globals.get("__name__", "")
        if module.startswith("autograder.execution.") and module != __name__:
            return frame.f_code.co_name != "do_act"
        frame = frame.f_back
    return False


def _loaded_object(name: str) -> Any:
    """Find a function, a class or a method without importing anything."""
    parent, _, attribute = name.rpartition(".")
    holder = sys.modules.get(parent) or (parent and _loaded_object(parent))
    if isinstance(holder, type):
        return getattr(holder, attribute, None)
    return getattr(holder, "__dict__", {}).get(attribute)


def _callables_of(forbidden: str) -> tuple[set[FunctionType], set[int]]:
    """Return the loaded Python functions that a name covers, and the ids of its other callables."""
    modules = [m for name, m in list(sys.modules.items()) if m and _is_within(name, forbidden)]
    if not modules and (named := _loaded_object(forbidden)):
        return set(_functions_in(named)), {id(named)} if _is_compiled(named) else set()
    # A package often gathers its functions from a private module beside it, or from C.
    package = forbidden.partition(".")[0]
    functions: set[FunctionType] = set()
    compiled: set[int] = set()
    for module in modules:
        names = getattr(module, "__dict__", {})
        exported = set(names.get("__all__") or ())
        for name, value in list(names.items()):
            home = _home_of(value)
            is_public = name in exported or not (exported or name.startswith("_"))
            if _is_within(home, forbidden) or (is_public and home == f"_{package}"):
                is_forbidden = True
            else:
                is_forbidden = name in exported and home.partition(".")[0] in (package, "")
            if is_forbidden:
                functions.update(_functions_in(value))
                compiled.update([id(value)] if _is_compiled(value) else [])
    return functions, compiled


def _home_of(value: object) -> str:
    try:
        home = getattr(value, "__module__", None) if callable(value) else "-"
    except Exception:
        return "-"
    if not isinstance(home, str):
        return ""
    return "os" if home in _BEHIND_OS else home


def _functions_in(value: Any) -> Iterator[FunctionType]:
    """A class gives its methods, and a wrapper written in C gives the function inside it."""
    for member in list(vars(value).values()) if isinstance(value, type) else [value]:
        if isinstance(member, property):
            member = member.fget
        elif isinstance(member, staticmethod | classmethod):
            member = member.__func__
        elif not isinstance(member, FunctionType) and member is value:
            member = getattr(member, "__wrapped__", None) or getattr(member, "__func__", None)
        if isinstance(member, FunctionType) and member.__name__ not in _IMPLICIT:
            yield member


def _is_compiled(value: object) -> bool:
    if not isinstance(value, type):
        return callable(value) and not any(_functions_in(value))
    constructors = (getattr(value, name) for name in ("__init__", "__new__"))
    has_python = any(isinstance(constructor, FunctionType) for constructor in constructors)
    return not (has_python or issubclass(value, BaseException))


def why_unwatchable(name: str) -> str:
    """Say what is wrong with a dotted name, if its package is installed."""
    try:
        named = pkgutil.resolve_name(name)
        holder = pkgutil.resolve_name(name.rpartition(".")[0])
    except (ImportError, AttributeError):
        return "does not exist" if name.partition(".")[0] in sys.modules else ""
    is_watchable = isinstance(named, ModuleType) or any(_functions_in(named))
    if is_watchable or (isinstance(holder, ModuleType) and _is_compiled(named)):
        return ""
    return "is not a function or a method that can be watched"
