"""Runs Otter's own code on an assignment, as a program.

That code needs a working directory of its own, runs the author's test files, and is quick to import
only by a trick. None of that could be allowed in a process that serves other assignments.
"""

import ast
import contextlib
import hashlib
import html
import importlib.util
import os
import re
import shutil
import sys
import traceback
from pathlib import Path
from typing import Any

import msgspec

from autograder.errors import AuthorError
from autograder.formats.otter.records import Assigned, OtterCase, OtterTest


def assign(
    master: str,
    document: Any,
    places: list[str],
    modules: dict[str, str],
    output: str,
    leads_with_message: bool,
) -> Assigned:
    """Write Otter's student/, autograder/ and tests/ folders.

    A `document` takes the place of the master's file. `places` says where each of its cells is.
    """
    import nbformat
    from otter.assign import Assignment
    from otter.assign.output import write_output_directories
    from otter.assign.solutions import remove_ignored_lines, replace_solutions

    if document:
        vars(nbformat)["read"] = lambda *args, **kwargs: nbformat.from_dict(document)
    if leads_with_message:
        _lead_with_messages()
    otter = Assignment(require_valid_keys=True)
    otter.master, otter.result = Path(master), Path(output)
    try:
        write_output_directories(otter)
    except Exception as error:
        if error.args == ("kernelspec",):
            problem = "The master names no kernel. Open it in Jupyter, choose Python, and save it."
            raise AuthorError(master, problem) from None
        problem = f"Otter Assign: {type(error).__name__}: {error}"
        raise AuthorError(_place_of(error, places), problem) from None
    for name, source in modules.items():
        stub = replace_solutions(remove_ignored_lines(source.split("\n")), "python")
        Path(output, "student", name).write_text("\n".join(stub), "utf-8")
    shutil.move(otter.generate_tests_dir, Path(output, "tests"))
    config = otter.get_otter_config() if otter.generate else {"assignment_name": otter.name}
    config |= {"lang": otter.lang, "plugins": otter.plugins or config.get("plugins")}
    if otter.seed.variable:
        config |= {"seed": otter.seed.autograder_value, "seed_variable": otter.seed.variable}
    return Assigned(config, [*map(str, otter.files), *map(str, otter.autograder_files)])


def _lead_with_messages() -> None:
    """Otter shows a case's `failure_message` first, and an `assert`'s own below a traceback."""
    from otter.assign.tests_manager import AssignmentTestsManager

    add = AssignmentTestsManager._add_test_case

    def add_with_message(manager: Any, question: Any, case: Any) -> None:
        code = re.sub(r"^(>>>|\.\.\.) ", "", case.body, flags=re.M)
        with contextlib.suppress(SyntaxError):
            match [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Assert)]:
                case [ast.Assert(msg=ast.Constant(str(message)))] if not case.failure_message:
                    case.failure_message = html.escape(message, quote=False)
        add(manager, question, case)

    AssignmentTestsManager._add_test_case = add_with_message


def _place_of(error: Exception, places: list[str]) -> str:
    """Find the cell that Otter was at. Outside its loop, the configuration is at fault."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_name == "_get_transformed_cells":
            return places[min(frame.f_locals.get("i", 0), len(places) - 1)]
    return places[0]


def read_tests(sources: dict[str, str], where: str) -> list[OtterTest]:
    # `import otter` takes half a second to load exporters. Its test files need none of them.
    if spec := importlib.util.find_spec("otter"):
        sys.modules["otter"] = importlib.util.module_from_spec(spec)
    sys.path.insert(0, os.getcwd())  # A test file may import a support file.
    tests = []
    for name, source in sorted(sources.items()):
        try:
            tests.append(_read_test(name, source))
        except Exception as error:
            problem = f"{type(error).__name__}: {error}"
            raise AuthorError(f"{where}: tests/{name}", problem) from None
    return tests


def _read_test(name: str, source: str) -> OtterTest:
    file = _load_test_file(name, source)
    cases = tuple(
        OtterCase(
            _case_id(case.body),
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
    return OtterTest(
        name.removesuffix(".py"),
        str(file.name),
        float(file.possible),
        bool(file.all_or_nothing),
        cases,
        source,
        _without(source, hidden),
    )


def _case_id(body: Any) -> str:
    if isinstance(body, str):
        return hashlib.sha256(body.encode()).hexdigest()[:12]
    return str(body.test_func.__name__)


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


def main() -> None:
    """Read a function's name and arguments, and write its result or its problem."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Otter prints, and so may a test file.
    name, *arguments = msgspec.json.decode(sys.stdin.buffer.read())
    try:
        reply = globals()[name](*arguments), ""
    except AuthorError as error:
        reply = None, str(error)
    replies.write(msgspec.json.encode(reply))
    replies.close()
    os._exit(0)


if __name__ == "__main__":
    main()
