"""SciPy's sparse arrays and matrices, as compressed rows."""

from typing import Any

from scipy import sparse

from autograder.execution.protocol.crossing import Crossing

_MAX_COLUMNS = 1 << 27
_MAX_DIAGONAL_ENTRIES = 1 << 24


def take_apart(value: Any, crossing: Crossing) -> list[Any] | None:
    if not sparse.issparse(value):
        return None
    rows = value.tocsr()
    style = "matrix" if sparse.isspmatrix(value) else "array"
    return [style, value.format, rows.shape, rows.data, rows.indices, rows.indptr]


def put_together(parts: list[Any], crossing: Crossing) -> Any:
    style, form, shape, data, indices, pointers = parts
    if style not in ("array", "matrix") or max(shape) > _MAX_COLUMNS:
        raise ValueError("not a sparse array")
    rows = getattr(sparse, f"csr_{style}")((data, indices, pointers), shape=shape)
    # SciPy's C code trusts these indices, and its own check skips a matrix that seems empty.
    if (rows.indptr[1:] < rows.indptr[:-1]).any():
        raise ValueError("row pointers out of order")
    rows.check_format(full_check=True)
    if form == "dia":  # Each diagonal is stored whole, so a few entries can fill much memory.
        entries = rows.tocoo()
        if len(set(entries.col - entries.row)) * shape[1] > _MAX_DIAGONAL_ENTRIES:
            raise ValueError("too many diagonals")
    if form not in ("bsr", "coo", "csc", "csr", "dia", "dok", "lil"):
        raise ValueError("unknown format")
    return rows.asformat(form)
