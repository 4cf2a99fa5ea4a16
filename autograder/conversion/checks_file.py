"""Writes the tests that could be moved as a module of pytest checks."""

import ast
import re
from collections.abc import Iterable, Sequence

from autograder.conversion.draft import Test
from autograder.conversion.scope import CannotMove, Scope

CHECKS_FILE = "test_checks.py"
_HELPERS = ("assert_shows", "award", "beside")


def move(test: Test, statements: list[ast.stmt], scope: Scope) -> None:
    """Fill in its check's body, or else its problem."""
    try:
        test.body = ast.unparse(ast.Module(scope.body_for(statements) or [ast.Pass()]))
    except CannotMove as reason:
        test.problem = f"It {reason}."


def names_for(tests: Iterable[Test]) -> dict[str, Test]:
    named: dict[str, Test] = {}
    for test in tests:
        stem = "test_" + re.sub(r"\W", "_", test.question, flags=re.ASCII)
        names = (stem if n == 1 else f"{stem}_{n}" for n in range(1, len(named) + 2))
        named[next(name for name in names if name not in named)] = test
    return named


def checks_module(tests: Sequence[Test], files: Iterable[str]) -> str:
    """`files` are beside the notebook, where a test may open one by its name."""
    tops = {name.partition("/")[0] for name in files if not name.endswith(".py")}
    checks = [
        _check(name, test, tops) for name, test in names_for(tests).items() if not test.problem
    ]
    text = "\n\n\n".join(checks)
    used = ", ".join(name for name in _HELPERS if f"{name}(" in text)
    imports = [
        *(["from pathlib import Path", ""] if "Path(__file__)" in text else []),
        "import pytest",
        *(["", f"from autograder import {used}"] if used else []),
    ]
    return "\n".join(
        [
            '"""Hidden checks. A docstring is the title that the student sees."""',
            "",
            *imports,
            "",
            "",
            text,
            "",
        ]
    )


def _check(name: str, test: Test, files: set[str]) -> str:
    opens_a_file = any(re.search(rf"['/]{re.escape(file)}['/]", test.body) for file in files)
    fixtures, first = "student", ""
    if opens_a_file:
        fixtures, first = "student, monkeypatch", "monkeypatch.chdir(Path(__file__).parent)"
    template = f"""
@pytest.mark.question({test.question!r})
@pytest.mark.points({test.points:.12g})
def {name}({fixtures}):
    {test.title!r}
    {first}
    with beside(student, hidden={test.is_hidden}):
        pass
"""
    module = ast.parse(template)
    block = next(node for node in ast.walk(module) if isinstance(node, ast.With))
    block.body = ast.parse(test.body).body
    return ast.unparse(module)
