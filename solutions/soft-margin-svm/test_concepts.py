import pytest

from autograder import assert_choice

pytestmark = pytest.mark.points(1)


@pytest.mark.question("overfitting")
def test_overfitting(student, reference):
    """Knows why a classifier may accept training errors."""
    assert_choice(student.overfitting, reference.overfitting)


@pytest.mark.question("slack_value")
def test_slack_value(student, reference):
    """Works out an optimal slack."""
    assert_choice(student.slack_value, reference.slack_value)


@pytest.mark.question("soft_margin")
def test_soft_margin(student, reference):
    """Knows what the soft margin allows and requires."""
    assert_choice(student.soft_margin, reference.soft_margin)


@pytest.mark.question("smaller_c")
def test_smaller_c(student, reference):
    """Knows what a smaller C guarantees."""
    assert_choice(student.smaller_c, reference.smaller_c)


@pytest.mark.question("dual_problem")
def test_dual_problem(student, reference):
    """Recognises the dual problem."""
    assert_choice(student.dual_problem, reference.dual_problem)


@pytest.mark.question("upper_bound")
def test_upper_bound(student, reference):
    """Knows where a ≤ C comes from."""
    assert_choice(student.upper_bound, reference.upper_bound)


@pytest.mark.question("support_facts")
def test_support_facts(student, reference):
    """Relates support vectors to slack."""
    assert_choice(student.support_facts, reference.support_facts)


@pytest.mark.question("on_the_margin")
def test_on_the_margin(student, reference):
    """Knows which way the KKT cases can be read."""
    assert_choice(student.on_the_margin, reference.on_the_margin)


@pytest.mark.question("no_free_point")
def test_no_free_point(student, reference):
    """Knows what one support vector can say about b."""
    assert_choice(student.no_free_point, reference.no_free_point)
