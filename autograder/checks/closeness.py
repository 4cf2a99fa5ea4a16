"""`assert_close`, for numbers, text, dates, tables and whatever is built of them.

A message says where an answer is wrong, and never what should be there.
"""

import datetime
import numbers
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, NoReturn

import numpy as np

from autograder.checks import labels
from autograder.checks.assertions import Mismatch, as_array, as_plain, is_a, kind_of
from autograder.checks.labels import is_missing, shown
from autograder.execution.host.failures import Stage
from autograder.execution.host.remote import Remote

_TOLERANCES = {"float32": 1e-5, "complex64": 1e-5, "float16": 1e-2, "bfloat16": 1e-2}
_NUMBERS: tuple[Any, ...] = (numbers.Number, Decimal, np.bool_)
_SAMPLE = 1000
__tracebackhide__ = True


def assert_close(
    actual: Any,
    expected: Any,
    *,
    tolerance: float | None = None,
    name: str = "The result",
    ordered: bool = False,
    ignore_index: bool = False,
) -> None:
    """Each number must be within tolerance · max(1, |expected|), and all else must be equal.

    A table's rows are matched by label, or with `ignore_index` by what they hold. With `ordered`,
    they must also come in the same order.
    """
    _Comparison(name, tolerance, ordered, ignore_index).compare(actual, expected)


