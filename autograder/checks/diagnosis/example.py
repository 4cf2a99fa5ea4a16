"""Writes a failing call as code that a student can paste into their notebook."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from autograder.checks.diagnosis.relations import as_numbers
from autograder.checks.transcript import Called

_LONGEST = 1500
_MOST_SHOWN = 12


def as_code(call: Called, parameters: Sequence[str], message: str) -> str:
    """It is empty if the call is too large to read, or has an argument with no literal."""
    labels = [f"  # {name}" for name in parameters] + [""] * len(call.args)
    try:
        lines = [f"    {_literal(arg)},{labels[n]}" for n, arg in enumerate(call.args)]
        lines += [f"    {name}={_literal(value)}," for name, value in call.kwargs.items()]
    except TypeError:
        return ""
    code = "\n".join([f"{call.name}(", *lines, ")"])
    if len(code) > _LONGEST:
        return ""
    own = f"Yours gives {_shown(call.output)}. " if call.has_returned else ""
    remark = textwrap.indent(textwrap.fill(own + message.replace("`", ""), 76), "# ")
    return "\n".join([*(["import numpy as np"] if "np." in code else []), code, remark])


def _literal(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.dtype.name in ("float64", "int64", "bool"):
        if not 0 < value.size <= _LONGEST:
            raise TypeError
        return f"np.array({_literal(value.tolist())})".replace("], [", "],\n              [")
    if isinstance(value, np.float64 | np.int64 | np.bool):
        return _literal(value.item())
    if type(value) is float and not math.isfinite(value):
        return f'float("{value}")'
    if type(value) in (list, tuple) and len(value) <= _LONGEST:
        parts = ", ".join(map(_literal, value))
        return f"[{parts}]" if type(value) is list else f"({parts}{',' if len(value) == 1 else ''})"
    if type(value) is dict:
        return "{" + ", ".join(f"{_literal(k)}: {_literal(v)}" for k, v in value.items()) + "}"
    if value is None or type(value) in (bool, int, float, str):
        return repr(value)
    raise TypeError


def _shown(output: Any) -> str:
    """Only a few rounded numbers, so that it cannot carry out what the grade's checks passed in."""
    if (array := as_numbers(output)) is None:
        return repr(output) if output is None or type(output) is bool else "something else"
    if array.size > _MOST_SHOWN:
        return f"an array of shape {array.shape}"
    return np.array2string(array, separator=", ", formatter={"all": "{:.4g}".format})
