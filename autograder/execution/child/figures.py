"""A matplotlib back end that keeps figures without drawing them."""

import functools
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
    save = pyplot.Figure.savefig

    @functools.wraps(save)
    def save_and_remember(figure: Any, *args: Any, **kwargs: Any) -> None:
        """It may be closed before it is ever shown."""
        _remember(figure)
        save(figure, *args, **kwargs)

    pyplot.Figure.savefig = save_and_remember


def _remember(figure: Any) -> None:
    if figure not in shown:
        shown.append(figure)


def show(*args: object, **kwargs: object) -> None:
    """Close the open figures and remember them, as Jupyter does after each cell."""
    if helpers := sys.modules.get("matplotlib._pylab_helpers"):
        for manager in helpers.Gcf.get_all_fig_managers():
            _remember(manager.canvas.figure)
        helpers.Gcf.figs.clear()


def warm_up() -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        _, axes = pyplot.subplots()
        axes.plot([0, 1], label="line")
        axes.scatter([0], [1])
        axes.legend()
        pyplot.close("all")
