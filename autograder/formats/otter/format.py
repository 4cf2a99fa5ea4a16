"""Loads an Otter bundle, or a master that has only Otter tests."""

import builtins
import hashlib
import keyword
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from autograder.folders import read
from autograder.formats.files import answer_modules
from autograder.formats.format import Judge
from autograder.formats.master import Master, read_master
from autograder.formats.master_file import find_master
from autograder.formats.otter import bundle as bundles
from autograder.formats.otter.records import OtterTest
from autograder.formats.requirements import read_requirements
from autograder.formats.settings_file import read_settings
from autograder.model.assignment import Assignment, Outline, Question, settings_file_of
from autograder.model.notebook import read_notebook

if TYPE_CHECKING:
    from autograder.execution.host.session import SessionFactory


_IN_ANY_NOTEBOOK = {*keyword.kwlist, *dir(builtins), "numpy", "np", "pandas", "pd", "plt", "math"}


def recognises(path: Path) -> bool:
    return path.is_file() or find_master(path) is not None


def load(path: Path) -> Assignment:
    if path.is_file():
        return _from_bundle(bundles.unzip_bundle(path), path)
    master = read_master(find_master(path) or path)
    bundle = bundles.assign_bundle(master)
    return _with_master(_from_bundle(bundle, path), master, bundle.solution)


def _from_bundle(bundle: bundles.Bundle, path: Path) -> Assignment:
    cell_rules, scale = bundles.rules(bundle, path)
    tests = bundles.read_tests(bundle, path)
    questions = {
        test.question: Question(test.question, test.points, all_or_nothing=test.all_or_nothing)
        for test in tests
    }
    settings = read_settings(settings_file_of(path))
    wanted = read_requirements(bundle.lists.get, _code_of(bundle, tests))
    inherited = None if settings.packages else wanted.inherited
    settings = replace(settings, packages=settings.packages or wanted.packages)
    name = str(bundle.config.get("assignment_name") or "")
    # Otter stamps each zip with the time, so a regenerated bundle is known by its questions.
    ids = hashlib.sha256(repr(list(questions)).encode()).hexdigest()[:6]
    return Assignment(
        "otter",
        Outline(name or f"otter-{ids}", tuple(questions.values()), settings, scale),
        path,
        {f"tests/{file}": source.encode() for file, source in bundle.tests.items()},
        dict(bundle.files),
        name,
        landmarks=_words_in(tests),
        cell_rules=cell_rules,
        in_process_tests=tests,
        inherited=inherited,
        own_folders_win=True,
        identity=() if name or path.is_dir() else tuple(c.id for t in tests for c in t.cases),
    )


def _words_in(tests: tuple[OtterTest, ...]) -> tuple[str, ...]:
    code = "\n".join(case.doctest or test.source for test in tests for case in test.cases)
    return tuple(sorted(set(re.findall(r"(?<![\w.])[^\W\d]\w*", code)) - _IN_ANY_NOTEBOOK))


def _code_of(bundle: bundles.Bundle, tests: tuple[OtterTest, ...]) -> Iterator[str]:
    for test in tests:
        yield test.source
        yield from (re.sub(r"(>>>|\.\.\.) ", "", case.doctest or "") for case in test.cases)
    modules = (file for name, file in bundle.files.items() if name.endswith(".py"))
    yield from (read(file).decode(errors="replace") for file in modules)
    if bundle.solution:
        yield from (cell.source for cell in read_notebook(".ipynb", bundle.solution).code)


def _with_master(assignment: Assignment, master: Master, solution: bytes) -> Assignment:
    tested = {question.id for question in assignment.questions}
    written = [q for q in master.questions() if q.manual and q.points and q.id not in tested]
    questions = (*assignment.questions, *written)
    cells = read_notebook(".ipynb", solution).code
    modules = answer_modules(master)
    return replace(
        assignment,
        outline=replace(assignment.outline, name=master.path.stem, questions=questions),
        reference=tuple((cell.number, cell.source) for cell in cells if not cell.is_skipped),
        handout_code=master.handout_code(),
        handout_text=master.handout_text(),
        support_files={n: f for n, f in assignment.support_files.items() if n not in modules},
        modules=modules,
        master_name=master.path.name,
    )


def with_judge(
    assignment: Assignment, sessions: SessionFactory, use: Callable[[Judge], None]
) -> None:
    from autograder.formats.otter.judge import OtterJudge

    judge = OtterJudge(assignment, sessions)
    judge.try_solution()
    use(judge)
