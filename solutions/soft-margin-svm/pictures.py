"""Draws this homework's pictures from your answers. You need not read or change it."""

import json
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np


def _with_arrays(fields):
    def is_numeric(value):
        return isinstance(value, list) and not isinstance(value[0], dict)

    return {key: np.array(value) if is_numeric(value) else value for key, value in fields.items()}


# Made-up data sets, already solved.
EXAMPLES = json.loads(
    Path(__file__).with_name("examples.json").read_text(), object_hook=_with_arrays
)


def _waiting(questions, *answers):
    """Say what is left to do, if any answer is still a stub."""
    waiting = any(answer is None or answer is ... for answer in answers)
    if waiting:
        print(f"Answer {questions} to see this picture.")
    return waiting


def _panels(count, width, height, **options):
    return plt.subplots(1, count, figsize=(width, height), layout="constrained", **options)[1]


def _draw_classes(ax, X, y):
    ax.scatter(*X[y > 0].T, s=22, color="tab:blue", label="y = +1")
    ax.scatter(*X[y < 0].T, s=22, color="tab:orange", marker="s", label="y = −1")
    ax.set(xlabel="$x_1$", ylabel="$x_2$", aspect="equal")


def _grid(low, high):
    """Return the ticks of a square grid, and its points as rows."""
    ticks = np.linspace(low, high, 80)
    return ticks, np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)


def slacks(read_slack):
    scores, xi = [1.8, 1, 0.4, 0, -0.7], np.array([0, 0, 0.6, 1, 1.7])
    names = read_slack(xi, 1e-6)
    if _waiting("question 1", names):
        return
    ax = _panels(1, 8, 3.2)
    rows = np.arange(len(xi))
    for level, style in ((-1, "--"), (0, "-"), (1, "--")):
        ax.axvline(level, color="black", linestyle=style, linewidth=1)
    ax.hlines(rows, scores, scores + xi, color="tab:red")
    ax.scatter(scores, rows, color="tab:blue", zorder=3)
    ax.set_yticks(rows, [f"ξ = {slack:g}: {name}" for slack, name in zip(xi, names, strict=True)])
    ax.set_xticks([-1, 0, 1], ["h = −1\nmargin", "h = 0\nboundary", "h = +1\nmargin"])
    ax.set(xlim=(-1.4, 2.1), ylim=(4.5, -0.5))
    plt.show()


def kernels(linear_kernel, polynomial_kernel, rbf_kernel):
    ticks, points = _grid(-2, 2)
    z = np.array([[1.0, 0.5]])
    values = {
        "linear": linear_kernel(points, z),
        "polynomial, p = 2, r = 1": polynomial_kernel(points, z, 2, 1.0),
        "RBF, γ = 1": rbf_kernel(points, z, 1.0),
    }
    if _waiting("questions 4, 5 and 6", *values.values()):
        return
    for ax, (title, k) in zip(_panels(3, 11, 3), values.items(), strict=True):
        filled = ax.contourf(ticks, ticks, np.reshape(k, (len(ticks), -1)), 10, cmap="Blues")
        plt.colorbar(filled, ax=ax, label="k(x, z)")
        ax.plot(*z.T, "o", color="tab:red", markeredgecolor="white")
        ax.set(title=title, xlabel="$x_1$", ylabel="$x_2$", aspect="equal")
    plt.show()


def duality(primal_objective, dual_objective, duality_gap):
    y, pair = np.array([-1.0, 1.0]), np.ones(2)
    shared = np.linspace(0, 1, 41)
    xi = np.outer(np.interp(shared, [0, 0.5], [1, 0]), pair)
    steps = list(zip(shared, xi, strict=True))
    P = [primal_objective(np.array([2 * a]), slack, 1.0) for a, slack in steps]
    D = [dual_objective(np.outer(y, y), y, a * pair) for a in shared]
    gaps = [duality_gap(2 * a * pair, slack, a * pair, 1.0) for a, slack in steps]
    if _waiting("questions 2, 7 and 8", P[0], D[0], gaps[0]):
        return
    left, right = _panels(2, 9, 3.2, sharey=True)
    left.plot(shared, P, label="primal P")
    left.plot(shared, D, label="dual D")
    left.fill_between(shared, D, P, color="grey", alpha=0.15)
    left.set(title="The two objectives", xlabel="$a_1 = a_2$")
    left.legend()
    right.plot(shared, gaps, color="grey")
    right.set(title="The duality gap", xlabel="$a_1 = a_2$")
    plt.show()


