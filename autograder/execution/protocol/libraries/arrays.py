"""NumPy's values, as the plain arrays that they are made of."""

import sys
from typing import Any

import numpy as np

from autograder.execution.protocol.crossing import Crossing
from autograder.execution.protocol.frames import PLAIN_DTYPE, size_of


def take_apart(value: Any, crossing: Crossing) -> list[Any] | None:
    masked = sys.modules.get("numpy.ma")
    match value:
        case np.ndarray() | np.void() if value.dtype.names:
            return None
        case np.memmap():
            return ["loaded", np.asarray(value)]
        case np.matrix():
            return ["matrix", np.asarray(value)]
        case np.ndarray() if masked and masked.isMaskedArray(value):
            return None if masked.is_masked(value) else ["unmasked", np.asarray(value)]
        case np.ndarray() if type(value) is np.ndarray:
            return ["objects", list(value.shape), value.ravel().tolist()]
        case np.generic():
            return ["scalar", np.asarray(value)]
        case np.dtype() if value.kind == "O" or PLAIN_DTYPE.fullmatch(value.str):
            return ["dtype", value.str]
    if (random := sys.modules.get("numpy.random")) and isinstance(value, random.Generator):
        state = value.bit_generator.state
        return ["generator", state] if state["bit_generator"] == "PCG64" else None
    return None


def put_together(parts: list[Any], crossing: Crossing) -> Any:
    match parts:
        case "matrix", np.ndarray(ndim=2) as array:
            return array.view(np.matrix)
        case "loaded", np.ndarray() as array:
            return array
        case "unmasked", np.ndarray() as array:
            return array.view(np.ma.MaskedArray)
        case "objects", list(shape), list(elements):
            size_of(shape)
            return np.fromiter(elements, object).reshape(shape)
        case "scalar", np.ndarray(ndim=0) as array:
            return array[()]
        case "dtype", str(name) if name == "|O" or PLAIN_DTYPE.fullmatch(name):
            return np.dtype(name)
        case "generator", dict(state):
            # Only PCG64: others keep an array position in their state, and do not check it.
            bits = np.random.PCG64(0)
            bits.state = state  # type: ignore[assignment]
            return np.random.Generator(bits)
    raise ValueError("unknown value")
