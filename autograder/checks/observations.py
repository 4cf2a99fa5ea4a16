"""What student code printed and drew, as a check sees it."""

from dataclasses import dataclass
from typing import Any

import msgspec

from autograder.checks.notebook_proxy import NotebookProxy
from autograder.execution.host.failures import Stage, StudentFailure
from autograder.execution.host.remote import Remote, link_of
from autograder.model.results import Outcome


@dataclass(frozen=True)
class Axes:
    title: str
    xlabel: str
    ylabel: str
    xscale: str
    yscale: str
    xticks: list[str]
    yticks: list[str]
    legend: list[str]
    lines: list[Any]
    """An (n, 2) array of points for each line; `scatters` likewise."""
    line_colours: list[str]
    scatters: list[Any]
    scatter_colours: list[list[str]]
    bars: list[tuple[float, float]]
    """Each bar's centre and length, whether it stands or lies."""
    bar_labels: list[str]
    """The tick label nearest to each bar."""
    bar_colours: list[str]
    horizontal: bool
    wedges: list[tuple[str, float]]
    """Each slice's label and share of its pie."""
    wedge_colours: list[str]
    images: list[Any]
    heatmaps: list[Any]
    """The values of each image or coloured mesh."""
    contours: list[tuple[float, list[Any]]]
    """Each level, and its curves as arrays of points."""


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

    @property
    def question_figures(self) -> list[list[Axes]]:
        figures: list[list[Axes]] = _convert(self._subject.question_figures(), list[list[Axes]])
        plotted = [
            (axes.lines, axes.scatters, sorted(length for _, length in axes.bars), axes.heatmaps)
            for figure in figures
            for axes in figure
        ]
        self._subject.keep(self._subject.transcript.outputs, plotted)  # For hints and mutants.
        return figures


def observe(function: Any, /, *args: Any, **kwargs: Any) -> Observation:
    """Call a student's function, and also return what it printed, drew and did to its arguments."""
    if not (isinstance(function, Remote) and callable(function) and link_of(function).is_expected):
        raise StudentFailure(Outcome.FAILED, "Expected a function, but found a value.", Stage.TYPE)
    link = link_of(function)
    assert link.act
    parts = link.act(link, "observe", [function, *args], kwargs)
    return Observation(*_convert(parts, tuple[Any, str, list[list[Axes]], list[Any]]))


def _convert(value: Any, kind: Any) -> Any:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError:
        raise StudentFailure(Outcome.FAILED, "The notebook's output could not be read.") from None
