"""The special methods that a stand-in passes on to its object."""

_ARITHMETIC = (
    *("add", "sub", "mul", "matmul", "truediv", "floordiv", "mod", "pow"),
    *("and", "or", "xor", "lshift", "rshift"),
)
OPERATORS = (
    *("eq", "ne", "lt", "le", "gt", "ge", "neg", "pos", "abs", "invert", "index"),
    *("contains", "getitem", "setitem", "delitem"),
    *_ARITHMETIC,
    *(f"i{name}" for name in _ARITHMETIC),
)
"""Each is a function of the `operator` module."""
BUILT_INS = (
    *("bool", "int", "float", "complex", "round", "divmod", "hash", "repr", "format"),
    *("len", "iter", "reversed"),
)
REFLECTED = {f"__r{name}__": name for name in (*_ARITHMETIC, "divmod")}
SPECIAL_METHODS = frozenset(REFLECTED) | {
    f"__{name}__"
    for name in (*OPERATORS, *BUILT_INS, "array", "call", "enter", "exit", "instancecheck", "next")
}
