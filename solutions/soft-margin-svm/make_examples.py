"""Writes examples.json, the solved problems that pictures.py draws.

The handout ships solutions and no solver, because writing one is another assignment's question.
Run this from the course folder:

    PYTHONPATH=solutions python solutions/soft-margin-svm/make_examples.py
"""

import json
from pathlib import Path

import numpy as np

from course.svm import Dual, blobs, rbf
from course.svm_optimum import solve


def overlapping():
    X, y = blobs(np.random.default_rng(53), 15, 15, distance=1.6)
    X = X.round(2)
    fits = []
    for C in (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30):
        solved = solve(Dual(X @ X.T, y, C))
        b = solved.bias()
        w, yh, xi = (solved.a * y) @ X, solved.margins(b), solved.slacks(b)
        fits.append({"C": C, "a": solved.a, "w": w, "b": b, "yh": yh, "xi": xi})
    return {"X": X, "y": y, "fits": fits}


def on_a_line():
    x, y = np.array([-2.0, -1, 1, 3]), np.array([-1.0, -1, 1, 1])
    fits = []
    for C in (1, 0.01):
        solved = solve(Dual(np.outer(x, x), y, C))
        squared_norm = (solved.a * y) @ solved.scores()
        corners = np.unique(np.append(y - solved.scores(), [-1.5, 1.5]).clip(-1.5, 1.5))
        P = [squared_norm / 2 + C * solved.slacks(b).sum() for b in corners]
        fits.append({"C": C, "a": solved.a, "corners": corners, "P": np.array(P)})
    return {"x": x, "y": y, "fits": fits}


def noisy_disc():
    rng = np.random.default_rng(1)
    X, radius, gamma = rng.uniform(-2, 2, size=(100, 2)).round(2), 1.4, 1.0
    y = np.where(np.linalg.norm(X, axis=1) < radius, 1.0, -1.0)
    y[:10] *= -1
    fits = []
    for C in (0.02, 1, 1000):
        solved = solve(Dual(rbf(X, gamma), y, C))
        fits.append({"C": C, "a": solved.a, "b": solved.bias()})
    return {"X": X, "y": y, "radius": radius, "gamma": gamma, "fits": fits}


if __name__ == "__main__":
    examples = {make.__name__: make() for make in (overlapping, on_a_line, noisy_disc)}
    text = json.dumps(examples, default=lambda array: array.round(9).tolist())
    Path(__file__).with_name("examples.json").write_text(text + "\n")
