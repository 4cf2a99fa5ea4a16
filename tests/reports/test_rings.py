"""Copies are reported together, however many there are."""

import random
from array import array

from autograder.similarity import rings_of, similar_pairs


def test_many_identical_copies_are_one_ring_and_the_lectures_code_is_none():
    chance = random.Random(0)

    def code():
        return array("I", sorted(chance.sample(range(1 << 32), 120))).tobytes()

    copied, lecture = code(), code()
    kinds = [copied] * 55 + [lecture] * 400 + [code() for _ in range(1545)]
    [ring] = rings_of(similar_pairs({f"s{n:04}": own for n, own in enumerate(kinds)}))
    assert ring.students == [f"s{n:04}" for n in range(55)]
