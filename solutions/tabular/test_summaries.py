import numpy as np
import pandas as pd
import pytest

from autograder import assert_close, observe

TOWNS = ["Thorn", "Quay", "Sedge", "Rise"]


@pytest.mark.question("summary")
@pytest.mark.points(1)
@pytest.mark.parametrize("count", [15, 60])
def test_summary(student, reference, rng, count):
    """Gives each town's median price and number of homes."""
    homes = some_homes(rng, count)
    assert_close(student.summarise(homes), reference.summarise(homes))


@pytest.mark.question("summary")
@pytest.mark.points(1)
def test_summary_with_gaps(student, reference, rng):
    """Counts homes that have no price."""
    homes = some_homes(rng, 40)
    homes.loc[::4, "price"] = np.nan
    assert_close(student.summarise(homes), reference.summarise(homes))


def some_homes(rng, count):
    numbers = {name: rng.uniform(1, 99, count) for name in ("area", "age", "price")}
    return pd.DataFrame({"town": rng.choice(TOWNS, count), **numbers})


@pytest.fixture
def prices(rng):
    return pd.Series(np.sort(rng.uniform(1e5, 9e5, 4))[[2, 0, 3, 1]], TOWNS)


@pytest.fixture
def axes(student, prices, match_on):
    figures = observe(student.plot_prices, prices).figures
    assert [len(figure) for figure in figures] == [1], "Draw one plot."
    [[axes]] = figures
    match_on(axes.horizontal, axes.yticks if axes.horizontal else [], bool(axes.xlabel))
    assert axes.horizontal, "The bars should be horizontal."
    return axes


@pytest.mark.question("plot")
@pytest.mark.points(1)
def test_bars(axes, prices):
    """Draws a labelled bar for each town, along a labelled axis."""
    lengths = [length for _, length in axes.bars]
    assert_close(pd.Series(lengths, axes.bar_labels), prices, name="The plot")
    assert axes.xlabel, "The price axis has no label."


@pytest.mark.question("plot")
@pytest.mark.points(1)
def test_order(axes, prices):
    """Puts the dearest town at the top."""
    dearest_first = list(prices.sort_values(ascending=False).index)
    assert axes.yticks == dearest_first, "The towns are not in order of price."
