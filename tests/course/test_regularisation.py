"""Holds the references of `regularisation`, and its text's claims, to independent libraries."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats
from scipy.interpolate import BarycentricInterpolator
from sklearn.datasets import load_diabetes
from sklearn.linear_model import ElasticNet, Lasso, Ridge, SGDRegressor, lars_path
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from course import chance, fitting
from course import regression as families
from tests.course.masters import SOLUTIONS, solutions_of

EXACT = {"fit_intercept": False, "tol": 1e-12, "max_iter": 10**6}


@pytest.fixture(scope="module")
def master():
    return solutions_of("regularisation")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def diabetes():
    X, y = load_diabetes(return_X_y=True, scaled=False)
    return StandardScaler().fit_transform(X), y - y.mean()


def read_table(name):
    return np.loadtxt(SOLUTIONS / "regularisation" / name, delimiter=",", skiprows=1)


def test_data_is_the_published_set():
    published = np.column_stack(load_diabetes(return_X_y=True, scaled=False))
    assert_allclose(read_table("diabetes.csv"), published, rtol=1e-12)


def test_shipped_path_is_the_lasso_path(diabetes):
    table = read_table("diabetes_path.csv")
    knots, _, weights = lars_path(*diabetes, method="lasso")
    expected = [np.interp(-table[:, 0], -2 * knots, column) for column in weights]
    assert_allclose(table[:, 1:].T, expected, rtol=1e-5, atol=1e-6)


def test_polynomial_features(master):
    x = np.array([-3, 0, 2, 100])
    expected = PolynomialFeatures(11, include_bias=False).fit_transform(x[:, None])
    assert_allclose(master.polynomial_features(x, 11), expected)


def test_interpolate(master, rng):
    x, y, grid = np.linspace(-1, 1, 12), rng.normal(size=12), np.linspace(-1, 1, 50)
    w, b = master.interpolate(master.polynomial_features(x, 11), y)
    curve = master.polynomial_features(grid, 11) @ w + b
    assert_allclose(curve, BarycentricInterpolator(x, y)(grid), atol=1e-8)


def test_standardise(master, rng):
    X_train, X_new = rng.normal(3, 5, size=(30, 4)), rng.normal(size=(5, 4))
    X_train[:, :2] = 5, 0.1
    scaler = StandardScaler().fit(X_train)
    for actual, X in zip(master.standardise(X_train, X_new), (X_train, X_new), strict=True):
        assert_allclose(actual, scaler.transform(X), atol=1e-12)


@pytest.mark.parametrize("family", families.RIDGE_FAMILIES)
def test_ridge(master, rng, family):
    X, y, lam = families.ridge_problem(family, rng)
    model = Ridge(alpha=len(y) * lam, solver="svd").fit(X, y)
    for ridge in (master.ridge, fitting.ridge):
        assert_allclose(np.append(*ridge(X, y, lam)), [*model.coef_, model.intercept_], atol=1e-9)


def test_choose_lambda(master, diabetes):
    (X, y), lams = diabetes, np.geomspace(1e-3, 10, 9)
    split = [(np.arange(40), np.arange(40, len(y)))]
    search = GridSearchCV(Ridge(), {"alpha": 40 * lams}, scoring="neg_mean_squared_error", cv=split)
    search.fit(X, y)
    best, errors = master.choose_lambda(fitting.ridge, X[:40], y[:40], X[40:], y[40:], lams)
    assert best == lams[search.best_index_]
    assert_allclose(errors, -search.cv_results_["mean_test_score"])


def test_bias_and_variance_of_a_shrunken_mean(master, rng):
    truth = np.array([1.0, -3.0])
    predictions = 0.5 * (truth + rng.normal(scale=2, size=(100_000, 2)))
    assert_allclose(master.bias_variance(predictions, truth), [1.25, 1], rtol=0.02)


def test_soft_threshold(master):
    z = np.linspace(-2, 2, 9)
    expected = Lasso(alpha=0.7 / len(z), **EXACT).fit(np.eye(len(z)), z).coef_
    assert_allclose(master.soft_threshold(z, 0.7), expected, atol=1e-12)


@pytest.mark.parametrize("family", families.FAMILIES)
def test_lambda_max(master, rng, family):
    X, y = family(rng)
    alpha = master.lambda_max(X, y) / 2
    assert not Lasso(alpha=1.0001 * alpha, **EXACT).fit(X, y).coef_.any()
    assert Lasso(alpha=0.9999 * alpha, **EXACT).fit(X, y).coef_.any()


def test_entry_order(master, diabetes):
    table = read_table("diabetes_path.csv")
    _, expected, _ = lars_path(*diabetes, method="lar")
    assert_array_equal(master.entry_order(table[:, 0], table[:, 1:]), expected)


@pytest.mark.parametrize("lam2", [0, 0.3])
@pytest.mark.parametrize("family", families.LASSO_FAMILIES)
def test_elastic_net(master, rng, family, lam2):
    X, y, lam1 = families.lasso_problem(family, rng)
    alpha = lam1 / 2 + lam2
    expected = ElasticNet(alpha=alpha, l1_ratio=lam1 / 2 / alpha, **EXACT).fit(X, y).coef_
    w = master.elastic_net(fitting.lasso, X, y, lam1, lam2)
    assert_allclose(X @ w, X @ expected, atol=1e-7)
    assert_allclose(np.abs(w).sum(), np.abs(expected).sum(), atol=1e-7)


def test_decay_step_descends_the_ridge_objective(master, rng):
    problem = families.Problem(*families.uncentred(rng), master.equivalent_lambda(0.01, 0.03))
    w = rng.normal(size=problem.X.shape[1])
    expected = w - 0.01 * optimize.approx_fprime(w, problem.ridge_loss)
    assert_allclose(master.decay_step(problem.X, problem.y, w, 0.01, 0.03), expected, atol=1e-6)


def test_decay_step_matches_sgd_on_one_example(master, rng):
    X, y, w = rng.normal(size=(1, 4)), np.array([2.0]), rng.normal(size=4)
    # scikit-learn halves the squared error, so it needs twice the learning rate.
    model = SGDRegressor(alpha=master.equivalent_lambda(0.05, 0.1), eta0=0.1, fit_intercept=False)
    model.set_params(learning_rate="constant", max_iter=1, tol=None).fit(X, y, coef_init=w.copy())
    assert_allclose(master.decay_step(X, y, w, 0.05, 0.1), model.coef_)


def test_weight_decay_converges_to_ridge(master, diabetes):
    X, y = diabetes
    w = np.zeros(X.shape[1])
    for _ in range(500):
        w = master.decay_step(X, y, w, 0.1, 0.05)
    model = Ridge(alpha=len(y) * master.equivalent_lambda(0.1, 0.05), fit_intercept=False)
    assert_allclose(w, model.fit(X, y).coef_, atol=1e-8)


def test_early_stopping_is_not_ridge(master):
    X, y = np.diag([1, 0.5]), np.ones(2)
    stopped = master.decay_step(X, y, np.zeros(2), 0.5, 0)
    assert_allclose(stopped, [0.5, 0.25])
    assert_allclose(Ridge(alpha=1, fit_intercept=False).fit(X, y).coef_, [0.5, 0.4])


def test_one_ridge_weight_can_grow_with_lambda(master):
    X = np.array([[1, 1], [0, 1], [-1, -1], [0, -1]])
    weak, strong = (master.ridge(X, X[:, 1], lam)[0] for lam in (0.01, 0.5))
    assert strong[0] > weak[0] > 0
    assert np.linalg.norm(strong) < np.linalg.norm(weak)


def test_add_noise(master, rng):
    X = rng.integers(-5, 5, size=(200, 100))
    noise = master.add_noise(X, 0.3, rng) - X
    assert stats.kstest(noise.ravel(), stats.norm(scale=0.3).cdf).pvalue > 1e-3


def test_dropout(master, rng):
    dropped = master.dropout(np.full((200, 100), 3), 0.25, True, rng)
    assert set(dropped.flat) == {0, 4}
    assert stats.binomtest(np.count_nonzero(dropped), dropped.size, 0.75).pvalue > 1e-3


def test_batch_norm(master, rng):
    H, gamma, beta = rng.normal(2, 3, size=(8, 3)), rng.normal(size=3), rng.normal(size=3)
    assert_allclose(master.batch_norm(H, gamma, beta, 1e-16), gamma * stats.zscore(H) + beta)


def test_allowance_keeps_its_false_failure_rate():
    draws = 15_000
    allowed = chance.allowance(draws)
    assert stats.kstwo.sf(allowed, draws) <= chance.FALSE_FAILURE
    assert 2 * stats.binom.cdf(draws * (0.5 - allowed), draws, 0.5) <= chance.FALSE_FAILURE


def test_chance_tells_distributions_apart(rng):
    normal = rng.normal(size=30_000)
    assert chance.is_standard_normal(normal)
    for other in (1.15 * normal, normal + 0.1, rng.uniform(-1, 1, 30_000) * np.sqrt(3)):
        assert not chance.is_standard_normal(other)
    assert chance.has_frequency(normal > 0, 0.5)
    assert not chance.has_frequency(normal > 0.1, 0.5)
