"""Runs every case: python -m tests.differential [LIBRARY...]"""

import sys
from functools import partial

from tests.differential import cases, docstrings

runs = {"written": cases.compare_written, "optional": cases.compare_optional} | {
    library: partial(cases.compare_docstrings, library) for library in docstrings.LIBRARIES
}
failed = False
for title in sys.argv[1:] or runs:
    tried, comparison = runs[title]()
    unnamed = cases.unnamed(tried, comparison)
    failed |= bool(unnamed)
    print(
        f"{title}: {len(tried)} cases, {len(comparison.same)} the same, "
        f"{len(comparison.differences) - len(unnamed)} with a named difference, "
        f"{len(unnamed)} with another, {len(comparison.unfinished)} that Jupyter did not finish",
        flush=True,
    )
    for name, found in unnamed.items():
        for key, (theirs, ours) in found.items():
            print(f"  {name}, {key}\n    Jupyter: {theirs!r:.200}\n    graded:  {ours!r:.200}")
sys.exit(failed)
