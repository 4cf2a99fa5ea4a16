"""b is judged by its distance from the optimal interval, so every optimal b passes."""

import pytest

from autograder import as_array
from course import svm, svm_readings
from course.svm_readings import rounded, with_free_points, without_free_points

pytestmark = pytest.mark.question("bias")
TOLERANCE = 1e-4


@pytest.fixture
def finds_bias(student, match_on):
    def check(problems):
        # All problems are tried first: one b is too little to tell two mistakes apart.
        misses = []
        for problem in problems:
            b = float(as_array(student.bias(*problem), (), name="b"))
            lowest, highest = problem.bias_interval()
            misses.append(b - min(max(b, lowest), highest))
        match_on(misses)
        wrong = sum(abs(miss) > TOLERANCE for miss in misses)
        assert not wrong, f"b is not optimal in {wrong} of {len(misses)} problems."

    return check


@pytest.mark.points(1.5)
def test_free_points(finds_bias, rng):
    """Finds b when some support vector is free."""
    families = (svm.small_rbf, svm.separable, svm.integer_kernel, svm.conflicting_duplicates)
    finds_bias(with_free_points(rng, family) for family in families)


@pytest.mark.points(0.5)
def test_rounded_multipliers(finds_bias, rng):
    """Is not misled by multipliers that are only nearly 0 or C."""
    families = (svm.unbalanced, svm.singular_linear, svm.polynomial)
    finds_bias(rounded(rng, with_free_points(rng, family)) for family in families)


@pytest.mark.points(1)
def test_all_at_c(finds_bias, rng):
    """Finds an optimal b when every multiplier is C."""
    families = (svm.all_at_bound, *[svm_readings.off_centre_at_bound] * 3)
    problems = [without_free_points(rng, family) for family in families]
    # Swapping the classes negates the interval, so no constant lies in both.
    finds_bias([*problems, *(problem._replace(y=-problem.y) for problem in problems)])


@pytest.mark.points(1)
def test_zero_or_c(finds_bias, rng):
    """Finds an optimal b when every multiplier is 0 or C, exactly or nearly."""
    families = (svm_readings.few_positives, svm_readings.few_negatives, svm_readings.on_a_line)
    problems = [without_free_points(rng, family) for family in families * 2]
    finds_bias([*problems, *(rounded(rng, problem) for problem in problems[:3])])