@dataclass(frozen=True)
class _Comparison:
    name: str
    tolerance: float | None
    ordered: bool
    ignore_index: bool
    path: tuple[str, ...] = ()

    @property
    def subject(self) -> str:
        return f"{self.name}, at {', '.join(self.path)}," if self.path else self.name

    def at(self, step: str) -> _Comparison:
        return replace(self, path=(*self.path, step))

    def fail(self, stage: Stage, predicate: str) -> NoReturn:
        raise Mismatch(stage, f"{self.subject} {predicate}.")

    def compare(self, actual: Any, expected: Any) -> None:
        if isinstance(expected, Remote) and not hasattr(type(expected), "__array__"):
            raise TypeError(f"assert_close compares data, and `expected` is {kind_of(expected)}")
        if is_a(expected, "pandas", "DataFrame") and is_a(actual, "pandas", "DataFrame"):
            self._tables(actual, expected)
        elif is_a(expected, "pandas", "Series") and is_a(actual, "pandas", "Series"):
            self._rows(actual.index, expected.index, [(self, actual, expected)])
        elif isinstance(expected, dict) or (
            labels.is_labelled(expected) and issubclass(type(actual), dict)
        ):
            self._mappings(actual, expected)
        elif isinstance(expected, set | frozenset):
            self._sets(actual, expected)
        elif isinstance(expected, list | tuple) and not _is_block(expected):
            self._sequences(actual, expected)
        else:
            self._arrays(actual, expected)

    def _mappings(self, actual: Any, expected: Any) -> None:
        if not (issubclass(type(actual), dict) or is_a(actual, "pandas", "Series")):
            self.fail(Stage.TYPE, f"should be a dict, but it is {kind_of(actual)}")
        ours, theirs = ({labels.key(k): v for k, v in x.items()} for x in (expected, actual))
        self._same_labels([key for key, _ in actual.items()], list(ours), "key")
        for key, value in ours.items():
            self.at(f"key {shown(key)}").compare(theirs[key], value)
        if (
            self.ordered
            and not is_a(expected, "pandas", "DataFrame")
            and list(theirs) != list(ours)
        ):
            self.fail(Stage.WRONG, "has the right keys, but not in the right order")

    def _sets(self, actual: Any, expected: Any) -> None:
        if not issubclass(type(actual), set | frozenset):
            self.fail(Stage.TYPE, f"should be a set, but it is {kind_of(actual)}")
        is_numeric = all(
            isinstance(member, int | float | np.floating) for member in {*actual, *expected}
        )
        if is_numeric and len(actual) == len(expected):
            self._arrays(sorted(actual), sorted(expected))
        else:
            self._same_labels(sorted(actual, key=repr), list(expected), "member")

    def _sequences(self, actual: Any, expected: Any) -> None:
        is_array = issubclass(type(actual), np.ndarray) or labels.is_column(actual)
        if not (issubclass(type(actual), list | tuple) or (is_array and actual.ndim)):
            self.fail(Stage.TYPE, f"should be a sequence, but it is {kind_of(actual)}")
        if len(actual) != len(expected):
            self.fail(Stage.SHAPE, f"has the wrong length, {len(actual)}")
        for position, pair in enumerate(zip(actual, expected, strict=True)):
            self.at(f"position {position}").compare(*pair)

    def _tables(self, actual: Any, expected: Any) -> None:
        have, wanted = labels.keys(actual.columns), labels.keys(expected.columns)
        for column in Counter(wanted) - Counter(have):
            self.fail(Stage.SHAPE, f"has no column {shown(column)}")
        self._same_labels(list(actual.columns), wanted, "column")
        columns = [
            (self.at(f"column {shown(label)}"), actual.iloc[:, theirs], expected.iloc[:, ours])
            for ours, (label, theirs) in enumerate(
                zip(wanted, labels.positions(have, wanted), strict=True)
            )
        ]
        self._rows(actual.index, expected.index, columns)

    def _same_labels(self, have: list[Any], wanted: list[Any], noun: str) -> None:
        """Only the student's own are named, since one that is missing may be the answer."""
        theirs, ours = (Counter(map(labels.key, side)) for side in (have, wanted))
        for label in theirs - ours:
            why = "too many times" if label in ours else "that it should not have"
            if labels.is_period(label) and not any(map(labels.is_period, ours)):
                why = "that is a period, which none should be"
            self.fail(Stage.SHAPE, f"has a {noun} {shown(label)} {why}")
        if ours - theirs:
            self.fail(Stage.SHAPE, f"lacks at least one {noun} that it should have")

    def _rows(self, index: Any, target: Any, columns: list[tuple[_Comparison, Any, Any]]) -> None:
        if self.ignore_index:
            if len(index) != len(target):
                self.fail(Stage.SHAPE, f"has the wrong number of rows, {len(index)}")
            have: list[Any] = [None] * len(index)
            wanted = have
        else:
            have, wanted = labels.keys(index), labels.keys(target)
            self._same_labels(have, wanted, "row labelled" if set(have) - set(wanted) else "row")
        arrays = [(at, labels.values(a), labels.values(e)) for at, a, e in columns]
        for at, actual, expected in arrays:
            at._same_sort(actual, expected)

        def first_fault(order: list[int]) -> Mismatch | None:
            for at, actual, expected in arrays:
                if (wrong := at._differences(actual[order], expected)).any():
                    first = shown(index[min(np.asarray(order)[wrong])])
                    extent = f"in {wrong.sum()} of its {wrong.size} rows, first in row {first}"
                    return Mismatch(Stage.WRONG, f"{at.subject} is wrong {extent}.")
            return None

        order = labels.positions(have, wanted)
        fault = first_fault(order)
        if fault and len(set(wanted)) < len(wanted):  # Rows with one label may come in any order.
            actual_rows = labels.row_keys(have, [actual for _, actual, _ in arrays])
            expected_rows = labels.row_keys(wanted, [expected for _, _, expected in arrays])
            order = labels.pair_off(actual_rows, expected_rows)
            fault = first_fault(order)
        if fault:
            raise fault
        if self.ordered and order != sorted(order):
            self.fail(Stage.WRONG, "has the right rows, but not in the right order")

    def _arrays(self, actual: Any, expected: Any) -> None:
        comparison = replace(self, tolerance=max(map(self._tolerance_for, _precisions(expected))))
        target = labels.values(as_plain(expected))
        if target.dtype.kind in "biuf" and np.isfinite(target).all():
            values = as_array(actual, target.shape, name=self.subject)
        else:
            values = labels.values(as_plain(actual))
            if values.shape != target.shape:
                wanted = f"have shape {target.shape}" if target.shape else "be a single value"
                self.fail(Stage.SHAPE, f"should {wanted}, but it is {kind_of(actual)}")
            self._same_sort(values, target)
        if (wrong := comparison._differences(values, target)).any():
            count = f"in {wrong.sum()} of its {wrong.size} entries"
            self.fail(Stage.WRONG, f"is wrong {count if wrong.size > 1 else 'in value'}")

    def _tolerance_for(self, precision: str) -> float:
        return _TOLERANCES.get(precision, 1e-8) if self.tolerance is None else self.tolerance

    def _same_sort(self, actual: Any, expected: Any) -> None:
        have, wanted = _sort_of(actual), _sort_of(expected)
        if have and wanted and have != wanted:
            self.fail(Stage.TYPE, f"should hold {wanted}, but it holds {have}")

    def _differences(self, actual: Any, expected: Any) -> Any:
        kinds = {actual.dtype.kind, expected.dtype.kind}
        if kinds <= set("biufc"):
            common = complex if "c" in kinds else float
            ours, theirs = expected.astype(common), actual.astype(common)
            with np.errstate(all="ignore"):
                allowed = self._tolerance_for(expected.dtype.name) * np.maximum(1, np.abs(ours))
                is_near = np.isfinite(ours) & (np.abs(theirs - ours) <= allowed)
            return ~(is_near | (theirs == ours) | (np.isnan(theirs) & np.isnan(ours)))
        if kinds in ({"M"}, {"m"}):
            return ~((actual == expected) | (np.isnat(actual) & np.isnat(expected)))
        pairs = zip(actual.flat, expected.flat, strict=True)
        return np.array([not self._agree(*pair) for pair in pairs], bool).reshape(expected.shape)

    def _agree(self, actual: Any, expected: Any) -> bool:
        if type(actual) is str and type(expected) is str:
            return actual == expected
        if isinstance(actual, Remote):
            return False
        if is_missing(actual) or is_missing(expected):
            return is_missing(actual) and is_missing(expected)
        if isinstance(expected, np.timedelta64) or isinstance(actual, np.timedelta64):
            return labels.key(actual) == labels.key(expected)
        if type(expected) is int and abs(expected) > sys.float_info.max:
            return type(actual) is int and actual == expected
        if isinstance(expected, (*_NUMBERS, list, tuple, dict, set, np.ndarray)):
            if isinstance(expected, complex) and isinstance(actual, _NUMBERS):
                return not self._differences(np.array(complex(actual)), np.array(expected))
            try:
                self.compare(
                    actual, float(expected) if isinstance(expected, _NUMBERS) else expected
                )
            except Mismatch:
                return False
            return True
        return (labels.key(actual) == labels.key(expected)) is True


