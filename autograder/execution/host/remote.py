"""A stand-in for an object that stays in the student's process."""

from collections.abc import Callable, Iterator
from typing import Any, NoReturn

from autograder.execution.host.failures import Stage, StudentFailure
from autograder.execution.protocol.values import BY_NAME, Handle
from autograder.model.results import Outcome

Act = Callable[[str, str, list[Any], dict[str, Any]], Any]
"""Performs an action, given a label for messages, the action, its operands and its keywords."""
__tracebackhide__ = True


class Remote:
    """Can be called, indexed, iterated and asked for attributes. It equals only itself.

    Every public name is the student's, so the grader's own ways in are the functions below.
    """

    def __init__(self, handle: Handle, owner: tuple[int, int], act: Act) -> None:
        self._handle, self._owner, self._act = handle, owner, act
        self._label = handle.kind

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._act(self._label, "call", [self, *args], kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._act(f"{self._label}.{name}", "getattr", [self, name], {})

    def __getitem__(self, key: Any) -> Any:
        return self._act(self._label, "getitem", [self, key], {})

    def __iter__(self) -> Iterator[Any]:
        yield from self._expect(list, "list")

    def __len__(self) -> int:
        return int(self._expect(int, "len"))

    def __str__(self) -> str:
        return str(self._expect(str, "str"))

    def __repr__(self) -> str:
        return f"<the student's {self._handle.kind}>"

    def _expect(self, kind: type, action: str) -> Any:
        value = self._act(self._label, action, [self], {})
        return value if isinstance(value, kind) else self._not_data()

    def _not_data(self, *args: object, **kwargs: object) -> NoReturn:
        message = (
            f"Expected plain data, such as a number or an array, but got a {kind_of_remote(self)}."
        )
        raise StudentFailure(Outcome.FAILED, message, Stage.TYPE)

    __bool__ = __float__ = __int__ = __array__ = _not_data

    def __reduce__(self) -> NoReturn:
        raise TypeError("a remote object cannot be copied")


def handle_of(remote: Remote, owner: tuple[int, int]) -> Handle:
    if remote._owner[0] != owner[0]:
        raise TypeError("an object cannot move between the student and the reference")
    if remote._owner != owner and remote._handle.id != BY_NAME:
        raise StudentFailure(Outcome.CRASHED, "needs an object that was lost when Python crashed.")
    return remote._handle


def kind_of_remote(remote: Remote) -> str:
    return "function" if remote._handle.id == BY_NAME else remote._handle.kind


def name_of_remote(remote: Remote) -> str | None:
    return remote._handle.kind if remote._handle.id == BY_NAME else None


def detached(remote: Remote) -> tuple[Any, ...]:
    """Say how to pickle a stand-in that keeps only its type's name, for another process."""
    return Remote, (remote._handle, (0, 0), None)


def rename(remote: Remote, label: str) -> None:
    remote._label = label


def call_and_observe(remote: Remote, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    return remote._act(remote._label, "observe", [remote, *args], kwargs)
