"""pandas's values, as the plain arrays that they are made of."""

import re
from typing import Any

import numpy as np
import pandas as pd

from autograder.execution.protocol.crossing import Crossing

_ZONE = re.compile(r"[A-Z][\w/:+-]*")  # Not pandas's dateutil/..., which names a file to read.
_NULLABLE = {"str", "string", "boolean", "Float32", "Float64"} | {
    f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)
}


def take_apart(value: Any, crossing: Crossing) -> list[Any] | None:
    if value is pd.NA or value is pd.NaT:
        return ["missing", value is pd.NaT]
    match value:
        case pd.DataFrame():
            return ["frame", value.index, value.columns, *_columns_of(value)]
        case pd.Series():
            return ["series", value.index, value.name, _column_of(value)]
        case pd.MultiIndex():
            return ["multiindex", *map(value.get_level_values, range(value.nlevels))]
        case pd.RangeIndex():
            return ["range", value.name, value.start, value.step, bytes(len(value))]
        case pd.Index():
            frequency = value.freqstr if isinstance(value, pd.DatetimeIndex) else None
            return ["index", value.name, _column_of(value), frequency]
        case pd.Timestamp() | pd.Timedelta():
            return ["moment", pd.array([value])]
        case pd.Interval():
            return ["interval", value.left, value.right, value.closed]
        case pd.Period():
            return ["period", value.ordinal, value.freqstr]
        case pd.CategoricalDtype():
            return ["categories", value.categories, bool(value.ordered)]
        case pd.api.extensions.ExtensionDtype() if str(value) in _NULLABLE:
            return ["dtype", str(value)]
        case pd.api.extensions.ExtensionArray():
            return _take_apart_column(value)
    return None


def _columns_of(table: Any) -> list[Any]:
    return [_column_of(column) for _, column in table.items()]


def _column_of(labelled: Any) -> Any:
    return labelled.to_numpy() if isinstance(labelled.dtype, np.dtype) else labelled.array


def _take_apart_column(value: Any) -> list[Any]:
    match value:
        case pd.Categorical():
            return ["categorical", value.codes, value.categories, value.ordered]
        case pd.arrays.IntervalArray():
            return ["intervals", value.left, value.right, value.closed]
        case pd.arrays.PeriodArray():
            return ["periods", value.asi8, value.freqstr]
        case pd.arrays.DatetimeArray() if value.tz:
            zone = str(value.tz) if _ZONE.fullmatch(str(value.tz)) else "UTC"
            return ["zoned", value.tz_convert(None).to_numpy(), zone]
        case _ if str(value.dtype) in _NULLABLE:
            return ["nullable", value.to_numpy(object), str(value.dtype)]
    return ["column", value.to_numpy()]


def put_together(parts: list[Any], crossing: Crossing) -> Any:
    match parts:
        case "frame", pd.Index() as index, pd.Index() as labels, *columns:
            rows = pd.RangeIndex(len(index))
            series = {i: pd.Series(c, rows, c.dtype) for i, c in enumerate(map(_column, columns))}
            return pd.DataFrame(series, rows).set_axis(index).set_axis(labels, axis=1)
        case "series", pd.Index() as index, name, values:
            return pd.Series(_column(values), index, values.dtype, name)
        case "range", name, int(start), int(step), bytes(ballast):
            return pd.RangeIndex(start, start + step * len(ballast), step, name=name)
        case "index", name, values, None:
            return pd.Index(_column(values), values.dtype, name=name, tupleize_cols=False)
        case "index", name, values, str(frequency):
            return _with_frequency(pd.DatetimeIndex(_column(values), name=name), frequency)
        case "multiindex", *levels if all(isinstance(level, pd.Index) for level in levels):
            return pd.MultiIndex.from_arrays(levels)
        case "moment", values:
            return _column(values)[0]
        case "interval", left, right, str(closed):
            return pd.Interval(left, right, closed)
        case "period", int(ordinal), str(frequency):
            return pd.Period(ordinal=ordinal, freq=frequency)
        case "categories", pd.Index() | None as categories, bool(ordered):
            return pd.CategoricalDtype(categories, ordered)
        case "dtype", str(dtype) if dtype in _NULLABLE:
            return pd.api.types.pandas_dtype(dtype)
        case "missing", bool(is_time):
            return pd.NaT if is_time else pd.NA
    return _put_together_column(parts)


def _put_together_column(parts: list[Any]) -> Any:
    match parts:
        case "categorical", codes, pd.Index() as categories, bool(ordered):
            return pd.Categorical.from_codes(_column(codes), categories, ordered)
        case "intervals", pd.Index() as left, pd.Index() as right, str(closed):
            return pd.arrays.IntervalArray.from_arrays(left, right, closed)
        case "periods", ordinals, str(frequency):
            return pd.arrays.PeriodArray(_column(ordinals), pd.PeriodDtype(frequency))
        case "zoned", values, str(zone) if _ZONE.fullmatch(zone):
            return pd.DatetimeIndex(_column(values), tz="UTC").tz_convert(zone).array
        case "nullable", values, str(dtype) if dtype in _NULLABLE:
            return pd.array(_column(values), dtype)
        case "column", np.ndarray(ndim=1) as array:
            return pd.array(array, array.dtype)
    raise ValueError("unknown value")


def _column(values: Any) -> Any:
    if not isinstance(values, np.ndarray | pd.api.extensions.ExtensionArray):
        raise ValueError("not a column")
    return values


def _with_frequency(index: Any, frequency: str) -> Any:
    try:
        return pd.DatetimeIndex(index, freq=frequency)
    except ValueError:  # Its name does not hold a custom calendar's holidays.
        return index
