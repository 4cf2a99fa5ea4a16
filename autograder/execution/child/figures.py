"""A matplotlib back end that keeps figures without drawing them."""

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
