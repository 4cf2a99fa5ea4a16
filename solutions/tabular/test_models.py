from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import Pipeline

from autograder import as_array, assert_close, partial_credit

HELD_OUT = pd.read_csv(Path(__file__).with_name("held_out.csv"))
HOMES, PRICES = HELD_OUT.drop(columns="price"), HELD_OUT["price"]


def compare(student, reference, training, asked, alpha):
    models = student.make_model(alpha), reference.make_model(alpha)
    assert isinstance(models[0], Pipeline), "`make_model` should return a pipeline."
    theirs, ours = (model.fit(training, PRICES[training.index]).predict(asked) for model in models)
    # Ridge solves sparse problems iteratively, and a pipeline may hand it either kind.
    assert_close(theirs, ours, tolerance=1e-3, name="The prediction")


@pytest.mark.question("pipeline")
@pytest.mark.points(1)
@pytest.mark.parametrize("alpha", [0.5, 30])
def test_pipeline(student, reference, alpha):
    """Standardises, encodes the towns and fits ridge."""
    compare(student, reference, HOMES.dropna()[:60], HOMES.dropna()[60:80], alpha)


@pytest.mark.question("pipeline")
@pytest.mark.points(1)
def test_missing_values(student, reference):
    """Fills each gap with the median."""
    homes = HOMES.assign(area=HOMES["area"].mask(HOMES.index % 7 == 0) ** 2, age=HOMES["age"] ** 2)
    compare(student, reference, homes[:60], homes[60:90], 1)


@pytest.mark.question("pipeline")
@pytest.mark.points(1)
def test_new_town(student, reference):
    """Predicts for a town that it has not seen."""
    compare(student, reference, HOMES.dropna()[:60], HOMES.dropna()[60:65].assign(town="Weir"), 1)


@pytest.mark.question("predict")
@pytest.mark.points(4)
def test_held_out(student, tmp_path):
    """Predicts the prices of hidden homes."""
    HOMES.to_csv(tmp_path / "homes.csv", index=False)
    predicted = as_array(student.predict_prices(tmp_path / "homes.csv"), len(HOMES))
    error = np.mean(np.abs(predicted - PRICES) / PRICES)
    assert error < 0.2, f"The mean error is {error:.0%}, and half the points need under 20%."
    if error >= 0.07:
        partial_credit(0.5, f"The mean error is {error:.1%}, and all the points need under 7%.")
