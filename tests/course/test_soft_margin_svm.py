"""Holds soft-margin-svm's references, and the solutions that it hands out, against libraries."""

import json
from functools import partial
from types import SimpleNamespace

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import pairwise
from sklearn.svm import SVC

from course import svm, svm_readings
from course.svm_optimum import solve
from tests.course.masters import SOLUTIONS, solutions_of

TIGHT = {"solver": cp.CLARABEL, "tol_gap_abs": 1e-11, "tol_gap_rel": 1e-11, "tol_feas": 1e-11}


@pytest.fixture(scope="module")
def master():
    return solutions_of("soft-margin-svm")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def solve_primal(X, y, C, fixed_b=None):
    w, b, xi = cp.Variable(X.shape[1]), cp.Variable(), cp.Variable(len(y))
    constraints = [cp.multiply(y, X @ w + b) >= 1 - xi, xi >= 0]
    pinned = [] if fixed_b is None else [b == fixed_b]
    problem = cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + C * cp.sum(xi)), constraints + pinned)
    P = problem.solve(**TIGHT)
    a, beta = (constraint.dual_value for constraint in constraints)
    yh = y * (X @ w.value + b.value)
    return SimpleNamespace(
        X=X, y=y, C=C, P=P, w=w.value, b=float(b.value), xi=xi.value, a=a, beta=beta, yh=yh
    )


def features_of(K):
    values, vectors = np.linalg.eigh(K)
    kept = values > 1e-10
    return vectors[:, kept] * np.sqrt(values[kept])


@pytest.fixture(scope="module", params=[0.05, 1.0, 10.0])
def best(request):
    X, y = svm.blobs(np.random.default_rng(1), 14, 19, distance=1.5, d=3)
    return solve_primal(X, y, request.param)


def test_kernels_match_scikit_learn(master, rng):
    A, B = rng.normal(size=(6, 4)), rng.normal(size=(9, 4))
    assert_allclose(master.linear_kernel(A, B), pairwise.linear_kernel(A, B))
    assert_allclose(
        master.polynomial_kernel(A, B, 3, 0.5),
        pairwise.polynomial_kernel(A, B, degree=3, gamma=1, coef0=0.5),
    )
    assert_allclose(master.rbf_kernel(A, B, 0.3), pairwise.rbf_kernel(A, B, gamma=0.3))


def test_objectives_meet_at_the_optimum(master, best):
    X, y, a = best.X, best.y, best.a
    P = master.primal_objective(best.w, best.xi, best.C)
    L = master.lagrangian(P, X, y, best.w, best.b, best.xi, a, best.beta)
    assert_allclose([P, L, master.dual_objective(X @ X.T, y, a)], best.P, rtol=1e-8)
    assert master.duality_gap(best.yh, best.xi, a, best.C) == pytest.approx(0, abs=1e-7)


def test_optimal_multipliers_leave_the_lagrangian_flat_in_b_and_slack(master, best, rng):
    xi = rng.normal(size=len(best.y))
    P = master.primal_objective(best.w, xi, best.C)
    L = master.lagrangian(P, best.X, best.y, best.w, 3.0, xi, best.a, best.beta)
    assert_allclose(L, best.P, rtol=1e-7)


def test_gap_is_primal_minus_dual_away_from_the_optimum(master, best, rng):
    X, y, C = best.X, best.y, best.C
    point = svm_readings.feasible(rng, svm.Dual(X @ X.T, y, C))
    w, xi = (point.a * y) @ X, point.slacks(0.4) + 0.1
    gap = master.primal_objective(w, xi, C) - master.dual_objective(point.K, y, point.a)
    assert master.duality_gap(point.margins(0.4), xi, point.a, C) == pytest.approx(gap)


def test_weights_and_beta_match_the_primal(master, best):
    w, beta = master.recover(best.X, best.y, best.a, best.C)
    assert_allclose(w, best.w, atol=1e-7)
    assert_allclose(beta, best.beta, atol=1e-7)


def test_support_vectors_match_scikit_learn(master, best):
    model = SVC(kernel="linear", C=best.C, tol=1e-9).fit(best.X, best.y)
    assert_array_equal(master.support_vectors(best.a, best.C, 1e-6), np.sort(model.support_))


