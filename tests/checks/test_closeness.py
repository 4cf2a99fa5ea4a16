"""`assert_close` matches by label, and says where an answer is wrong but not what is right."""

from collections import Counter
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder import assert_close

MEANS = pd.Series([8.5, 1.5, 4.5], list("abc"))
TABLE = pd.DataFrame(
    {
        "price": [1.25, np.nan, 3.75],
        "town": ["Ayr", None, "Ely"],
        "sold": pd.to_datetime(["2027-01-01", None, "2027-03-01"]),
        "rooms": pd.array([1, None, 3], "Int64"),
    },
    index=[10, 20, 30],
)


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (MEANS[::-1], MEANS),
        (MEANS.to_numpy(), MEANS),
        (MEANS.to_dict(), MEANS),
        (MEANS[::-1], MEANS.to_dict()),
        (TABLE.iloc[::-1, ::-1], TABLE),
        (TABLE.astype({"rooms": float, "town": "category", "sold": "datetime64[s]"}), TABLE),
        (TABLE.assign(sold=[date(2027, 1, 1), None, date(2027, 3, 1)]), TABLE),
        (TABLE.astype(object), TABLE),
        (pd.Series([2, 1, 3], list("aab")), pd.Series([1, 2, 3], list("aab"))),
        (pd.Series([1], [0.1 + 0.2]), pd.Series([1], [0.3])),
        ({"b": [1, "x"], "a": {"c": MEANS[::-1]}}, {"a": {"c": MEANS}, "b": (1 + 1e-12, "x")}),
        ([np.nan, np.inf, 1], np.array([np.nan, np.inf, 1])),
        ([np.ones(2), np.ones(3)], [np.ones(2), np.ones(3)]),
        (pd.Index(["a", "b"]), ["a", "b"]),
        (1.000001, np.float32(1)),
        ((np.float32([1.000001]),) * 2, (np.float32([1]),) * 2),
        (Counter("aab"), pd.Series(list("aab")).value_counts()),
        (TABLE.to_numpy().tolist(), TABLE),
        (list(TABLE.sold.diff(2)), TABLE.sold.diff(2)),
        (10**400, 10**400),
        ({1 + 1e-10, 2}, {1, 2}),
        (1j, 1j),
        ({1, 2}, {2, 1}),
        (None, None),
        ("yes", "yes"),
    ],
)
def test_the_same_answer_in_another_form_passes(actual, expected):
    assert_close(actual, expected)


@pytest.mark.parametrize(
    ("actual", "expected", "message"),
    [
        (MEANS.set_axis(list("bac")), MEANS, "2 of its 3 rows, first in row `b`"),
        (MEANS.reset_index(drop=True), MEANS, "row labelled `0` that it should not have"),
        (MEANS.set_axis(pd.period_range("2020-01", periods=3, freq="M")), MEANS, "is a period"),
        (MEANS[:2], MEANS, "lacks at least one row"),
        (TABLE.drop(columns="town"), TABLE, "no column `town`"),
        (TABLE.assign(extra=1), TABLE, "column `extra` that it should not have"),
        (TABLE.fillna({"price": 0}), TABLE, "column `price`, is wrong in 1 of its 3 rows"),
        (TABLE.assign(town=["Ayr", "", "ely"]), TABLE, "column `town`, is wrong in 2"),
        (TABLE.assign(price=["1", None, "3"]), TABLE, "should hold numbers, but it holds text"),
        (TABLE.assign(sold=TABLE.sold.astype(str)), TABLE, "should hold dates"),
        (TABLE.assign(sold=TABLE.sold + pd.Timedelta("1s")), TABLE, "column `sold`, is wrong"),
        ({"a": {"b": [1, "y"]}}, {"a": {"b": [1, "x"]}}, "key `a`, key `b`, position 1,"),
        ({}, {"Ely": 1}, "lacks at least one key"),
        ([MEANS.set_axis(list("bac"))], [MEANS], "position 0, is wrong"),
        ([np.ones(2), np.zeros(3)], [np.ones(2), np.ones(3)], "position 1, is wrong"),
        ([1, 1], [np.inf, 1], "1 of its 2 entries"),
        (1.000001, 1.0, "wrong in value"),
        (TABLE.sold.diff(2).dt.days, TABLE.sold.diff(2), "should hold durations"),
        (10**400, 1, "should be a number"),
        (0, None, "wrong in value"),
        (1, 1 + 1j, "wrong in value"),
        (None, TABLE, "`return` missing"),
    ],
)
def test_a_wrong_answer_is_placed_and_not_corrected(actual, expected, message):
    with pytest.raises(AssertionError, match=message) as caught:
        assert_close(actual, expected)
    assert not any(secret in str(caught.value) for secret in ("8.5", "3.75", "Ely", "2027"))


def test_order_counts_only_where_the_check_asks():
    with pytest.raises(AssertionError, match="not in the right order"):
        assert_close(MEANS[::-1], MEANS, ordered=True)
    with pytest.raises(AssertionError, match="not in the right order"):
        assert_close(MEANS[::-1].to_dict(), MEANS, ordered=True)
    assert_close(TABLE.reset_index(drop=True), TABLE, ordered=True, ignore_index=True)
    with pytest.raises(AssertionError, match="not in the right order"):
        assert_close(TABLE[::-1], TABLE, ordered=True, ignore_index=True)


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from("ab")), min_size=1), st.randoms())
def test_without_the_index_rows_match_by_content(rows, random):
    expected = pd.DataFrame(rows)
    random.shuffle(rows)
    assert_close(pd.DataFrame(rows), expected, ignore_index=True)
    with pytest.raises(AssertionError, match="is wrong"):
        assert_close(pd.DataFrame([*rows[1:], (9, "a")]), expected, ignore_index=True)
