"""Judges random answers by their statistics, with a proven bound on false failures.

For N independent draws, Hoeffding's inequality (for one frequency) and the Dvoretzky-Kiefer-
Wolfowitz inequality (for a whole distribution function) give the same bound:

    P(deviation > ε) ≤ 2 exp(−2Nε²).

Each comparison allows the ε that makes this 1e-9. By the union bound, a right answer that meets
fewer than 1,000 comparisons fails any of them with probability below 1e-6.
"""

import numpy as np
from scipy.special import ndtr

FALSE_FAILURE = 1e-9


def allowance(draws: int) -> float:
    return float(np.sqrt(np.log(2 / FALSE_FAILURE) / (2 * draws)))


def has_frequency(events: np.ndarray, probability: float) -> bool:
    return bool(abs(events.mean() - probability) <= allowance(events.size))


def is_standard_normal(draws: np.ndarray) -> bool:
    levels = ndtr(np.sort(draws, axis=None))
    steps = np.linspace(0, 1, draws.size + 1)
    return bool(
        max((steps[1:] - levels).max(), (levels - steps[:-1]).max()) <= allowance(draws.size)
    )


def neighbours_agree(events: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Compare each entry with the one below it, and with the one beside it.

    Both sides must be even. The pairs are disjoint, so independent events give independent results.
    """
    return events[::2] == events[1::2], events[:, ::2] == events[:, 1::2]
