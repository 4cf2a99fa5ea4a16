"""Simple relations between a wrong result and the right one, which hold in every failed call."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.checks.assertions import Array, as_plain
from autograder.checks.diagnosis.calls import Call
from autograder.text import amount

_FEWEST_NUMBERS = 3
"""With fewer, a relation could hold by chance."""
_MUCH_CLOSER = 0.02


@dataclass(frozen=True)
class Pair:
    got: Array
    wanted: Array
    arguments: dict[str, Any]
    tolerance: float

    def fits(self, guess: Any, target: Array | None = None) -> bool:
        """Whether a guess is the student's result, and far nearer to it than the right one is."""
        target = self.got if target is None else target
        if np.shape(guess) != target.shape:
            return False
        scale = np.abs(target).max(initial=0) or 1
        is_alike = self.got.shape == self.wanted.shape
        apart = np.abs(self.got - self.wanted).max(initial=0) if is_alike else np.inf
        gap = np.abs(guess - target).max(initial=0)
        return bool(gap <= self.tolerance * scale and gap < _MUCH_CLOSER * apart)

    def quantities(self) -> dict[str, float]:
        """Name the numbers that a slip might bring in."""
        found = {}
        for name, value in self.arguments.items():
            if isinstance(value, int | float):
                found[f"`{name}`"] = float(value)
            elif isinstance(value, np.ndarray) and value.ndim:
                found[f"`len({name})`"] = len(value)
                found |= {f"`{name}.shape[1]`": value.shape[1]} if value.ndim > 1 else {}
        return found


Pairs = Sequence[Pair]


def as_numbers(value: Any) -> Array | None:
    try:
        array = np.asarray(as_plain(value))
    except ValueError, TypeError:
        return None
    return array.astype(float) if array.dtype.kind in "iuf" else None


def relation(failed: Sequence[Call], parameters: Sequence[str], tolerance: float) -> str:
    pairs = []
    for call in failed:
        got, wanted = as_numbers(call.output), as_numbers(call.expected)
        if got is None or wanted is None or not np.isfinite(wanted).all():
            return ""
        arguments = dict(zip(parameters, call.args, strict=False)) | call.kwargs
        pairs.append(Pair(got, wanted, arguments, tolerance))
    different = {number for pair in pairs for number in pair.wanted.flat[:100]}
    if len(different) < _FEWEST_NUMBERS or not all(np.isfinite(p.got).all() for p in pairs):
        return ""
    has_its_shape = all(pair.got.shape == pair.wanted.shape for pair in pairs)
    finders = [_layout, _by_entry, _factor, _offset, _one_entry] if has_its_shape else [_layout]
    return next((hint for find in finders for hint in find(pairs)), "")


def _always(pairs: Pairs, guess: Callable[[Array], Any]) -> bool:
    return all(pair.fits(guess(pair.wanted)) for pair in pairs)


def _layout(pairs: Pairs) -> Iterator[str]:
    if _always(pairs, np.transpose):
        yield "Your result is the transpose of the right one."
    if all(
        p.got.shape != p.wanted.shape and p.fits(p.wanted.ravel(), p.got.ravel()) for p in pairs
    ):
        yield "The numbers are right, but their shape is not. Look for an axis of length 1."
    if all(p.wanted.ndim == 1 and p.got.shape == p.wanted.shape * 2 for p in pairs):
        yield (
            "Your result is an n by n table where n numbers belong. That is what NumPy makes when "
            "it broadcasts a column, of shape (n, 1), against an array of shape (n,)."
        )
    for name, reduce in (("sum", np.sum), ("mean", np.mean), ("largest", np.max)):
        if all(pair.wanted.ndim for pair in pairs) and _always(pairs, reduce):
            yield f"Your result is the {name} of the right numbers. Return each of them."
    if any(pair.wanted.ndim != 1 for pair in pairs):
        return
    if _always(pairs, lambda wanted: wanted[wanted != 0]):
        yield "Your numbers are right, but the entries that should be 0 are left out."
    for end, rest in (("first", slice(1, None)), ("last", slice(-1))):
        if all(pair.fits(pair.wanted[rest]) for pair in pairs):
            yield f"The {end} entry is missing. Look at where your loop or slice starts and stops."
    if _always(pairs, np.flip):
        yield "Your numbers are right, but in reverse order."
    if _always(pairs, np.sort):
        yield "Your numbers are right, but they have been sorted."


