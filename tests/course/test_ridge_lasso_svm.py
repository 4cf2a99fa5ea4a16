"""The first assignment: its reference, and its verdicts on model-labelled sample answers."""

import os
import re
import shutil

import cvxpy as cp
import numpy as np
import pytest
from sklearn.linear_model import Lasso, Ridge
from sklearn.metrics import hinge_loss
from sklearn.svm import SVC

from autograder import grade
from course import regression, svm
from tests.course.masters import SOLUTIONS, solutions_of
from tests.helpers.course import ANSWERS, notebook, write

SEEDS = range(2027, 2027 + int(os.environ.get("ASSIGNMENT_SEEDS", 1)))
POINTS = {"ridge": 5, "lasso": 6, "slack": 3, "svm_dual": 6}
reference = solutions_of("ridge-lasso-svm")


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


def by_clarabel(objective, *constraints):
    return cp.Problem(objective, constraints).solve(cp.CLARABEL)


@pytest.mark.parametrize("family", regression.RIDGE_FAMILIES)
def test_ridge_agrees_with_other_solvers(family, rng):
    X, y, lam = problem = regression.ridge_problem(family, rng)
    ours = problem.ridge_loss(reference.ridge_closed_form(*problem))
    theirs = Ridge(len(y) * lam, fit_intercept=False, solver="svd").fit(X, y).coef_
    assert ours == pytest.approx(problem.ridge_loss(theirs), rel=1e-11)
    w = cp.Variable(X.shape[1])
    loss = cp.sum_squares(X @ w - y) / len(y) + lam * cp.sum_squares(w)
    assert ours == pytest.approx(by_clarabel(cp.Minimize(loss)), rel=1e-6)


@pytest.mark.parametrize("family", regression.LASSO_FAMILIES)
def test_lasso_agrees_with_other_solvers(family, rng):
    X, y, lam = problem = regression.lasso_problem(family, rng)
    ours = problem.lasso_loss(reference.lasso(*problem))
    theirs = Lasso(lam / 2, fit_intercept=False, tol=1e-12, max_iter=10**6).fit(X, y).coef_
    assert ours == pytest.approx(problem.lasso_loss(theirs), rel=1e-9)
    w = cp.Variable(X.shape[1])
    loss = cp.sum_squares(X @ w - y) / len(y) + lam * cp.norm1(w)
    assert ours == pytest.approx(by_clarabel(cp.Minimize(loss)), rel=1e-6)


@pytest.mark.parametrize("family", svm.CLASSIFIER_FAMILIES)
def test_slack_agrees_with_other_solvers(family, rng):
    X, y, w, b = family(rng)
    ours = reference.slack(X, y, w, b)
    assert ours.mean() == pytest.approx(hinge_loss(y, X @ w + b))
    xi = cp.Variable(len(y), nonneg=True)
    by_clarabel(cp.Minimize(cp.sum(xi)), y * (X @ w + b) >= 1 - xi)
    assert ours == pytest.approx(xi.value, abs=1e-6)


@pytest.mark.parametrize("family", svm.DUAL_FAMILIES)
def test_svm_dual_agrees_with_other_solvers(family, rng):
    K, y, C = dual = family(rng)
    ours = reference.svm_dual(*dual)
    assert max(dual.box_violation(ours), dual.balance_violation(ours)) < 1e-12
    model = SVC(C=C, kernel="precomputed", tol=1e-9).fit(K, y)
    theirs = np.zeros(len(y))
    theirs[model.support_] = np.abs(model.dual_coef_[0])
    assert dual.objective(ours) == pytest.approx(dual.objective(theirs), rel=1e-7)
    a = cp.Variable(len(y), nonneg=True)
    gain = cp.sum(a) - cp.quad_form(a, cp.psd_wrap(K * np.outer(y, y))) / 2
    best = by_clarabel(cp.Maximize(gain), a <= C, a @ y == 0)
    assert dual.objective(ours) == pytest.approx(best, rel=1e-6)


def constant(value):
    return notebook(
        "import numpy as np",
        f"ridge_closed_form = lasso = lambda X, y, lam: np.full(X.shape[1], {value})",
        f"slack = svm_dual = lambda X, y, *rest: np.full(len(y), {value})",
    )


def edited(answer, old, new):
    source = (ANSWERS / f"{answer}.py").read_text()
    assert old in source
    return notebook(source.replace(old, new))


