import pytest

from autograder import assert_close


def same_points(rng):
    A = rng.normal(size=(7, 3))
    return A, A


def other_points(rng):
    """The square case comes first, so that a transposed answer shows as values, not as a shape."""
    for rows, columns, d in ((5, 5, 2), (4, 9, 3), (6, 1, 1), (1, 3, 40)):
        yield (rng.normal(size=(count, d)) / d**0.5 + 0.3 for count in (rows, columns))
    yield rng.integers(-2, 3, size=(5, 3)), rng.integers(-2, 3, size=(4, 3))


@pytest.fixture
def agrees(student, reference):
    def check(name, *inputs):
        assert_close(getattr(student, name)(*inputs), getattr(reference, name)(*inputs), name="K")

    return check


@pytest.mark.question("linear_kernel")
@pytest.mark.points(1)
def test_linear(agrees, rng):
    """Gives inner products within one set of points, and between two."""
    for A, B in (same_points(rng), *other_points(rng)):
        agrees("linear_kernel", A, B)


@pytest.mark.question("polynomial_kernel")
@pytest.mark.points(1)
def test_polynomial(agrees, rng):
    """Follows the degree and the offset, within one set of points and between two."""
    settings = [(3, 0.5), (2, 2.5), (4, 0.0), (1, 1.5), (5, 1.0), (3, 0.25)]
    for (A, B), setting in zip((same_points(rng), *other_points(rng)), settings, strict=True):
        agrees("polynomial_kernel", A, B, *setting)


@pytest.mark.question("rbf_kernel")
@pytest.mark.points(1)
def test_rbf_within(agrees, rng):
    """Compares a set of points with itself."""
    for gamma in (0.3, 2.0):
        agrees("rbf_kernel", *same_points(rng), gamma)


@pytest.mark.question("rbf_kernel")
@pytest.mark.points(1)
def test_rbf_between(agrees, rng):
    """Compares two sets of points, of any sizes."""
    for A, B in other_points(rng):
        agrees("rbf_kernel", A, B, float(rng.uniform(0.1, 0.4)))
