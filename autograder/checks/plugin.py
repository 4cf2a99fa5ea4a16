"""The pytest plugin: markers, fixtures and options for hidden checks.

pytest loads it into every run in this environment, so it imports nothing heavy until it is used.
"""

import sys
from collections import abc
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, cast

import pytest

if TYPE_CHECKING:
    from numpy.random import Generator

    from autograder.checks.bench import Bench

BENCH = pytest.StashKey["Bench"]()
"""Set by the grader. Under a plain `pytest` command, the first check to run sets it."""


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.register(_fixtures(pluginmanager))  # Early, so that a project's own names win.
    group = parser.getgroup("autograder")
    group.addoption("--submission", type=Path, help="check this notebook, not the reference")
    group.addoption("--assignment-seed", type=int, help="draw the problems from another seed")
    group.addoption("--no-sandbox", action="store_true", help="run the submission unconfined")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "question(id): the question that a check belongs to")
    config.addinivalue_line("markers", "points(n): what a check earns when all its cases pass")


def _is_assignment(folder: Path) -> bool:
    return any(folder.glob("*.ipynb")) and (
        (folder / "assignment.toml").exists() or (folder / f"{folder.name}.ipynb").exists()
    )


def pytest_pycollect_makemodule(module_path: Path) -> None:
    """Let checks import from their own folder, and from packages beside it."""
    if _is_assignment(module_path.parent):
        sys.path += [p for p in map(str, module_path.parents[:2]) if p not in sys.path]


def question_of(item: pytest.Item) -> str | None:
    marker = item.get_closest_marker("question")
    return str(marker.args[0]) if marker and marker.args else None


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    if (question := question_of(item)) is None:
        return
    bench = item.config.stash.get(BENCH, None)
    if bench is None and not _is_assignment(item.path.parent):
        return
    if bench is None or bench.folder != item.path.parent:
        bench = item.config.stash[BENCH] = _open_bench(item.config, item.path.parent)
    bench.begin(question, f"{item.path.name}::{item.nodeid.partition('::')[2]}")


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(
    fixturedef: "pytest.FixtureDef[Any]", request: Any
) -> "abc.Generator[None, object, object]":
    """Have pytest tidy up a fixture that met a stub or a limit, as it does after an exception."""
    bench = request.config.stash.get(BENCH, None)
    try:
        return (yield)
    except BaseException as error:
        if bench and fixturedef.cached_result is None:
            failure = error, error.__traceback__
            fixturedef.cached_result = None, fixturedef.cache_key(request), failure
        raise
    finally:
        if bench and fixturedef.scope != "function":
            bench.note_shared_fixture(fixturedef.argname)


def _open_bench(config: pytest.Config, folder: Path) -> "Bench":
    from autograder.checks.standalone import standalone_bench
    from autograder.errors import AutograderError

    option = config.option
    opened = standalone_bench(folder, option.submission, option.assignment_seed, option.no_sandbox)
    try:
        bench = opened.__enter__()
        bench.folder = folder
    except AutograderError as error:
        pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)
    config.add_cleanup(lambda: opened.__exit__(None, None, None))  # type: ignore[arg-type]
    return bench


def _fixtures(plugins: pytest.PytestPluginManager) -> ModuleType:
    """Closures, because requesting `pytestconfig` slows every case."""

    def bench() -> "Bench":
        config = cast(pytest.Config, plugins.get_plugin("pytestconfig"))
        if BENCH not in config.stash:
            pytest.fail("This fixture needs a `question` marker, in an assignment's folder.", False)
        return config.stash[BENCH]

    @pytest.fixture(scope="module")
    def student() -> Any:
        """The submission. Each attribute is a name that the notebook defines."""
        return bench().student_names

    @pytest.fixture(scope="module")
    def reference() -> Any:
        """The master's solutions, reached in the same way."""
        return bench().reference_names

    @pytest.fixture(scope="module")
    def notebook() -> Any:
        """What the submission's cells printed and drew."""
        return bench().output

    @pytest.fixture(scope="module")
    def match_on() -> Callable[..., None]:
        """Name the values by which answers are told apart, where raw outputs are not unique."""
        return bench().match_on

    @pytest.fixture
    def rng() -> "Generator":
        """A generator for this case alone, drawn from the assignment's seed."""
        from numpy.random import default_rng

        return default_rng(bench().case_seed)

    holder = ModuleType(f"{__name__}.fixtures")
    vars(holder).update(
        student=student, reference=reference, notebook=notebook, match_on=match_on, rng=rng
    )
    return holder
