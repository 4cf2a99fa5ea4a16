"""What student code printed and drew, as a check sees it."""

from dataclasses import dataclass
from typing import Any

import msgspec

from autograder.checks.notebook_proxy import NotebookProxy
from autograder.execution.host.failures import Stage, StudentFailure
from autograder.execution.host.remote import Remote, call_and_observe
from autograder.model.results import Outcome


@dataclass(frozen=True)
class Axes:
    title: str
    xlabel: str
    ylabel: str
    xscale: str
    yscale: str
    legend: list[str]
    lines: list[Any]
    """An (n, 2) array of points for each line; `scatters` likewise."""
    scatters: list[Any]
    bars: list[tuple[float, float]]
    """Each bar's centre and height."""
    images: list[Any]


@dataclass(frozen=True)
class Observation:
    value: Any
    printed: str
    figures: list[list[Axes]]
    args: list[Any]
    """The positional arguments as the call left them."""


class NotebookOutput:
    """The `notebook` fixture: what the student's cells showed when they ran."""

    def __init__(self, subject: NotebookProxy) -> None:
        self._subject = subject

    @property
    def printed(self) -> str:
        return str(_convert(self._subject.whole_notebook("printed"), str))

    @property
    def figures(self) -> list[list[Axes]]:
        return list(_convert(self._subject.whole_notebook("figures"), list[list[Axes]]))


def observe(function: Any, /, *args: Any, **kwargs: Any) -> Observation:
    """Call a student's function, and also return what it printed, drew and did to its arguments."""
    if not isinstance(function, Remote):
        raise StudentFailure(Outcome.FAILED, "Expected a function, but found a value.", Stage.TYPE)
    parts = call_and_observe(function, args, kwargs)
    return Observation(*_convert(parts, tuple[Any, str, list[list[Axes]], list[Any]]))


def _convert(value: Any, kind: Any) -> Any:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError:
        raise StudentFailure(Outcome.FAILED, "The notebook's output could not be read.") from None
