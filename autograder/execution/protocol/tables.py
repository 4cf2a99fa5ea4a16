"""pandas and SciPy sparse values, as the plain arrays that they are made of."""

import re
import sys
from typing import Any

_ZONE = re.compile(r"[A-Z][\w/:+-]*")  # Not pandas's dateutil/..., which names a file to read.
_MAX_COLUMNS = 1 << 27


def take_apart(value: Any) -> list[Any] | None:
    if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(value):
        rows = value.tocsr()
        style = "matrix" if sparse.isspmatrix(value) else "array"
        return ["sparse", style, value.format, rows.shape, rows.data, rows.indices, rows.indptr]
    if not (pd := sys.modules.get("pandas")):
        return None
    if value is pd.NA or value is pd.NaT:
        return ["missing", value is pd.NaT]
    match value:
        case pd.DataFrame():
            return ["frame", value.index, value.columns, *(col.array for _, col in value.items())]
        case pd.Series():
            return ["series", value.index, value.name, value.array]
        case pd.MultiIndex():
            levels = map(value.get_level_values, range(value.nlevels))
            return ["multiindex", *levels]
        case pd.Index():
            return ["index", value.name, value.array]
        case pd.Categorical():
            return ["categorical", value.codes, value.categories, value.ordered]
        case pd.Interval():
            return ["interval", value.left, value.right, value.closed]
        case pd.arrays.IntervalArray():
            return ["intervals", value.left, value.right, value.closed]
        case pd.Period():
            return ["period", value.ordinal, value.freqstr]
        case pd.arrays.DatetimeArray() if value.tz:
            zone = str(value.tz)
            return [
                "zoned",
                value.tz_convert(None).to_numpy(),
                zone if _ZONE.fullmatch(zone) else "UTC",
            ]
        case pd.api.extensions.ExtensionArray():
            dtype = str(value.dtype)
            if dtype in _NULLABLE:
                return ["nullable", value.to_numpy(object), dtype]
            return ["column", value.to_numpy()]
    return None


_NULLABLE = {"str", "string", "boolean", "Float32", "Float64"} | {
    f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)
}


def put_together(tag: str, items: list[Any]) -> Any:
    import numpy as np

    match tag, *items:
        case "column", np.ndarray() as array:
            return array
        case "sparse", "array" | "matrix" as style, str(form), tuple(shape), *arrays:
            return _sparse(style, form, shape, arrays)

    import pandas as pd

    def column(values: Any) -> Any:
        if not isinstance(values, np.ndarray | pd.api.extensions.ExtensionArray):
            raise ValueError("not a column")
        return values

    match tag, *items:
        case "frame", pd.Index() as index, pd.Index() as labels, *columns:
            rows = pd.RangeIndex(len(index))
            series = {i: pd.Series(c, rows, c.dtype) for i, c in enumerate(map(column, columns))}
            return pd.DataFrame(series, rows).set_axis(index).set_axis(labels, axis=1)
        case "series", pd.Index() as index, name, values:
            return pd.Series(column(values), index, column(values).dtype, name)
        case "index", name, values:
            return pd.Index(column(values), column(values).dtype, name=name, tupleize_cols=False)
        case "multiindex", *levels if all(isinstance(level, pd.Index) for level in levels):
            return pd.MultiIndex.from_arrays(levels)
        case "categorical", codes, pd.Index() as categories, bool(ordered):
            return pd.Categorical.from_codes(column(codes), categories, ordered)
        case "interval", left, right, str(closed):
            return pd.Interval(left, right, closed)
        case "intervals", pd.Index() as left, pd.Index() as right, str(closed):
            return pd.arrays.IntervalArray.from_arrays(left, right, closed)
        case "period", int(ordinal), str(frequency):
            return pd.Period(ordinal=ordinal, freq=frequency)
        case "zoned", values, str(zone) if _ZONE.fullmatch(zone):
            return pd.DatetimeIndex(column(values), tz="UTC").tz_convert(zone).array
        case "nullable", values, str(dtype) if dtype in _NULLABLE:
            return pd.array(column(values), dtype)
        case "missing", bool(is_time):
            return pd.NaT if is_time else pd.NA
    raise ValueError("unknown tag")


def _sparse(style: str, form: str, shape: tuple[int, ...], arrays: list[Any]) -> Any:
    from scipy import sparse

    data, indices, pointers = arrays
    if max(shape) > _MAX_COLUMNS:
        raise ValueError("shape too large")
    rows = getattr(sparse, f"csr_{style}")((data, indices, pointers), shape=shape)
    # SciPy's C code trusts these indices, and its own check skips a matrix that seems empty.
    if (rows.indptr[1:] < rows.indptr[:-1]).any():
        raise ValueError("row pointers out of order")
    rows.check_format(full_check=True)
    return rows.asformat(form) if form in ("csc", "coo") else rows