def test_cases_and_positions_match_the_primal(master, best):
    yh = best.yh.round(6)
    cases = np.select([yh > 1, yh < 1], [">= 1", "<= 1"], "= 1")
    assert_array_equal(master.kkt_cases(best.a, best.C, 1e-6), cases)
    positions = np.select([yh >= 1, yh > 0], ["clear", "inside"], "misclassified")
    assert_array_equal(master.read_slack(best.xi, 1e-6), positions)


@pytest.mark.parametrize("family", svm.DUAL_FAMILIES)
def test_solver_and_bias_reach_the_primal_optimum(master, rng, family):
    dual = family(rng)
    solved = solve(dual)
    primal = partial(solve_primal, features_of(dual.K), dual.y, dual.C)
    assert_allclose(
        [dual.objective(solved.a), primal(master.bias(*solved)).P], primal().P, rtol=1e-7
    )


@pytest.mark.parametrize(
    "family",
    [
        svm.all_at_bound,
        svm_readings.off_centre_at_bound,
        svm_readings.few_positives,
        svm_readings.few_negatives,
        svm_readings.on_a_line,
    ],
)
def test_accepted_biases_are_exactly_the_optimal_ones(master, rng, family):
    solved = svm_readings.without_free_points(rng, family)
    primal = partial(solve_primal, features_of(solved.K), solved.y, solved.C)
    lowest, highest = solved.bias_interval()
    best = primal()
    assert lowest < master.bias(*solved) < highest
    assert_allclose([primal(lowest).P, primal(highest).P], best.P, rtol=1e-8)
    # The optimal w is unique, and with it any other b needs more slack.
    for b in (lowest - 1e-4, highest + 1e-4):
        slack = np.maximum(0, 1 - best.y * (best.X @ best.w + b)).sum()
        assert slack > best.xi.sum() + 5e-5


def test_classifier_matches_scikit_learn(master, rng):
    def solver(K, y, C):
        solved = solve(svm.Dual(K, y, C))
        return solved.a, solved.bias()

    X, y = svm.blobs(rng, 17, 12, distance=1.5)
    points, _ = svm.blobs(rng, 20, 20, distance=1.5)
    ours = master.KernelSVM(partial(pairwise.rbf_kernel, gamma=0.7), solver, 2.0).fit(X, y)
    theirs = SVC(C=2.0, gamma=0.7, tol=1e-9).fit(X, y)
    assert_allclose(ours.decision_function(points), theirs.decision_function(points), atol=1e-5)
    assert_array_equal(ours.predict(points), theirs.predict(points))


def test_dearer_slack_narrows_the_margin(master, rng):
    X, y = svm.blobs(rng, 12, 12, distance=1.5)
    fits = {C: solve_primal(X, y, C) for C in (0.01, 0.1, 1.0, 10.0)}
    widths, slacks = master.trade_off(lambda C: (fits[C].w, fits[C].xi), list(fits))
    assert np.all(np.diff(widths) < 0) and np.all(np.diff(slacks) < 0)
    for fit, width, slack in zip(fits.values(), widths, slacks, strict=True):
        assert_allclose(2 / width**2 + fit.C * slack, fit.P)


def test_pictured_solutions_are_optimal():
    examples = json.loads((SOLUTIONS / "soft-margin-svm" / "examples.json").read_text())
    X, y = (np.array(examples["overlapping"][key]) for key in "Xy")
    for fit in examples["overlapping"]["fits"]:
        best = solve_primal(X, y, fit["C"])
        assert_allclose(fit["w"], best.w, atol=1e-5)
        assert_allclose(sum(fit["xi"]), best.xi.sum(), atol=1e-5)
        assert max(fit["xi"]) > 1, "The handout says that these classes overlap."
    disc = examples["noisy_disc"]
    K, y = pairwise.rbf_kernel(disc["X"], gamma=disc["gamma"]), np.array(disc["y"])
    for fit in disc["fits"]:
        model = SVC(kernel="precomputed", C=fit["C"], tol=1e-7).fit(K, y)
        assert_allclose(K @ (fit["a"] * y) + fit["b"], model.decision_function(K), atol=1e-2)
