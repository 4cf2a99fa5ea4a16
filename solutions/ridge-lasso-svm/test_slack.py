import pytest

from autograder import assert_close
from course import diagnoses
from course import svm as families

pytestmark = [pytest.mark.question("slack"), pytest.mark.diagnose(using=diagnoses.slack)]


@pytest.fixture
def measures(student, reference, rng, small):
    def check(family):
        for _ in range(3):
            problem = families.tiny_classifier(family(rng)) if small else family(rng)
            assert_close(student.slack(*problem), reference.slack(*problem), name="ξ")

    return check


@pytest.mark.points(1.5)
@pytest.mark.parametrize("family", [families.overlapping, families.random_labels])
def test_ordinary(measures, family):
    """Measures slack on both sides of the boundary."""
    measures(family)


@pytest.mark.points(1)
def test_exact_margins(measures):
    """Handles points exactly on the margin and exactly on the boundary."""
    measures(families.exact_margins)


@pytest.mark.points(0.5)
@pytest.mark.parametrize(
    "family", [families.many_features, families.square, families.integer_points]
)
def test_other_inputs(measures, family):
    """Accepts any number of features, and integer arrays."""
    measures(family)
