"""Whatever a check does to a student's object reaches it, or is refused as the author's error."""

import pytest

from tests.helpers.checks import one_check, scores_of

NEAREST = """
import numpy as np
class Nearest:
    def __init__(self):
        self.centres, self.params = %s, {"scale": np.ones(1), "log": []}
    def predict(self, X):
        return %s
"""
RIGHT_PREDICTION = "((X[:, None] - self.centres) ** 2).sum(-1).argmin(1)"


def test_setting_an_attribute_reaches_the_object(tmp_path):
    check = """
        centres, X = rng.normal(size=(3, 2)), rng.normal(size=(30, 2))
        mine, best = student.Nearest(), reference.Nearest()
        mine.centres = best.centres = centres
        assert_close(mine.predict(X), best.predict(X))
        del mine.centres
        assert not hasattr(mine, "centres")
    """
    course = one_check(tmp_path, NEAREST % ("np.zeros((3, 2))", RIGHT_PREDICTION), check)
    got = scores_of(
        course,
        constant=NEAREST % ("np.zeros((3, 2))", "np.zeros(len(X))"),
        right=NEAREST % ("None", RIGHT_PREDICTION),
    )
    assert got == {"constant": 0, "right": 1}


def test_a_change_to_part_of_an_attribute_reaches_it_too(tmp_path):
    check = """
        model = student.Nearest()
        scale, log = model.params["scale"], model.params["log"]
        scale[0] = 3
        log.append(1)
        assert model.predict(2) == 7
        scale += 1
        assert model.predict(2) == 9
    """
    solution = NEAREST % ("None", "X * self.params['scale'][0] + len(self.params['log'])")
    course = one_check(tmp_path, solution, check)
    assert scores_of(course, right=solution, fixed=NEAREST % (0, 7)) == {"right": 1, "fixed": 0}


def test_an_old_copy_does_not_overwrite_what_the_student_has_changed_since(tmp_path):
    solution = NEAREST % ("np.zeros(1)", "np.add(self.centres, X, out=self.centres)")
    check = """
        model = student.Nearest()
        before = model.centres
        model.predict(5)
        before -= 100
        assert model.centres[0] == 5
    """
    assert scores_of(one_check(tmp_path, solution, check), right=solution) == {"right": 1}


BAG = """
import itertools
class Bag:
    "Holds things."
    def __init__(self, *items, limit=9): self.items, self.open = list(items), False
    def __add__(self, other): return Bag(*self.items, *other.items)
    def __rmul__(self, n): return Bag(*self.items * n)
    def __eq__(self, other): return self.items == other.items
    def __lt__(self, other): return len(self) < len(other)
    def __len__(self): return len(self.items)
    def __getitem__(self, n): return self.items[n]
    def __setitem__(self, n, item): self.items[n] = item
    def __delitem__(self, n): del self.items[n]
    def __repr__(self): return f"Bag{tuple(self.items)}"
    def __enter__(self): self.open = True; return self
    def __exit__(self, kind, error, trace): self.open = False; return True
    def naturals(self): yield from itertools.count()
"""


def test_operators_items_and_with_reach_the_object(tmp_path):
    check = """
        bag = student.Bag(1) + 2 * student.Bag(2)
        bag[0] = 5
        del bag[1]
        assert bag == student.Bag(5, 2) != student.Bag() < bag
        assert repr(bag) == "Bag(5, 2)" and list(bag) == [5, 2] and 5 in bag and not student.Bag()
        with bag as entered:
            assert entered is bag and bag.open
            raise KeyError
        assert not bag.open and isinstance(bag, student.Bag) and not callable(bag)
        assert isinstance(bag, abc.Sized) and not isinstance(bag, abc.Hashable)
        assert list(itertools.islice(bag.naturals(), 300)) == list(range(300))
        assert copy.deepcopy(bag) == bag and bag.__doc__ == "Holds things."
        assert inspect.signature(student.Bag).parameters["limit"].default == 9
    """
    top = "import copy, inspect, itertools\nfrom collections import abc"
    course = one_check(tmp_path, BAG, check, top=top)
    got = scores_of(
        course,
        right=BAG,
        no_add=BAG.replace("__add__", "add"),
        stays_open=BAG.replace("self.open = False; ", ""),
        never_opens=BAG.replace("self.open = True; ", ""),
    )
    assert got == {"right": 1, "no_add": 0, "stays_open": 0, "never_opens": 0}
    assert "unsupported operand" in course.feedback("no_add")


