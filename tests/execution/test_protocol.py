"""Values cross the channel unchanged, and nothing that arrives on it can hurt the reader."""

import contextlib
import json
import os
import struct
import tempfile
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from datetime import date, time
from fractions import Fraction

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import sparse

from autograder.execution.protocol.frames import ChannelError
from autograder.execution.protocol.messages import Channel, Returned
from autograder.execution.protocol.values import Handle


def _channel(file):
    export = lambda value: Handle(0, type(value).__name__)  # noqa: E731
    return Channel(file.fileno(), file.fileno(), export, lambda handle: handle, msgspec.convert)


def encoded(value):
    with tempfile.TemporaryFile(buffering=0) as file:
        _channel(file).send(Returned(value))
        file.seek(0)
        return file.read()


def receive(data):
    with tempfile.TemporaryFile(buffering=0) as file:
        file.write(data)
        os.lseek(file.fileno(), 0, os.SEEK_SET)
        return _channel(file).receive()


def crossed(value):
    return receive(encoded(value)).value


def frame(value, blob=b""):
    text = json.dumps(["Returned", {"value": value}, 0]).encode()
    return struct.pack("!4sII", b"AGv1", len(text), len(blob)) + text + blob


hashable = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.text()
    | st.binary()
    | st.dates()
    | st.timedeltas()
)
scalars = hashable | st.floats(allow_nan=False) | st.complex_numbers(allow_nan=False)
plain = st.recursive(
    scalars | st.fractions() | st.frozensets(hashable),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(hashable, inner),
)


@given(plain)
def test_plain_data_is_unchanged(value):
    assert (crossed(value), type(crossed(value))) == (value, type(value))


@given(arrays.arrays(arrays.scalar_dtypes(), arrays.array_shapes(min_dims=0, min_side=0)))
def test_arrays_are_unchanged(array):
    np.testing.assert_array_equal(crossed(array.T), array.T, strict=True)


TABLE = pd.DataFrame(
    {
        "count": [1, 2],
        "text": ["a", None],
        "kind": pd.Categorical(["x", "y"], ordered=True),
        "maybe": pd.array([1, None], "Int64"),
        "when": pd.to_datetime(["2027-01-01", None]),
        "there": pd.to_datetime(["2027-01-01", "2027-06-01"]).tz_localize("Europe/London"),
        "mixed": [1, "a"],
        "bin": pd.cut([1, 5], [0, 2, 9]),
    },
    index=pd.MultiIndex.from_tuples([("a", 1), ("a", 1)], names=["k", None]),
)


def test_pandas_values_are_unchanged():
    pd.testing.assert_frame_equal(crossed(TABLE), TABLE)
    pd.testing.assert_series_equal(crossed(TABLE["kind"]), TABLE["kind"])


@pytest.mark.parametrize(
    "kind", [sparse.csr_array, sparse.csc_matrix, sparse.coo_array, sparse.lil_array]
)
def test_sparse_values_are_unchanged(kind):
    got = crossed(kind(np.eye(3, 4)))
    assert type(got) is kind
    np.testing.assert_array_equal(got.toarray(), np.eye(3, 4))


@pytest.mark.parametrize(
    "value",
    [
        *(range(2, 20, 3), deque([1, 2], 5), Counter("aab"), OrderedDict(a=1), bytearray(b"x")),
        *(defaultdict(list, a=[1]), {1: 2}.keys(), {1: 2}.items(), time(9, 30), np.dtype("f4")),
        *(pd.Timestamp("2027-01-01 00:00:00.000000001", tz="Asia/Tokyo"), pd.Timedelta("1h")),
        *(pd.Period("2027-03"), pd.Int64Dtype(), pd.CategoricalDtype(["a"]), np.str_("a")),
    ],
    ids=lambda value: type(value).__name__,
)
def test_no_type_is_converted_on_the_way(value):
    assert (type(crossed(value)), crossed(value)) == (type(value), value)


@pytest.mark.parametrize(
    "index",
    [pd.RangeIndex(3), pd.date_range("2027", periods=3), pd.period_range("2027", periods=3)],
)
def test_an_index_keeps_its_class_and_frequency(index):
    series = pd.Series([1, 2, 3], index)
    pd.testing.assert_series_equal(crossed(series), series, check_index_type=True)


def test_a_generator_keeps_its_state_and_a_record_its_fields():
    assert crossed(np.random.default_rng(1)).random() == np.random.default_rng(1).random()
    assert crossed(namedtuple("Fit", "w b")(1, 2)).b == 2


def test_other_objects_stay_behind():
    others = [object(), np.ma.array([1], mask=True), np.random.Generator(np.random.MT19937())]
    assert [handle.kind for handle in crossed(others)] == ["object", "MaskedArray", "Generator"]


@pytest.mark.parametrize(
    "data",
    [
        frame(["array", "|O8", 1], bytes(8)),
        frame(["array", "<f8", 10**18, 0]),
        frame(["array", "<f8", -1], bytes(8)),
        frame(["list", ["bytes", 8], ["bytes", 8]], bytes(8)),
        frame(
            ["scipy.sparse", "array", "csr", ["tuple", 1, 1], *[["list", 9]] * 2, ["list", 0, 1]]
        ),
        frame(["parcel", 0]),
        frame(["collections", "range", 0, 1, 10**9]),
        frame(["os", "system"]),
        frame(["numpy", "generator", ["dict", "bit_generator", "MT19937"]]),
        frame(json.loads('["list",' * 200 + "1" + "]" * 200)),
        frame(["set", *(["int", hex(n * (2**61 - 1))] for n in range(1000))]),
        frame(["record", " ".join(f"f{n}" for n in range(257)), *range(257)]),
        frame(1).replace(b"Returned", b"Callback"),
    ],
)
def test_dangerous_messages_are_refused(data):
    with pytest.raises(ChannelError):
        receive(data)


SEEDS = [TABLE, sparse.eye_array(3), {"a": [np.arange(4), Fraction(1, 3), date.min, b"xy"]}]
TAGS = (
    "array objects scalar dict record handle bytes plain fraction slice generator int decimal "
    "list tuple set frame series index multiindex categorical nullable zoned period <f8 csr "
    "collections numpy pandas scipy.sparse range default counter moment periods dtype matrix"
)
trees = st.recursive(
    st.sampled_from(TAGS.split()) | st.integers(-2, 9) | st.integers() | st.floats() | st.none(),
    lambda inner: st.builds(lambda t, r: [t, *r], st.sampled_from(TAGS.split()), st.lists(inner)),
)


@st.composite
def damaged(draw):
    data = bytearray(encoded(draw(st.sampled_from(SEEDS))))
    for _ in range(draw(st.integers(1, 4))):
        data[draw(st.integers(0, len(data) - 1))] = draw(st.sampled_from(b'019-,[]"a\x00\xff'))
    return bytes(data)


@settings(max_examples=1500)
@given(st.binary() | st.builds(frame, trees, st.binary()) | damaged())
@pytest.mark.filterwarnings("ignore")
def test_any_bytes_give_a_message_or_a_channel_error(data):
    with contextlib.suppress(ChannelError):
        assert isinstance(receive(data), Returned)
