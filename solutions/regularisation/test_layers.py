"""Augmentation, input noise, dropout and batch norm.

A right answer meets 15 statistical comparisons here, and fails each with probability at most 1e-9
(see course.chance). Its other risks, such as two equal masks (0.58^400) or a mask that drops
nothing (0.7^400), come to less than 1e-60. So it loses points with probability below 2e-8.
"""

import numpy as np
import pytest

from autograder import as_array, assert_close, observe, unpack
from course.chance import has_frequency, is_standard_normal, neighbours_agree

TOLERANCE = 1e-6
# 30,000 draws pin a frequency down to 0.019, and their 15,000 pairs to 0.027.
LARGE, SMALL = (200, 150), (20, 20)


def activations(rng, shape, kind=float):
    """Values of both signs and none near zero, so that a zero can only be a dropped entry."""
    return (rng.choice([-1, 1], shape) * rng.uniform(1, 6, shape)).astype(kind)


@pytest.fixture
def mirrors(student, reference, rng):
    def check(height, width, safe):
        labels = rng.permutation([0, 1, 1, 3, 4, 4, 7])
        problem = rng.integers(0, 256, (len(labels), height, width)), labels, safe
        actual = unpack(student.add_mirror_images(*problem), 2)
        expected = reference.add_mirror_images(*problem)
        assert_close(actual[0], expected[0], tolerance=TOLERANCE, name="`images`")
        assert_close(actual[1], expected[1], name="`labels`")

    return check


@pytest.mark.question("augment")
@pytest.mark.points(1)
def test_mirrors(mirrors):
    """Appends left-to-right mirror images, with their labels."""
    mirrors(3, 5, [0, 1, 3, 4, 7])
    mirrors(4, 4, [7, 4, 3, 1, 0])


@pytest.mark.question("augment")
@pytest.mark.points(1)
def test_only_safe(mirrors):
    """Mirrors only the images whose label is safe, if there are any."""
    for safe in ([4, 1], [0, 9], []):
        mirrors(2, 3, safe)


@pytest.fixture
def draws_well(rng, match_on):
    def check(function, *settings):
        values = activations(rng, SMALL)
        seed, other = rng.choice(2**32, 2, replace=False)
        calls = [
            observe(function, values, *settings, np.random.default_rng(each))
            for each in (seed, seed, other)
        ]
        first, again, fresh = (as_array(call.value, SMALL) for call in calls)
        repeats, varies = np.array_equal(first, again), not np.array_equal(first, fresh)
        intact = np.array_equal(calls[0].args[0], values)
        match_on([repeats, varies, intact])
        assert varies, "Two different generators gave the same result."
        assert repeats, "Two generators in the same state gave different results."
        assert intact, "The call changed the array that it was given."

    return check


@pytest.mark.question("input_noise")
@pytest.mark.points(1.5)
def test_noise(student, rng, match_on):
    """Adds independent Gaussian noise of the right size to every entry."""
    for sigma, kind in [(0.3, float), (2.5, int)]:
        X = activations(rng, LARGE, kind)
        z = (as_array(student.add_noise(X, sigma, rng), LARGE) - X) / sigma
        pairs = neighbours_agree(z > 0)
        independent = all(has_frequency(agree, 0.5) for agree in pairs)
        # Shared noise has too few draws for its size to be a steady sign of the mistake.
        match_on([z.mean(), z.std()] if independent else [agree.all() for agree in pairs])
        assert independent, "The noise is not independent from entry to entry, or not centred on 0."
        assert is_standard_normal(z), "The noise is not Gaussian with mean 0 and the stated σ."
    X = activations(rng, SMALL)
    assert_close(student.add_noise(X, 0.0, rng), X, tolerance=TOLERANCE, name="With σ = 0, X")


@pytest.mark.question("input_noise")
@pytest.mark.points(0.5)
def test_noise_generator(student, draws_well):
    """Draws from `rng`, and leaves `X` unchanged."""
    draws_well(student.add_noise, 0.5)


@pytest.mark.question("dropout")
@pytest.mark.points(1)
def test_mask(student, rng, match_on):
    """Drops each entry independently with probability p."""
    for p, kind in [(0.2, float), (0.5, int), (0.85, float)]:
        dropped = as_array(student.dropout(activations(rng, LARGE, kind), p, True, rng), LARGE) == 0
        pairs = neighbours_agree(dropped)
        shared = [agree.all() for agree in pairs]
        match_on(shared if any(shared) else dropped.mean())
        assert has_frequency(dropped, p), "The share of entries that are dropped is not p."
        assert all(has_frequency(agree, p**2 + (1 - p) ** 2) for agree in pairs), (
            "Entries are not dropped independently of one another."
        )


@pytest.fixture
def rescales(student, rng, match_on):
    def check(p, kind):
        H = activations(rng, LARGE, kind)
        factors = as_array(student.dropout(H, p, True, rng), LARGE) / H
        survivors = factors[factors != 0]
        assert survivors.size, "Every entry was dropped."  # By chance: p^30000.
        match_on([survivors.min(), survivors.max()])
        assert np.allclose(survivors * (1 - p), 1, rtol=0, atol=TOLERANCE), (
            "The surviving entries are not scaled so as to keep the expected value."
        )

    return check


@pytest.mark.question("dropout")
@pytest.mark.points(1)
def test_survivors(rescales):
    """Scales up the entries that survive."""
    rescales(0.3, float)
    rescales(0.65, int)


@pytest.mark.question("dropout")
@pytest.mark.points(0.5)
def test_switched_off(student, rng, match_on):
    """Acts only in training, and only if p is above 0."""
    H = activations(rng, SMALL)
    for p, training, should_change in [(0.3, False, False), (0.3, True, True), (0.0, True, False)]:
        factors = as_array(student.dropout(H, p, training, rng), SMALL) / H
        match_on([factors.min(), factors.max()])
        changed = not np.allclose(factors, 1, rtol=0, atol=TOLERANCE)
        assert changed == should_change, (
            f"With p = {p:g} and training={training}, the values should "
            + ("change." if should_change else "stay as they are.")
        )


@pytest.mark.question("dropout")
@pytest.mark.points(0.5)
def test_dropout_generator(student, draws_well):
    """Draws from `rng`, and leaves `H` unchanged."""
    draws_well(student.dropout, 0.3, True)


@pytest.fixture
def normalises(student, reference, rng):
    def check(H, eps):
        problem = H, rng.uniform(0.5, 3, H.shape[1]), rng.normal(size=H.shape[1]), eps
        expected = reference.batch_norm(*problem)
        assert_close(student.batch_norm(*problem), expected, tolerance=TOLERANCE)

    return check


@pytest.mark.question("batch_norm")
@pytest.mark.points(1)
def test_batches(normalises, rng):
    """Normalises each column over the batch, then scales and shifts it."""
    # With so small an ε, misplacing it costs only the next check.
    normalises(rng.normal(size=(6, 6)) * np.geomspace(0.5, 20, 6) + 3, 1e-16)
    normalises(rng.permutation(27).reshape(9, 3), 1e-16)


@pytest.mark.question("batch_norm")
@pytest.mark.points(1)
def test_epsilon(normalises, rng):
    """Uses ε as stated, so that quiet columns and a batch of one are safe."""
    normalises(rng.normal(size=(5, 4)) * [1, 0.1, 0.01, 0] + 2, 0.01)
    normalises(rng.normal(size=(8, 2)) * 0.003, 1e-5)
    normalises(rng.normal(size=(1, 3)), 1e-5)
