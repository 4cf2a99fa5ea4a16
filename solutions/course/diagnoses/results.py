"""What every diagnosis asks of a question's calls."""

from collections.abc import Callable, Sequence

import numpy as np

from autograder import Call

Test = Callable[..., object]
BLOWS_UP = (
    "Your numbers grow without bound on some inputs. An update does that if it goes too far for "
    "the scale of the data, or goes the wrong way."
)
STOPS_EARLY = (
    "Your solver reaches the optimum on some problems, and misses it on others. Unless it treats "
    "those differently, it stops early there: look at its stopping rule, step and iteration limit."
)


class Results:
    """Each call's arguments, followed by its result as floats."""

    def __init__(self, calls: Sequence[Call]) -> None:
        every = [(call.passed, (*call.args, np.asarray(call.output, float))) for call in calls]
        self.failed = [own for passed, own in every if not passed]
        self.passed = [own for passed, own in every if passed]
        shapes = (np.shape(call.output) == np.shape(call.expected) for call in calls)
        self.have_their_shape = all(shapes)

    def always(self, test: Test) -> bool:
        return all(test(*own) for own in self.failed)

    def ever(self, test: Test) -> bool:
        return any(test(*own) for own in self.failed)

    def first_that_holds(self, hints: dict[str, Test]) -> str | None:
        return next((hint for hint, test in hints.items() if self.always(test)), None)


def is_small(error: np.ndarray, scale: object, tolerance: float) -> bool:
    return bool(np.abs(error).max(initial=0) <= tolerance * np.abs(scale).max(initial=0))


def is_multiple(vector: np.ndarray, of: np.ndarray, tolerance: float) -> bool:
    return bool(of.any()) and is_small(vector - (vector @ of) / (of @ of) * of, vector, tolerance)
