"""Grade Jupyter notebook assignments with hidden pytest checks.

Names load on first use, so that the command line, the pytest plugin and the students' processes
each pay only for what they need.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from autograder.answers import alternative as alternative
    from autograder.answers import mistake as mistake
    from autograder.answers import reference as reference
    from autograder.checks.assertions import as_array as as_array
    from autograder.checks.assertions import assert_choice as assert_choice
    from autograder.checks.assertions import assert_feasible as assert_feasible
    from autograder.checks.assertions import assert_maximises as assert_maximises
    from autograder.checks.assertions import assert_minimises as assert_minimises
    from autograder.checks.assertions import partial_credit as partial_credit
    from autograder.checks.assertions import unpack as unpack
    from autograder.checks.closeness import assert_close as assert_close
    from autograder.checks.converted import assert_shows as assert_shows
    from autograder.checks.converted import award as award
    from autograder.checks.converted import beside as beside
    from autograder.checks.diagnosis.calls import Call as Call
    from autograder.checks.observations import observe as observe
    from autograder.errors import AutograderError as AutograderError
    from autograder.grading import Run as Run
    from autograder.grading import grade as grade

__version__ = "0.1.0"

_EXPORTS = {
    "answers": "alternative mistake reference",
    "checks.assertions": (
        "as_array assert_choice assert_feasible assert_maximises assert_minimises partial_credit "
        "unpack"
    ),
    "checks.closeness": "assert_close",
    "checks.converted": "assert_shows award beside",
    "checks.diagnosis.calls": "Call",
    "checks.observations": "observe",
    "errors": "AutograderError",
    "grading": "Run grade",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'autograder' has no attribute {name!r}")
    return getattr(importlib.import_module(f"autograder.{_HOMES[name]}"), name)
