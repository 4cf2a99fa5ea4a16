"""Every private name of pytest's that is relied on. They are why its minor version is pinned."""

from typing import Any

import pytest
from _pytest.tmpdir import tmppath_result_key


def reset_request(item: pytest.Function) -> None:
    """Make a case ready to run, whether or not it has run before."""
    item._initrequest()
    item.stash[tmppath_result_key] = {}  # `tmp_path` expects a report to have put this there.


def tear_everything_down(session: pytest.Session) -> None:
    session._setupstate.teardown_exact(None)


def plain_parameters(item: Any) -> dict[str, object]:
    """Return the values that `parametrize` passes straight in.

    Given them, pytest skips the fixture that it would build for each.
    """
    definitions = item._fixtureinfo.name2fixturedefs
    return {
        name: value
        for name, value in (item.callspec.params if hasattr(item, "callspec") else {}).items()
        if definitions[name][-1].func.__name__ == "get_direct_param_fixture_func"
    }


def record_failure(fixture: pytest.FixtureDef[Any], request: Any, error: BaseException) -> None:
    """Have a fixture tidied up after any BaseException, as pytest does only after an Exception."""
    if fixture.cached_result is None:
        fixture.cached_result = None, fixture.cache_key(request), (error, error.__traceback__)


def is_machinery(module: str) -> bool:
    return module.startswith(("_pytest.fixtures", "_pytest.runner", "pluggy."))


def is_probe(attribute: str) -> bool:
    """pytest looks for such attributes on any object that a fixture gives."""
    return attribute.startswith("_pytest")