def _precisions(value: Any) -> Iterator[str]:
    yield str(getattr(value, "dtype", "")).removeprefix("torch.")
    if is_a(value, "pandas", "DataFrame"):
        yield from map(str, value.dtypes)
    elif isinstance(value, list | tuple):
        yield from (name for part in value[:_SAMPLE] for name in _precisions(part))


def _is_block(value: Any) -> bool:
    """Whether a sequence is just a way of writing an array of numbers."""

    def is_numeric(part: Any) -> bool:
        if isinstance(part, list | tuple):
            return all(map(is_numeric, part))
        return isinstance(part, (*_NUMBERS, np.ndarray)) or is_a(part, "torch", "Tensor")

    return is_numeric(value) and labels.values(as_plain(value)).shape[:1] == (len(value),)


def _sort_of(array: Any) -> str:
    """Say what an array holds, where that is one sort of thing."""
    sample = array.flat[:_SAMPLE] if array.dtype.kind == "O" else array[array == array].flat[:1]
    sorts = set()
    for value in (value for value in sample if not is_missing(value)):
        if isinstance(value, str):
            sorts.add("text")
        elif isinstance(value, datetime.date | np.datetime64):
            sorts.add("dates")
        elif isinstance(value, datetime.timedelta | np.timedelta64):
            sorts.add("durations")
        else:
            sorts.add("numbers" if isinstance(value, _NUMBERS) else "")
    return sorts.pop() if len(sorts) == 1 else ""
