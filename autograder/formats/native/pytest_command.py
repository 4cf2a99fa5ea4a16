"""Makes a plain `pytest solutions/NAME` work.

pytest loads it into every run in this environment, so it imports nothing heavy until it is used.
"""

import argparse
import contextlib
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from autograder.checks import plugin
from autograder.errors import AutograderError

if TYPE_CHECKING:
    from autograder.checks.context import CheckContext

_OPTIONS: dict[str, dict[str, Any]] = {
    "submission": {"type": Path, "help": "check this notebook, not the reference"},
    "assignment-seed": {"type": int, "help": "draw the problems from another seed"},
    "no-sandbox": {"action": "store_true", "help": "run the submission unconfined"},
}


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.register(plugin)


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(parser: pytest.Parser) -> Generator[None]:
    """Add the options last, so that another project's own options of those names win."""
    yield
    group = parser.getgroup("autograder")
    for name, details in _OPTIONS.items():
        with contextlib.suppress(ValueError, argparse.ArgumentError):
            group.addoption(f"--{name}", dest=f"autograder-{name}", **details)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item: pytest.Item) -> Generator[None]:
    folder, context = item.path.parent, item.config.stash.get(plugin.CONTEXT, None)
    is_open = context is not None and context.folder == folder
    if not is_open and plugin.question_of(item) and plugin.is_assignment(folder):
        item.config.stash[plugin.CONTEXT] = _open_context(item.config, folder)
    return (yield)


def _open_context(config: pytest.Config, folder: Path) -> CheckContext:
    from autograder.formats.native.standalone import standalone_context

    options = [config.getoption(f"autograder-{name}", None) for name in _OPTIONS]
    stack = contextlib.ExitStack()
    config.add_cleanup(stack.close)
    try:
        context = stack.enter_context(standalone_context(folder, *options))
    except AutograderError as error:
        pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)
    context.folder = folder
    return context
