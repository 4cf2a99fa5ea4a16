"""Collects an assignment's checks with pytest once, and runs them any number of times."""

import inspect
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest

from autograder.checks import plugin, pytest_internals
from autograder.checks.assertions import PartialCredit
from autograder.checks.context import CheckContext
from autograder.checks.tracebacks import last_line_in
from autograder.errors import AuthorError
from autograder.execution.child.statements import names_in
from autograder.model.assignment import Assignment
from autograder.text import points, suggest

_UNUSED_PLUGINS = (
    "cacheprovider faulthandler junitxml logging pastebin stepwise subtests terminalprogress "
    "threadexception unittest unraisableexception warnings setuponly setupplan doctest"
)


@dataclass
class Check:
    """One test function. It earns its points when all of its cases pass."""

    id: str
    """The function's name."""
    question: str
    title: str
    points: float
    where: str
    is_choice: bool
    diagnoses: list[Callable[..., str | None]]
    cases: list[pytest.Function] = field(default_factory=list)


class Suite:
    def __init__(self, session: pytest.Session, assignment: Assignment) -> None:
        self._config = session.config
        self.checks = _group(session.items)
        _validate(self.checks, assignment)
        self._parameters = {item: pytest_internals.plain_parameters(item) for item in session.items}
        # No check can be skipped, so no case need be searched for those markers again.
        self._config.pluginmanager.unregister(name="skipping")

    def run(
        self, context: CheckContext, checks: Sequence[Check]
    ) -> Iterator[tuple[Check, int, Any]]:
        """Yield each case's position and its exception or None. A failure ends its check."""
        self._config.stash[plugin.CONTEXT] = context
        item = None
        try:
            for check, following in zip(checks, [*checks[1:], None], strict=False):
                # What a fixture got from the student holds only under the rules that it ran under.
                shares = following and context.same_rules(check.question, following.question)
                sharing_fixtures = following.cases if following and shares else []
                for position, item in enumerate(check.cases):
                    pytest_internals.reset_request(item)
                    item.funcargs.update(self._parameters[item])
                    error = _attempt(_set_up_and_call, item)
                    is_over = error is not None and not isinstance(error, PartialCredit)
                    remaining = [] if is_over else check.cases[position + 1 :]
                    next_item = next(iter(remaining or sharing_fixtures), None)
                    problem = _attempt(_tear_down, item, next_item)
                    yield check, position, problem or error
                    if problem or is_over:
                        break
        finally:
            if item:  # No fixture may outlive a submission, even if the caller stops early.
                pytest_internals.tear_everything_down(item.session)


def _attempt(step: Callable[..., None], *arguments: Any) -> BaseException | None:
    try:
        step(*arguments)
    except BaseException as error:
        return error
    return None


def _set_up_and_call(item: pytest.Function) -> None:
    item.config.hook.pytest_runtest_setup(item=item)
    item.config.hook.pytest_runtest_call(item=item)


def _tear_down(item: pytest.Function, next_item: pytest.Function | None) -> None:
    item.config.hook.pytest_runtest_teardown(item=item, nextitem=next_item)


class _Driver:
    """Takes the place of pytest's own loop over the collected tests."""

    def __init__(self, assignment: Assignment, use: Callable[[Suite], None]) -> None:
        self._assignment, self._use = assignment, use
        self.error: BaseException | None = None
        self.finished = False

    def pytest_exception_interact(self, node: pytest.Collector, call: Any) -> None:
        error = call.excinfo.value.__cause__ or call.excinfo.value
        self.error = self.error or _import_error(error, node.path)

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        try:
            if self.error is None:
                self._use(Suite(session, self._assignment))
                self.finished = True
        except BaseException as error:
            self.error = error
        return True


