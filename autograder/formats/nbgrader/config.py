"""Reads the literal settings in nbgrader_config.py, without running it."""

import ast
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.formats.sources import parse_file

CONFIG_FILE = "nbgrader_config.py"
_DEFAULTS: dict[str, Any] = {
    "CourseDirectory.db_url": "",
    "CourseDirectory.ignore": [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"],
    "CourseDirectory.source_with_tests_directory": "source_with_tests",
    "Autograde.exclude_overwriting": {},
    "Execute.timeout": 30,
    "ClearSolutions.code_stub": {"python": "# YOUR CODE HERE\nraise NotImplementedError()"},
    "ClearSolutions.text_stub": "YOUR ANSWER HERE",
    "ClearSolutions.begin_solution_delimeter": "BEGIN SOLUTION",
    "ClearSolutions.end_solution_delimeter": "END SOLUTION",
    "ClearHiddenTests.begin_test_delimeter": "BEGIN HIDDEN TESTS",
    "ClearHiddenTests.end_test_delimeter": "END HIDDEN TESTS",
    "ClearMarkScheme.begin_mark_scheme_delimeter": "BEGIN MARK SCHEME",
    "ClearMarkScheme.end_mark_scheme_delimeter": "END MARK SCHEME",
    "IncludeHeaderFooter.header": "",
    "IncludeHeaderFooter.footer": "",
    "InstantiateTests.autotest_filename": "autotests.yml",
    "InstantiateTests.autotest_delimiter": "AUTOTEST",
    "InstantiateTests.hashed_delimiter": "HASHED",
    "LateSubmissionPlugin.penalty_method": "none",
}
_OLDER_CLASSES = {"NbGrader": "CourseDirectory", "ExecutePreprocessor": "Execute"}
_NO_BEARING = re.compile(
    r"(Exchange\w*|Application|NbGraderApp|Formgrade\w*|LimitOutput|IgnorePattern|Authenticator"
    r"|LockCells|OverwriteCells|\w*Feedback\w*|ZipCollectApp|FileNameCollectorPlugin)\..*"
    r"|.*\.(enforce_metadata|log\w*|force|permissions|create_\w+)"
    # The command line names these folders.
    r"|CourseDirectory\.(course_id|root|groupshared"
    r"|(source|release|submitted|autograded|feedback|solution)_directory)"
)


@dataclass
class Config:
    root: Path
    values: dict[str, Any] = field(default_factory=_DEFAULTS.copy)
    not_understood: dict[str, int] = field(default_factory=dict)
    """Each setting or statement, with its line."""

    def __getitem__(self, name: str) -> Any:
        return self.values[name]


def read_config(assignment: Path) -> Config:
    def is_root(folder: Path) -> bool:
        return (folder / CONFIG_FILE).exists() or (folder / "gradebook.db").exists()

    above = assignment.parents[:3]
    config = Config(next(filter(is_root, above), above[min(1, len(above) - 1)]))
    file = config.root / CONFIG_FILE
    for statement in parse_file(file).body if file.exists() else ():
        match statement:
            case ast.Assign([ast.Attribute(ast.Attribute(attr=owner), key)], value):
                _set(config, f"{_OLDER_CLASSES.get(owner, owner)}.{key}", value)
            case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant()):
                pass
            case ast.Assign(value=ast.Call(ast.Name("get_config"))):
                pass
            case _:
                config.not_understood[ast.unparse(statement).partition("\n")[0]] = statement.lineno
    return config


def _set(config: Config, name: str, node: ast.expr) -> None:
    if _NO_BEARING.fullmatch(name):
        return
    try:
        value, default = ast.literal_eval(node), _DEFAULTS[name]
    except ValueError, KeyError:
        config.not_understood[name] = node.lineno
        return
    is_timeout = name == "Execute.timeout" and isinstance(value, float | None)
    if is_timeout or isinstance(value, type(default)):
        config.values[name] = value
    else:
        config.not_understood[name] = node.lineno
