"""The classifier and the sweep over C: other right answers, and usual mistakes."""

import numpy as np

from autograder import alternative, mistake, reference


@alternative("KernelSVM")
class KeepsOnlySupport:
    """Right, and the base of the mistakes below."""

    def __init__(self, kernel, solve, C):
        self.kernel, self.solve, self.C = kernel, solve, C

    def fit(self, X, y):
        a, self.b = self.solve(K=self.kernel(X, X), y=y, C=self.C)
        keep = a > 1e-8 * self.C
        self.X, self.y, self.a = X[keep], y[keep], a[keep]
        return self

    def decision_function(self, X):
        return (self.a * self.y) @ self.kernel(self.X, X) + self.b

    def predict(self, X):
        return 2 * (self.decision_function(X) >= 0) - 1


@alternative("KernelSVM")
class ScoresPointByPoint:
    def __init__(self, kernel, solve, C):
        self._kernel, self._solve, self._C = kernel, solve, C

    def fit(self, X, y):
        a, b = self._solve(self._kernel(X, X), y, self._C)
        self._score = lambda x: float(np.sum(a * y * self._kernel(x[None], X)[0]) + b)
        return self

    def decision_function(self, X):
        return [self._score(x) for x in X]

    def predict(self, X):
        return [-1.0 if h < 0 else 1.0 for h in self.decision_function(X)]


@mistake("KernelSVM")
class ScoresWithoutBias(KeepsOnlySupport):
    """Your scores leave out b. Keep it from `solve`, and add it to the sum."""

    def decision_function(self, X):
        return super().decision_function(X) - self.b


@mistake("KernelSVM")
class ScoresWithoutLabels(KeepsOnlySupport):
    """Your scores leave out the labels. Each training point enters with the weight aₙ yₙ."""

    def decision_function(self, X):
        return self.a @ self.kernel(self.X, X) + self.b


@mistake("KernelSVM")
class PredictsBySign(KeepsOnlySupport):
    """`np.sign` gives 0 on the boundary, which is not a label. Predict +1 there."""

    def predict(self, X):
        return np.sign(self.decision_function(X))


@mistake("KernelSVM")
class PredictsZeroOrOne(KeepsOnlySupport):
    """You predict 0 and 1, or False and True. The labels are −1 and +1."""

    def predict(self, X):
        return self.decision_function(X) >= 0


@mistake("KernelSVM")
class FitReturnsNothing(KeepsOnlySupport):
    """End `fit` with `return self`, so that `model.fit(X, y).predict(X)` works."""

    def fit(self, X, y):
        super().fit(X, y)


@alternative("trade_off")
def sweep_by_rows(train, Cs):
    rows = [(2 / np.sqrt(w @ w), xi.sum()) for w, xi in map(train, Cs)]
    return np.array(rows).T


@alternative("trade_off")
def sweep_by_stacking(train, Cs):
    weights, slacks = map(np.array, zip(*(train(C=C) for C in Cs), strict=True))
    return 2 / np.linalg.norm(weights, axis=1), slacks.sum(axis=1)


@mistake("trade_off")
def sweep_half_width(train, Cs):
    """1/‖w‖ reaches from the boundary to one plane. The width spans both sides."""
    widths, slacks = reference.trade_off(train, Cs)
    return np.divide(widths, 2), slacks


@mistake("trade_off")
def sweep_squared_norm(train, Cs):
    """You divide by ‖w‖². Along w, h changes by ‖w‖ for each unit of distance."""
    widths, slacks = reference.trade_off(train, Cs)
    return np.square(widths) / 2, slacks


@mistake("trade_off")
def sweep_priced_slack(train, Cs):
    """You multiply the slack by C, which gives its cost. Return the total slack itself."""
    widths, slacks = reference.trade_off(train, Cs)
    return widths, Cs * slacks
