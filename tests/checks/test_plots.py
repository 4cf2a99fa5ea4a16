"""A check sees the same plot, whichever library drew it."""

import pytest

from tests.helpers.checks import one_check, scores_of
from tests.helpers.course import notebook, write

SETUP = """
import matplotlib.pyplot as plt, numpy as np, pandas as pd
counts = pd.Series([3, 1], ["red", "blue"])
monthly = pd.Series([3, 1], pd.date_range("1970-02-01", periods=2, freq="MS"))
grid = pd.DataFrame([[1, 2], [3, 4]], ["a", "b"], ["x", "y"])
"""
PLOTS = {
    "bars": (
        """
        assert axes.horizontal and set(axes.bar_colours) == {"#008000"}
        lengths = [length for _, length in axes.bars]
        assert dict(zip(axes.bar_labels, lengths)) == {"red": 3, "blue": 1}
        """,
        "plt.barh(counts.index, counts, color='green')",
        "counts.plot.barh(color='green')",
        "sns.barplot(x=counts.values, y=counts.index, color='green', saturation=1)",
        "counts.plot.bar(color='green')",
    ),
    "dates": (
        "assert_close(axes.lines, [[[31, 3], [59, 1]]])",
        "plt.plot(monthly)",
        "monthly.plot()",
        "sns.lineplot(monthly)",
        "monthly.shift(freq='MS').plot()",
    ),
    "pie": (
        "assert_close(dict(axes.wedges), {'red': 0.75, 'blue': 0.25}, tolerance=1e-6)",
        "plt.pie(counts, labels=counts.index)",
        "counts.plot.pie()",
        "sns.set_theme(); counts[::-1].plot.pie(autopct='%d')",
        "plt.pie([1, 3], labels=counts.index)",
    ),
    "heat map": (
        "assert_close(axes.heatmaps, [[[1, 2], [3, 4]]])\nassert axes.xticks == ['x', 'y']",
        "plt.imshow(grid); plt.xticks([0, 1], grid.columns); plt.colorbar()",
        "plt.pcolormesh(grid); plt.xticks([0.5, 1.5], grid.columns)",
        "sns.heatmap(grid, annot=True)",
        "sns.heatmap(grid.T)",
    ),
    "scatter": (
        "assert len(set(sum(axes.scatter_colours, []))) == 2 and not axes.lines",
        "plt.scatter(grid.x, grid.y, c=[0, 1])",
        "grid.plot.scatter('x', 'y', c=['red', 'blue'])",
        "sns.scatterplot(grid, x='x', y='y', hue=grid.index)",
        "plt.scatter(grid.x, grid.y)",
    ),
    "contours": (
        "[(level, [curve])] = axes.contours\nassert np.allclose(curve @ [1, 2] + 1, level)",
        "plt.contour(grid, [2.5])",
        "plt.contour([0, 1], [0, 1], grid.values, levels=[1.5], colors='k')",
        "sns.set_theme(); plt.gca().contour(grid, [3.5])",
        "plt.contour(grid.T, [2.5])",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", PLOTS)
def test_plots(tmp_path, kind):
    check, pyplot, pandas, seaborn, wrong = PLOTS[kind]
    check = "[[axes]] = notebook.figures\n" + "\n".join(map(str.strip, check.split("\n")))
    course = one_check(tmp_path, pyplot, check, fixtures="notebook", setup=SETUP)
    answers = {"pyplot": pyplot, "pandas": pandas, "seaborn": seaborn, "wrong": wrong}
    got = scores_of(course, SETUP, "import seaborn as sns", **answers)
    assert got == {"pyplot": 1, "pandas": 1, "seaborn": 1, "wrong": 0}


MISTAKE = """
from autograder import mistake

@mistake(question="q")
def shares(counts):
    "Those are shares."
    (counts / counts.sum()).plot.bar()
"""


def test_a_question_has_its_own_figures_and_mistakes(tmp_path):
    check = "[[axes]] = notebook.question_figures\nassert_close([n for _, n in axes.bars], [3, 1])"
    right, scratch = "counts.plot.bar()", "grid.plot.bar()"
    course = one_check(tmp_path, right, check, fixtures="notebook", setup=SETUP)
    write(course.assignment, {"answers.py": MISTAKE})
    answers = {
        "explores": (right, "grader.check('q')", scratch),
        "saves": (f"{right}\nplt.savefig('a.png')\nplt.close()",),
        "shares": ("(counts / 4).plot.bar()",),
    }
    course.grade({f"{name}.ipynb": notebook(SETUP, *cells) for name, cells in answers.items()})
    assert course.totals() == {"explores": "1", "saves": "1", "shares": "0"}
    assert "Those are shares." in course.feedback("shares")