def _by_entry(pairs: Pairs) -> Iterator[str]:
    if not any(pair.got.any() for pair in pairs):
        return  # Rounding and clipping would fit, by chance.
    if _always(pairs, np.negative):
        yield "Your result has the right size and the wrong sign."
    if _always(pairs, np.trunc) or _always(pairs, np.floor):
        yield (
            "Your result is the right one with its fractions cut off. Storing into an array of "
            "integers does that, and so does `//`."
        )
    for places in range(7):
        if all(np.array_equal(p.got, p.got.round(places)) and _rounds(p, places) for p in pairs):
            yield (
                f"Your result is the right one rounded to {places} decimal places. Do not round it."
            )
    if _always(pairs, np.abs):
        yield "Your result is the absolute value of the right one, so it has lost its signs."
    if _always(pairs, np.square):
        yield "Your result is the square of the right one."
    if all(pair.fits(pair.got**2, pair.wanted) for pair in pairs):
        yield "Your result is the square root of the right one."
    yield from _clipping(pairs)
    for name in pairs[0].arguments:
        others = [as_numbers(pair.arguments.get(name)) for pair in pairs]
        products = zip(pairs, others, strict=True)
        if all(
            o is not None and o.shape == p.got.shape != () and p.fits(p.wanted * o)
            for p, o in products
        ):
            yield f"Your result is the right one multiplied, entry by entry, by `{name}`."


def _rounds(pair: Pair, places: int) -> bool:
    return bool(np.abs(pair.got - pair.wanted).max(initial=0) <= 0.5001 * 10.0**-places)


def _clipping(pairs: Pairs) -> Iterator[str]:
    for side, bound, extreme in (("below", np.maximum, np.min), ("above", np.minimum, np.max)):
        own = extreme([extreme(pair.got) for pair in pairs])
        if all(pair.fits(bound(pair.wanted, own)) for pair in pairs):
            yield (
                "Your result is right, except that it is clipped so as never to "
                f"go {side} {amount(own)}."
            )
        theirs = extreme([extreme(pair.wanted) for pair in pairs])
        if theirs in (-1, 0, 1) and all(p.fits(bound(p.got, theirs), p.wanted) for p in pairs):
            yield (
                f"Your result is right, except where it goes {side} {amount(theirs)}. It needs "
                "clipping there."
            )


def _factor(pairs: Pairs) -> Iterator[str]:
    if not all(pair.wanted.any() and pair.got.any() for pair in pairs):
        return
    factors = [float(np.vdot(p.got, p.wanted) / np.vdot(p.wanted, p.wanted)) for p in pairs]
    if not all(p.fits(factor * p.wanted) for p, factor in zip(pairs, factors, strict=True)):
        return
    sized = [(name, [p.quantities().get(name, 0) for p in pairs]) for name in pairs[0].quantities()]
    for name, sizes in (own for own in sized if len(set(own[1])) > 1 and all(own[1])):
        if all(p.fits(p.wanted * size) for p, size in zip(pairs, sizes, strict=True)):
            yield f"Your result is the right one times {name}."
        if all(p.fits(p.wanted / size) for p, size in zip(pairs, sizes, strict=True)):
            yield f"Your result is the right one divided by {name}."
    if _always(pairs, lambda wanted: factors[0] * wanted):
        yield f"Your result is {factors[0]:.3g} times the right one. Look for a constant factor."
    if all(np.count_nonzero(pair.wanted) >= _FEWEST_NUMBERS for pair in pairs):
        yield "Your result is a multiple of the right one, so only its scale is wrong."


def _offset(pairs: Pairs) -> Iterator[str]:
    offsets = [float(np.mean(pair.got - pair.wanted)) for pair in pairs]
    if not all(p.fits(p.wanted + offset) for p, offset in zip(pairs, offsets, strict=True)):
        return
    if _always(pairs, lambda wanted: wanted + offsets[0]):
        way = "large" if offsets[0] > 0 else "small"
        yield (
            f"Your result is too {way} by {abs(offsets[0]):.3g} throughout. "
            "Look for a constant term."
        )
    if all(len(np.unique(pair.wanted)) >= _FEWEST_NUMBERS for pair in pairs):
        yield (
            "Every entry of your result is off by the same amount. Look for "
            "a missing or extra term."
        )


def _one_entry(pairs: Pairs) -> Iterator[str]:
    places = []
    for pair in pairs:
        worst = int(np.abs(pair.got - pair.wanted).argmax())
        mended = pair.wanted.copy()
        mended.flat[worst] = pair.got.flat[worst]
        if np.count_nonzero(pair.wanted) <= _FEWEST_NUMBERS or not pair.fits(mended):
            return
        places.append("first" if worst == 0 else "last" if worst == mended.size - 1 else "")
    if len(set(places)) == 1 and places[0]:
        yield (
            f"Only the {places[0]} entry is wrong. Look at where your loop "
            "or slice starts and stops."
        )
    yield "Only one entry of your result is wrong, so look for a special case."
