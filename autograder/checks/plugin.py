"""The pytest plugin: markers and fixtures for hidden checks.

pytest loads it into every run in this environment, so it imports nothing heavy until it is used.
"""

import sys
from collections import abc
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, cast

import pytest

from autograder.checks import pytest_internals

if TYPE_CHECKING:
    from numpy.random import Generator

    from autograder.checks.context import CheckContext

CONTEXT = pytest.StashKey["CheckContext"]()
"""Set by the grader. Under a plain `pytest` command, the first check to run sets it."""


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.register(_fixtures(pluginmanager))  # Early, so that a project's own names win.


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "question(id): the question that a check belongs to")
    config.addinivalue_line("markers", "points(n): what a check earns when all its cases pass")
    config.addinivalue_line(
        "markers", "diagnose(using=f): gives a hint from a failed check's calls"
    )


def is_assignment(folder: Path) -> bool:
    has_settings = (folder / "assignment.toml").exists()
    is_named = any((folder / f"{folder.name}{suffix}").exists() for suffix in (".ipynb", ".md"))
    return is_named or (has_settings and any([*folder.glob("*.ipynb"), *folder.glob("*.py")]))


def pytest_pycollect_makemodule(module_path: Path) -> None:
    """Let checks import from their own folder, and from packages beside it."""
    if is_assignment(module_path.parent):
        sys.path += [p for p in map(str, module_path.parents[:2]) if p not in sys.path]


def question_of(item: pytest.Item) -> str | None:
    marker = item.get_closest_marker("question")
    return str(marker.args[0]) if marker and marker.args else None


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    if (question := question_of(item)) and (context := item.config.stash.get(CONTEXT, None)):
        context.begin(question, f"{item.path.name}::{item.nodeid.partition('::')[2]}")


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(
    fixturedef: pytest.FixtureDef[Any], request: Any
) -> abc.Generator[None, object, object]:
    """Have pytest tidy up a fixture that met a stub or a limit, as it does after an exception."""
    context = request.config.stash.get(CONTEXT, None)
    try:
        value = yield
        if context:
            context.note_fixture(fixturedef.argname, value)
        return value
    except BaseException as error:
        if context:
            pytest_internals.record_failure(fixturedef, request, error)
        raise
    finally:
        if context and fixturedef.scope != "function":
            context.note_shared_fixture(fixturedef.argname)


def _fixtures(plugins: pytest.PytestPluginManager) -> ModuleType:
    """Closures, because requesting `pytestconfig` slows every case."""

    def context() -> CheckContext:
        config = cast(pytest.Config, plugins.get_plugin("pytestconfig"))
        if CONTEXT not in config.stash:
            pytest.fail("This fixture needs a `question` marker, in an assignment's folder.", False)
        return config.stash[CONTEXT]

    @pytest.fixture(scope="module")
    def student() -> Any:
        """The submission. Each attribute is a name that the notebook defines."""
        return context().student_names

    @pytest.fixture(scope="module")
    def reference() -> Any:
        """The master's solutions, reached in the same way."""
        return context().reference_names

    @pytest.fixture(scope="module")
    def notebook() -> Any:
        """What the submission's cells printed and drew."""
        return context().output

    @pytest.fixture(scope="module")
    def match_on() -> Callable[..., None]:
        """Name the values by which answers are told apart, where raw outputs are not unique."""
        return context().match_on

    @pytest.fixture
    def hand_over() -> Callable[..., str]:
        """Put one of the assignment's hidden files beside the notebook, for this case alone."""
        return context().hand_over

    @pytest.fixture
    def rng() -> Generator:
        """A generator for this case alone, drawn from the assignment's seed."""
        from numpy.random import default_rng

        return default_rng(context().case_seed)

    @pytest.fixture
    def small() -> bool:
        """Whether the case is being run for an example to show, and so should draw tiny inputs."""
        return context().is_small

    holder = ModuleType(f"{__name__}.fixtures")
    fixtures = student, reference, notebook, match_on, hand_over, rng, small
    vars(holder).update({fixture.name: fixture for fixture in fixtures})
    return holder
