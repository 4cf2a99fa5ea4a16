import pytest

from autograder import assert_minimises
from course import diagnoses
from course import regression as families
from course.regression import ridge_problem

pytestmark = [pytest.mark.question("ridge"), pytest.mark.diagnose(using=diagnoses.ridge)]
DRAWS = 3


@pytest.fixture
def solves(student, reference, rng, small):
    def check(family):
        for _ in range(DRAWS):
            problem = ridge_problem(family, rng)
            problem = families.tiny(problem) if small else problem
            w = student.ridge_closed_form(*problem)
            best = reference.ridge_closed_form(*problem)
            assert_minimises(problem.ridge_loss, w, best, rel_gap=1e-8)

    return check


@pytest.mark.points(1.5)
@pytest.mark.parametrize("family", [families.standardised, families.tall])
def test_ordinary(solves, family):
    """Finds the minimum on ordinary data."""
    solves(family)


@pytest.mark.points(1)
@pytest.mark.parametrize("family", [families.wide, families.duplicate_column])
def test_singular(solves, family):
    """Finds the minimum when XᵀX is singular."""
    solves(family)


@pytest.mark.points(1)
@pytest.mark.parametrize("family", [families.uncentred, families.correlated])
def test_raw_features(solves, family):
    """Takes uncentred, unscaled and correlated features as they are."""
    solves(family)


@pytest.mark.points(1)
def test_polynomial(solves):
    """Fits a degree-11 polynomial with a tiny λ."""
    solves(families.degree_eleven)


@pytest.mark.points(0.5)
def test_integers(solves):
    """Accepts integer arrays."""
    solves(families.integer)