def multipliers(support_vectors, kkt_cases):
    example = EXAMPLES["overlapping"]
    X, fit = example["X"], next(fit for fit in example["fits"] if fit["C"] == 1)
    a, C = fit["a"], fit["C"]
    support, cases = support_vectors(a, C, 1e-6), kkt_cases(a, C, 1e-6)
    if _waiting("questions 10 and 11", support, cases):
        return
    left, right = _panels(2, 10, 4.2)
    ticks, points = _grid(X.min() - 0.3, X.max() + 0.3)
    h = (points @ fit["w"] + fit["b"]).reshape(len(ticks), -1)
    left.contour(ticks, ticks, h, [-1, 0, 1], colors="k", linestyles=["--", "-", "--"])
    _draw_classes(left, X, example["y"])
    left.scatter(*X[np.asarray(support, int)].T, s=130, fc="none", ec="tab:red")
    left.set_title(f"C = {C:g}, support vectors ringed")
    left.legend()
    right.plot([fit["yh"].min(), 1, 1, fit["yh"].max()], [C, C, 0, 0], color="lightgrey", zorder=0)
    for case, colour in ((">= 1", "tab:grey"), ("= 1", "tab:green"), ("<= 1", "tab:purple")):
        chosen = np.array(cases) == case
        right.scatter(fit["yh"][chosen], a[chosen], color=colour, label=f'"{case}"')
    right.set(title="Your KKT cases", xlabel="$y_n h(x_n)$", ylabel="$a_n$")
    right.legend()
    plt.show()


def biases(bias):
    x, y, fits = (EXAMPLES["on_a_line"][key] for key in ("x", "y", "fits"))
    answers = [bias(np.outer(x, x), y, fit["a"], fit["C"]) for fit in fits]
    if _waiting("question 12", *answers):
        return
    titles = ("two free points", "no free point")
    for ax, fit, b, title in zip(_panels(2, 9, 3.2), fits, answers, titles, strict=True):
        ax.plot(fit["corners"], fit["P"])
        ax.axvline(b, color="tab:red", linestyle=":", label="your b")
        ax.set(title=f"C = {fit['C']:g}: {title}", xlabel="b", ylabel="P")
        ax.legend(loc="upper center", framealpha=1)
    plt.show()


def boundaries(KernelSVM):
    example = EXAMPLES["noisy_disc"]
    X, y, radius = example["X"], example["y"], example["radius"]
    ticks, fresh = _grid(-2, 2)
    truth = np.where(np.linalg.norm(fresh, axis=1) < radius, 1, -1)

    def kernel(A, B):
        # Points of the plane as complex numbers, which leaves question 6 for you to answer.
        p, q = (np.asarray(points) @ [1, 1j] for points in (A, B))
        return np.exp(-example["gamma"] * np.abs(np.subtract.outer(p, q)) ** 2)

    def look_up(K, y, C):
        return next((fit["a"], fit["b"]) for fit in example["fits"] if fit["C"] == C)

    models = {fit["C"]: KernelSVM(kernel, look_up, fit["C"]) for fit in example["fits"]}
    for model in models.values():
        model.fit(X, y)
        if _waiting("question 13", model.decision_function(X), model.predict(X)):
            return
    for ax, (C, model) in zip(_panels(3, 11, 4), models.items(), strict=True):
        labels = np.asarray(model.predict(fresh))
        h = np.reshape(model.decision_function(fresh), (len(ticks), -1))
        ax.contourf(ticks, ticks, h, [-1e9, 0, 1e9], colors=["tab:orange", "tab:blue"], alpha=0.2)
        ax.add_patch(plt.Circle((0, 0), radius, fill=False, linestyle=":"))
        _draw_classes(ax, X, y)
        seen, unseen = np.mean(model.predict(X) == y), np.mean(labels == truth)
        ax.set_title(f"C = {C:g}\nright on {seen:.0%} of training, {unseen:.0%} of fresh", size=11)
    plt.show()


def trade_off(sweep):
    fits = {fit["C"]: (fit["w"], fit["xi"]) for fit in EXAMPLES["overlapping"]["fits"]}
    curves = sweep(lambda C: fits[C], np.array(list(fits)))
    if _waiting("question 14", curves):
        return
    titles = ("The margin's width", "Total slack")
    for ax, curve, title in zip(_panels(2, 9, 3.2), curves, titles, strict=True):
        ax.plot(list(fits), curve, "o-")
        ax.set(title=title, xlabel="C", xscale="log", ylim=(0, None))
    plt.show()