def with_suite(assignment: Assignment, use: Callable[[Suite], None]) -> None:
    folder = str(assignment.path)
    driver = _Driver(assignment, use)
    scratch = Path(tempfile.gettempdir(), f"autograder-{uuid.uuid4().hex}")  # Made on first use.
    arguments = [
        *map(str, sorted(assignment.path.glob("test_*.py"))),
        # The course's own pytest settings and plugins must not change a grade.
        *("-c", str(Path(__file__).with_name("pytest.ini")), "--disable-plugin-autoload"),
        *("--rootdir", folder, "--confcutdir", folder, "--import-mode=importlib"),
        *("--assert=plain", "--capture=no", "--strict-markers", "-p", "no:terminal"),
        *("--basetemp", str(scratch), "-o", "tmp_path_retention_policy=failed"),
        *(f"-pno:{name}" for name in _UNUSED_PLUGINS.split()),
    ]
    status = pytest.main(arguments, plugins=[plugin, driver])
    shutil.rmtree(scratch, ignore_errors=True)
    if driver.error:
        raise driver.error
    if not driver.finished:
        raise AuthorError(folder, f"pytest could not collect the checks (exit status {status}).")


def _import_error(error: BaseException, path: Path) -> AuthorError:
    frame = last_line_in(path.parents[1], error)
    where = f"{frame.filename}:{frame.lineno}" if frame else path
    return AuthorError(where, f"The checks do not load. {type(error).__name__}: {error}")


def _group(items: Sequence[pytest.Item]) -> list[Check]:
    checks: dict[str, Check] = {}
    for item in items:
        assert isinstance(item, pytest.Function)
        name = item.nodeid.partition("[")[0]
        if name not in checks:
            checks[name] = _describe(item)
        check = checks[name]
        if (plugin.question_of(item), _points(item)) != (check.question, check.points):
            raise AuthorError(check.where, "All cases of a check share its question and points.")
        if any(map(item.get_closest_marker, ("skip", "skipif", "xfail"))):
            raise AuthorError(check.where, "A check cannot be skipped: points need a pass.")
        check.cases.append(item)
    return list(checks.values())


def _points(item: pytest.Item) -> Any:
    marker = item.get_closest_marker("points")
    return marker.args[0] if marker and marker.args else None


def _describe(item: pytest.Function) -> Check:
    where = f"{item.path}:{inspect.unwrap(item.function).__code__.co_firstlineno}"
    question, worth = plugin.question_of(item), _points(item)
    if question is None:
        raise AuthorError(where, 'This check needs `pytest.mark.question("id")`.')
    if not isinstance(worth, int | float) or not worth >= 0:
        raise AuthorError(where, "This check needs `pytest.mark.points(n)`, with n at least 0.")
    title = (inspect.getdoc(item.function) or "").partition("\n\n")[0]
    fallback = item.originalname.removeprefix("test_").replace("_", " ").capitalize()
    title = " ".join(title.split()) or fallback
    is_choice = "assert_choice" in names_in(inspect.unwrap(item.function).__code__)
    diagnoses = [marker.kwargs.get("using") for marker in item.iter_markers("diagnose")]
    if not all(map(callable, diagnoses)):
        raise AuthorError(where, "Write this marker as `pytest.mark.diagnose(using=function)`.")
    return Check(item.originalname, question, title, worth, where, is_choice, diagnoses)  # type: ignore[arg-type]


def _validate(checks: list[Check], assignment: Assignment) -> None:
    automatic = {question.id: question for question in assignment.questions if not question.manual}
    for check in checks:
        if check.question not in automatic:
            near = suggest(check.question, automatic)
            problem = f"The master has no autograded question `{check.question}`.{near}"
            raise AuthorError(check.where, problem)
    for id, question in automatic.items():
        own = [check for check in checks if check.question == id]
        if abs((total := sum(check.points for check in own)) - question.points) > 1e-6:
            raise AuthorError(
                own[0].where if own else question.where,
                f"The checks for `{id}` add up to {points(total)} points, "
                f"but {question.where} gives it {points(question.points)}.",
            )
