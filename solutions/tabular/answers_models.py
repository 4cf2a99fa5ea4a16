import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from autograder import alternative, mistake, reference


def ridge_after(numbers, alpha, *, unknown="ignore"):
    towns = ("towns", OneHotEncoder(handle_unknown=unknown), ["town"])
    return make_pipeline(ColumnTransformer([towns], remainder=numbers), Ridge(alpha))


def filled_and_scaled(strategy="median"):
    return make_pipeline(SimpleImputer(strategy=strategy), StandardScaler())


@alternative("make_model")
def towns_first(alpha):
    return ridge_after(filled_and_scaled(), alpha)


@alternative("make_model")
def by_type_and_sparse(alpha):
    numbers = ("numbers", filled_and_scaled(), make_column_selector(dtype_include="number"))
    towns = ("towns", OneHotEncoder(handle_unknown="ignore"), ["town"])
    columns = ColumnTransformer([numbers, towns], sparse_threshold=1)
    return Pipeline([("columns", columns), ("ridge", Ridge(alpha=alpha))])


@mistake("make_model")
def fills_with_the_mean(alpha):
    """`SimpleImputer` uses the mean, unless it is given `strategy="median"`."""
    return ridge_after(filled_and_scaled("mean"), alpha)


@mistake("make_model")
def not_standardised(alpha):
    """Standardise `area` and `age`, or the penalty will depend on their units."""
    return ridge_after(SimpleImputer(strategy="median"), alpha)


@mistake("make_model")
def refuses_new_towns(alpha):
    """`OneHotEncoder` refuses a new town, unless it is given `handle_unknown="ignore"`."""
    return ridge_after(filled_and_scaled(), alpha, unknown="error")


def encoded(homes):
    towns = pd.get_dummies(homes["town"], dtype=float)
    towns = towns.reindex(columns=sorted(set(reference.sold["town"])), fill_value=0)
    return towns.assign(age=homes["age"].fillna(45))


@alternative("predict_prices")
def boosted_price_per_square_metre(path):
    sold, homes = reference.sold, pd.read_csv(path)
    model = GradientBoostingRegressor().fit(encoded(sold), sold["price"] / sold["area"])
    return homes["area"] * model.predict(encoded(homes))


@alternative("predict_prices")
def least_squares_in_logs(path):
    sold, homes = reference.sold, pd.read_csv(path)
    weights, *_ = np.linalg.lstsq(encoded(sold), np.log(sold["price"] / sold["area"]), rcond=None)
    return list(homes["area"] * np.exp(encoded(homes) @ weights))


@mistake("predict_prices")
def ignores_age(path):
    """Town and area take you most of the way, but an older home is worth less."""
    sold, homes = reference.sold, pd.read_csv(path)
    return homes["area"] * homes["town"].map(
        (sold["price"] / sold["area"]).groupby(sold["town"]).mean()
    )


@mistake("predict_prices")
def left_in_logs(path):
    """Those look like the logarithms of prices. Turn them back with `np.exp`."""
    return np.log(reference.predict_prices(path))
