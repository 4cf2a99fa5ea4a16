"""Makes cases of the examples in the installed libraries' docstrings, as they are at run time."""

import contextlib
import doctest
import importlib
import inspect
import pkgutil
import warnings

NUMPY, PYPLOT = "import numpy as np", "import matplotlib.pyplot as plt"
# What each library's examples take for granted.
LIBRARIES = {
    "sklearn": NUMPY,
    "scipy": NUMPY,
    "pandas": f"{NUMPY}\nimport pandas as pd",
    "numpy": NUMPY,
    "matplotlib": f"{NUMPY}\n{PYPLOT}\nfig, ax = plt.subplots()",
    "seaborn": f"{NUMPY}\n{PYPLOT}\nimport seaborn as sns",
    "torch": "import torch\nimport torch.nn as nn\nimport torch.nn.functional as F",
}
_NOT_FOR_USERS = {"tests", "testing", "conftest", "setup", "f2py", "distutils", "backends"}


def _public_modules(name, depth=2):
    with contextlib.suppress(Exception, SystemExit):
        module = importlib.import_module(name)
        yield module
        for child in pkgutil.iter_modules(getattr(module, "__path__", ())) if depth else ():
            if not child.name.startswith("_") and child.name not in _NOT_FOR_USERS:
                yield from _public_modules(f"{name}.{child.name}", depth - 1)


def _documented(library):
    for module in _public_modules(library):
        yield module.__name__, module
        for name, value in sorted(vars(module).items()):
            home = getattr(value, "__module__", library) if callable(value) else ""
            if (
                name.startswith("_")
                or name == "test"
                or not str(home or library).startswith(library)
            ):
                continue
            yield f"{module.__name__}.{name}", value
            if inspect.isclass(value):
                for attribute in (a for a in dir(value) if not a.startswith("_")):
                    member = inspect.getattr_static(value, attribute, None)
                    yield f"{module.__name__}.{name}.{attribute}", member


def examples_of(library):
    """Return each docstring's examples as cells, by the dotted name of what it documents."""
    cases, seen = {}, set()
    with warnings.catch_warnings(action="ignore"):
        for name, value in _documented(library):
            text = getattr(value, "__doc__", None)
            if not isinstance(text, str) or ">>>" not in text:
                continue
            with contextlib.suppress(ValueError):  # Indented in a way that doctest refuses.
                cells = tuple(e.source for e in doctest.DocTestParser().get_examples(text))
                if cells and cells not in seen:
                    seen.add(cells)
                    cases[name] = [LIBRARIES[library], *cells]
    return cases