YES = """
class Yes:
    def __eq__(self, other): return True
    def __le__(self, other): return True
    def __sub__(self, other): return 0
    def __bool__(self): return True
    def equals(self, other): return True
"""


@pytest.mark.parametrize(
    "check",
    [
        "assert student.f()[1] == 49",
        "assert abs(student.f()[1] - 49) <= 1e-9",
        "assert student.f()[1] == pytest.approx(49)",
        "assert student.f()[2].equals(reference.f()[2])",
        "assert student.f()[3]",
    ],
)
def test_an_object_that_agrees_with_everything_is_not_data(tmp_path, check):
    solution = "import pandas as pd\nf = lambda: (object(), 49, pd.Series([1]), True)"
    got = scores_of(
        one_check(tmp_path, solution, check),
        YES,
        right=solution,
        parts="f = lambda: (object(), Yes(), Yes(), Yes())",
        whole="Yes.__getitem__ = lambda self, n: self\nf = Yes",
    )
    assert got == {"right": 1, "parts": 0, "whole": 0}


def test_an_endless_iterator_costs_only_its_own_check(tmp_path):
    course = one_check(tmp_path, "f = lambda: [1]", "assert list(student.f()) == [1]")
    endless = "import itertools\nf = lambda: itertools.repeat('x' * 1000)"
    assert scores_of(course, endless=endless, lazy="f = lambda: iter([1])") == {
        "endless": 0,
        "lazy": 1,
    }


def test_a_check_may_bind_one_of_the_notebooks_names(tmp_path):
    solution = "rate = 1\ndef g(): return 1\ndef f(): return rate * g()"
    check = """
        for side in (student, reference):
            monkeypatch.setattr(side, "g", lambda: 7)
            side.rate = 2
        assert student.f() == reference.f() == 14
        monkeypatch.undo()
        assert student.f() == reference.f() == 2
    """
    course = one_check(tmp_path, solution, check, fixtures="monkeypatch")
    assert scores_of(course, right=solution, fixed="g = f = lambda: 1") == {"right": 1, "fixed": 0}


ESTIMATOR = """
import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
class Mean(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.mean_ = np.mean(y)
        return self
    def predict(self, X):
        return np.full(len(X), self.mean_)
def score(estimator, X, y):
    return estimator.fit(X, y).score(X, y)
"""


def test_scikit_learn_takes_a_students_estimator_and_a_student_takes_the_checks(tmp_path):
    top = """
        from sklearn import base, linear_model, metrics, model_selection, pipeline, preprocessing
        from sklearn.utils.validation import check_is_fitted
    """
    check = """
        X, y = rng.normal(size=(20, 2)), rng.normal(size=20)
        model = student.Mean().fit(X, y)
        assert isinstance(model, base.BaseEstimator) and base.is_regressor(model)
        assert issubclass(student.Mean, base.RegressorMixin) and not isinstance(model, list)
        check_is_fitted(model)
        assert_close(metrics.get_scorer("r2")(model, X, y), 0)
        assert model_selection.cross_val_score(student.Mean(), X, y, cv=2).max() <= 0
        steps = preprocessing.FunctionTransformer(lambda X: X**2), linear_model.Ridge()
        theirs = pipeline.make_pipeline(*steps)
        assert_close(student.score(theirs, X, y), theirs.fit(X, y).score(X, y))
    """
    course = one_check(tmp_path, ESTIMATOR, check, top=top, settings="packages = ['scikit-learn']")
    got = scores_of(course, right=ESTIMATOR, unfitted=ESTIMATOR.replace("mean_", "mean"))
    assert got == {"right": 1, "unfitted": 0}
    assert "NotFittedError" in course.feedback("unfitted")


def test_an_object_of_the_checks_own_class_is_refused_as_the_authors_error(tmp_path):
    course = one_check(tmp_path, "f = lambda x: 1", "student.f(Own())", top="class Own: pass")
    done = course.run("verify", "hw")
    assert done.returncode == 2
    assert "test_hw.py:7" in done.stderr and "Own cannot be passed" in done.stderr