STOPS_WITH_ITS_LAST_WEIGHT = """
import numpy as np

def lasso(X, y, lam):
    w, curvature = np.zeros(X.shape[1]), 2 * (X**2).mean(axis=0)
    for _ in range(1500):
        before = w[-1]
        for j in np.flatnonzero(curvature):
            pull = 2 * X[:, j] @ (y - X @ w) / len(y) + curvature[j] * w[j]
            w[j] = np.sign(pull) * max(abs(pull) - lam, 0) / curvature[j]
        if abs(w[-1] - before) < 1e-6:
            break
    return w
"""
EXTRAS = {
    "zeros": constant(0),
    "ones": constant(1),
    "small": constant(0.02),
    "early_lasso": edited("lasso/right_ista", "n_iter=20000", "n_iter=150"),
    "early_dual": edited("svm_dual/right_accelerated_projection", "iters=3000", "iters=40"),
    "hasty_lasso": notebook(STOPS_WITH_ITS_LAST_WEIGHT),
    "library": notebook(
        "from sklearn.linear_model import Lasso\n"
        "lasso = lambda X, y, lam: Lasso(lam / 2, fit_intercept=False, tol=1e-9).fit(X, y).coef_"
    ),
}


@pytest.fixture(scope="module", params=SEEDS)
def standings(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("answers")
    assignment = shutil.copytree(SOLUTIONS, folder / "solutions") / "ridge-lasso-svm"
    settings = (assignment / "assignment.toml").read_text()
    write(assignment, {"assignment.toml": settings.replace("2027", str(request.param))})
    files = {
        f"{p.parent.name}-{p.stem}.ipynb": notebook(p.read_text()) for p in ANSWERS.glob("*/*.py")
    }
    write(folder / "class", files | {f"{name}.ipynb": data for name, data in EXTRAS.items()})
    return grade(assignment, folder / "class", out=folder / "out").snapshot.by_student


def test_right_answers_get_full_marks_and_wrong_ones_do_not(standings):
    labelled = {name: name.split("-") for name in standings if "-" in name}
    assert len(labelled) == len(list(ANSWERS.glob("*/*.py")))
    full = {name for name, (id, _) in labelled.items() if standings[name].scores[id] == POINTS[id]}
    assert full == {name for name, (_, label) in labelled.items() if label.startswith("right_")}
    assert all(standing.is_final for standing in standings.values())


def test_constant_answers_and_shortcuts_earn_nothing(standings):
    assert [standings[name].total for name in ("zeros", "ones", "small", "library")] == [0] * 4
    assert "calls sklearn" in standings["library"].result.question("lasso").advice


@pytest.mark.parametrize(("name", "id"), [("early_lasso", "lasso"), ("early_dual", "svm_dual")])
def test_a_solver_that_stops_early_keeps_most_marks_and_is_told_its_gap(standings, name, id):
    result = standings[name].result.question(id)
    assert POINTS[id] / 2 < result.score < POINTS[id]
    assert re.search(r"objective is [\d.]+% (above|below) the m", result.advice)


def test_a_pattern_that_one_problem_fits_by_chance_is_not_blamed(standings):
    assert "stops early" in standings["hasty_lasso"].result.question("lasso").hint


def test_hints_go_to_the_answers_that_make_those_mistakes(standings):
    hinted = {
        name: q.mistake for name, s in standings.items() for q in s.result.questions if q.mistake
    }
    assert hinted == {
        "lasso-wrong_adds_intercept": "lasso_centred",
        "lasso-wrong_missing_n": "lasso_without_n",
        "lasso-wrong_ridge_instead": "lasso_is_ridge",
        "lasso-wrong_sklearn_scaling": "lasso_threshold_doubled",
        "lasso-wrong_threshold_factor_two": "lasso_threshold_halved",
        "ridge-wrong_bias_column": "ridge_with_free_intercept",
        "ridge-wrong_factor_two": "ridge_doubled",
        "ridge-wrong_int_diagonal": "ridge_in_integers",
        "ridge-wrong_ols": "ridge_unpenalised",
        "ridge-wrong_standardises": "ridge_standardised",
        "slack-wrong_b_dropped": "slack_without_bias",
        "slack-wrong_geometric": "slack_as_distance",
        "slack-wrong_labels_01": "slack_with_01_labels",
        "slack-wrong_only_misclassified": "slack_only_when_wrong",
        "svm_dual-wrong_c_over_n": "dual_c_over_n",
        "svm_dual-wrong_hard_margin": "dual_hard_margin",
        "svm_dual-wrong_no_label_product": "dual_without_labels",
        "svm_dual-wrong_returns_signed": "dual_signed",
    }
