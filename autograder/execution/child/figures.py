"""A matplotlib back end that keeps figures without drawing them, and describes them as data."""

import sys
from collections import deque
from typing import Any

from autograder.execution.child.imports import patch_on_import, when_imported
from autograder.execution.child.stand_ins import ignore

shown: deque[Any] = deque(maxlen=50)


def install() -> None:
    patch_on_import("matplotlib", use=ignore)
    when_imported("matplotlib.pyplot", _adapt)


def _adapt(pyplot: Any) -> None:
    pyplot.switch_backend("agg")
    vars(pyplot).update(show=show, pause=ignore, switch_backend=ignore, waitforbuttonpress=ignore)
    # Laying out renders every label, and only moves things about on a page that nobody sees.
    pyplot.Figure.tight_layout = ignore
    pyplot.Figure.show = ignore


def show(*args: object, **kwargs: object) -> None:
    """Close the open figures and remember them, as Jupyter does after each cell."""
    if helpers := sys.modules.get("matplotlib._pylab_helpers"):
        shown.extend(manager.canvas.figure for manager in helpers.Gcf.get_all_fig_managers())
        helpers.Gcf.figs.clear()


def warm_up() -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        _, axes = pyplot.subplots()
        axes.plot([0, 1], label="line")
        axes.scatter([0], [1])
        axes.legend()
        pyplot.close("all")


def describe(figure: Any) -> list[dict[str, Any]]:
    return [_describe_axes(axes) for axes in figure.axes]


def _describe_axes(axes: Any) -> dict[str, Any]:
    from matplotlib.collections import PathCollection
    from matplotlib.patches import Rectangle

    legend = axes.get_legend()
    bars = [patch for patch in axes.patches if isinstance(patch, Rectangle)]
    return {
        "title": axes.get_title(),
        "xlabel": axes.get_xlabel(),
        "ylabel": axes.get_ylabel(),
        "xscale": axes.get_xscale(),
        "yscale": axes.get_yscale(),
        "legend": [text.get_text() for text in legend.get_texts()] if legend else [],
        "lines": [line.get_xydata() for line in axes.lines],
        "scatters": [c.get_offsets() for c in axes.collections if isinstance(c, PathCollection)],
        "bars": [(float(bar.get_center()[0]), float(bar.get_height())) for bar in bars],
        "images": [image.get_array() for image in axes.images],
    }
