"""The cells that go before and after a case, the same on both sides, to record what it leaves."""

BEFORE = """
import os as _os, random as _random, re as _re, sys as _sys, numpy as _numpy
_folder, _errors = _os.getcwd(), []
def _record_error(result, errors=_errors):
    error = result and (result.error_before_exec or result.error_in_exec)
    if error and not isinstance(error, SyntaxError):
        errors.append(type(error).__name__)
get_ipython().events.register("post_run_cell", _record_error)
_random.seed(0)
_numpy.random.seed(0)
_default_rng = vars(_numpy.random).setdefault("_real_default_rng", _numpy.random.default_rng)
_numpy.random.default_rng = lambda seed=None, new=_default_rng: new(0 if seed is None else seed)
"""
SEED_TORCH = "import torch as _torch; _torch.manual_seed(0);"
AFTER = """
def _describe(value):
    try:
        text = f"{type(value).__name__} {value!r}"[:2000]
    except Exception as error:
        return f"{type(value).__name__} with a repr that raises {type(error).__name__}"
    text = text.replace(_folder, ".").replace(__import__("tempfile").gettempdir(), "TMP")
    text = _re.sub(r"Text\\([-\\d.e]+, [-\\d.e]+,", "Text(", text)  # Drawing moves a label.
    text = _re.sub(r"(?<=name=)\\d+(?=>)|\\w+\\.(?=LP_)", "", text)  # A descriptor; ctypes's cache.
    return _re.sub(r"0x[0-9a-fA-F]+", "0x", text)

get_ipython().events.unregister("post_run_cell", _record_error)
_left = {
    f"name {_name}": _describe(_value)
    for _name, _value in list(globals().items())
    if not _name.startswith("_") and _name not in get_ipython().user_ns_hidden
}
_left |= {f"output {_n}": _describe(_value) for _n, _value in Out.items()}
_left["errors"] = " ".join(_errors)
_left["files"] = " ".join(sorted(f for f in _os.listdir(_folder) if not f.startswith((".", "__"))))
"""
NOTEBOOK_FILE = "case.ipynb"


def recorded(cells):
    seeds = [SEED_TORCH] if any("torch" in cell for cell in cells) else []
    return [BEFORE, *seeds, *cells, AFTER]
