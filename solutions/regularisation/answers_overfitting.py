"""Other right answers and usual mistakes: polynomial features, the perfect fit, bias, variance."""

import numpy as np

from autograder import alternative, mistake, reference


@alternative("polynomial_features")
def features_by_vander(x, degree):
    return np.vander(x * 1.0, degree + 1, increasing=True)[:, 1:]


@alternative("polynomial_features")
def features_by_lists(x, degree):
    return [[value**power for power in range(1, degree + 1)] for value in x.tolist()]


@mistake("polynomial_features")
def features_with_ones(x, degree):
    """You included a column of ones. The intercept does that job, so start from x itself."""
    return np.vander(x * 1.0, degree + 1, increasing=True)


@mistake("polynomial_features")
def features_from_zero(x, degree):
    """Your powers run from 0 to degree − 1. They should run from 1 to degree."""
    return np.vander(x * 1.0, degree, increasing=True)


@mistake("polynomial_features")
def features_descending(x, degree):
    """Your columns are in reverse. The lowest power comes first."""
    return reference.polynomial_features(x, degree)[:, ::-1]


@mistake("polynomial_features")
def features_overflowing(x, degree):
    """High powers of integers overflow. Convert x to floats before you raise it."""
    return x[:, None] ** np.arange(1, degree + 1)


@alternative("interpolate")
def interpolate_by_normal_equations(Phi, y):
    A = np.column_stack([Phi, np.ones(len(y))])
    *w, b = np.linalg.inv(A.T @ A) @ A.T @ y
    return w, b


@alternative("interpolate")
def interpolate_by_polyfit(Phi, y):
    highest_first = np.polyfit(Phi[:, 0], y, len(y) - 1)
    return highest_first[-2::-1], highest_first[-1]


@mistake("interpolate")
def interpolate_without_intercept(Phi, y):
    """With b fixed at 0, you have n − 1 unknowns for n equations. Solve for b as well."""
    return np.linalg.lstsq(Phi, y, rcond=None)[0], 0.0


@mistake("interpolate")
def interpolate_around_mean(Phi, y):
    """b is the mean of y only if the features are centred. Solve for b and w together."""
    return np.linalg.lstsq(Phi, y - y.mean(), rcond=None)[0], y.mean()


@alternative("bias_variance")
def variance_as_remainder(predictions, truth):
    squared_bias = np.mean(np.mean(predictions - truth, axis=0) ** 2)
    return [squared_bias, np.mean((predictions - truth) ** 2) - squared_bias]


@alternative("bias_variance")
def bias_variance_point_by_point(predictions, truth):
    parts = [((p.mean() - t) ** 2, p.var()) for p, t in zip(predictions.T, truth, strict=True)]
    return np.mean(parts, axis=0)


@mistake("bias_variance")
def bias_as_total_error(predictions, truth):
    """Your squared bias is the whole error. Average the fits first, and square afterwards."""
    return np.mean((predictions - truth) ** 2), predictions.var(axis=0).mean()


@mistake("bias_variance")
def bias_cancelling(predictions, truth):
    """You average over the points before squaring, so errors of opposite sign cancel."""
    return np.mean(predictions - truth) ** 2, predictions.var(axis=0).mean()


@mistake("bias_variance")
def variance_of_everything(predictions, truth):
    """Your variance includes the rise and fall of the curve. Take it across the fits, one point
    at a time."""
    return reference.bias_variance(predictions, truth)[0], predictions.var()


@mistake("bias_variance")
def variance_of_sample(predictions, truth):
    """Your variance divides by R − 1. Divide by R, so that the two parts add up to the error."""
    return reference.bias_variance(predictions, truth)[0], predictions.var(axis=0, ddof=1).mean()
