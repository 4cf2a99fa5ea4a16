"""Reads Otter's test files with Otter's own code, which also shares out their points."""

import ast
import contextlib
import importlib.util
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autograder.errors import AuthorError
from autograder.folders import write_files
from autograder.formats.otter.bundle import Bundle
from autograder.model.assignment import OtterCase, OtterTest, Question


@contextlib.contextmanager
def _without_otters_facade() -> Iterator[None]:
    """`import otter` takes half a second to load exporters. Its test files need none of them."""
    spec = None if "otter" in sys.modules else importlib.util.find_spec("otter")
    if spec is None:
        yield
        return
    sys.modules["otter"] = importlib.util.module_from_spec(spec)
    try:
        yield
    finally:
        for name in [name for name in sys.modules if name.partition(".")[0] == "otter"]:
            del sys.modules[name]


@contextlib.contextmanager
def _among_support_files(bundle: Bundle) -> Iterator[None]:
    """A hand-written test file may import or read one as it loads. Generated ones never do."""
    if all(source.startswith("OK_FORMAT = True") for source in bundle.tests.values()):
        yield
        return
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_files(Path(folder), bundle.files)
        sys.path.insert(0, folder)
        try:
            yield
        finally:
            sys.path.remove(folder)


def load_tests(bundle: Bundle, where: Path) -> tuple[tuple[OtterTest, ...], list[Question]]:
    with _without_otters_facade(), _among_support_files(bundle):
        return _load_tests(bundle, where)


def _load_tests(bundle: Bundle, where: Path) -> tuple[tuple[OtterTest, ...], list[Question]]:
    tests, questions = [], {}
    for name, source in sorted(bundle.tests.items()):
        if "/" in name or not name.endswith(".py") or name == "__init__.py":
            continue
        try:
            file = _load_test_file(name, source)
        except Exception as error:
            raise AuthorError(
                f"{where}: tests/{name}", f"{type(error).__name__}: {error}"
            ) from None
        cases = tuple(
            OtterCase(
                str(case.name),
                float(case.points),
                bool(case.hidden),
                case.body if isinstance(case.body, str) else None,
                case.success_message or "",
                case.failure_message or "",
            )
            for case in file.test_cases
        )
        functions = [case.body for case in file.test_cases if not isinstance(case.body, str)]
        hidden = {case.test_func.__name__ for case in functions if case.hidden}
        id = str(file.name)
        tests.append(OtterTest(name[:-3], id, cases, source, _without(source, hidden)))
        questions[id] = Question(id, float(file.possible), all_or_nothing=bool(file.all_or_nothing))
    if not tests:
        raise AuthorError(where, "There are no Otter tests here, and no test_*.py checks.")
    return tuple(tests), list(questions.values())


def _load_test_file(name: str, source: str) -> Any:
    from otter.test_files.exception_test import ExceptionTestFile
    from otter.test_files.ok_test import OKTestFile

    names: dict[str, Any] = {}
    exec(compile(source, name, "exec"), names)
    if names.get("OK_FORMAT", isinstance(names.get("test"), dict)):
        return OKTestFile.from_spec(names["test"], name)
    return ExceptionTestFile.from_string(source, name)


def _without(source: str, hidden: set[str]) -> str:
    module = ast.parse(source)
    for node in module.body:
        if isinstance(node, ast.FunctionDef) and node.name in hidden:
            node.body, node.args = [ast.Pass()], ast.arguments([], [], None, [], [], None, [])
            node.decorator_list = [
                ast.Call(d.func, [], []) if isinstance(d, ast.Call) else d
                for d in node.decorator_list
            ]
    return ast.unparse(module)
