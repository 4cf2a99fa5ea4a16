"""Sums up everything but the attempt that a result depends on, and nothing else."""

import ast
import functools
import hashlib
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from autograder.execution.environment import Environment
from autograder.folders import Content, digest_of, read
from autograder.model.assignment import Assignment
from autograder.model.settings import SETTINGS_FILE
from autograder.service.worker import Setup

_NO_PART_IN_A_RESULT = {"authoring", "gradescope", "lms", "reports", "scoring", "store", "web"}
_NO_PART_IN_A_RESULT |= {"cli", "conversion", "course", "grading.py"}
_FOR_PEOPLE = {".docx", ".html", ".ipynb", ".md", ".pdf", ".rst", ".tex"}


def framework_digest() -> str:
    package = Path(__file__).parents[1]
    sources = [
        path
        for path in sorted(package.rglob("*.py"))
        if path.relative_to(package).parts[0] not in _NO_PART_IN_A_RESULT
    ]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def fingerprint(setup: Setup) -> str:
    assignment, settings = setup.assignment, setup.assignment.settings
    # The deadline and the rubrics change totals, but not results.
    conditions = [settings.for_question(question.id) for question in assignment.questions]
    automatic = [
        replace(question, where="", prompt="", prompt_position=0, title="")
        for question in assignment.questions
    ]
    # A written answer is found by the text around it.
    prompts = [(q.prompt, q.prompt_position) for q in assignment.questions if q.manual]
    parts = (
        framework_digest(),
        sys.version,
        Environment.of(sys.executable).versions,
        setup.versions,
        setup.containment.sandbox,
        (settings.seed, settings.limits, assignment.notebook_name, assignment.cell_rules),
        [(own.forbid, own.call_seconds) for own in conditions],
        [source for _, source in assignment.reference],
        automatic,
        prompts and (prompts, assignment.handout_text),
        assignment.in_process_tests,
        assignment.own_folders_win,
        [replace(reading, last_cell=0) for reading in assignment.readings],
        sorted(assignment.modules),
        [(name, _listing(Path(path))) for name, path in assignment.data.items()],
        list(_files(assignment)),
    )
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _files(assignment: Assignment) -> Iterator[tuple[str, bytes]]:
    """Code counts without its comments, and a document only if the code names its kind."""
    digest_once = functools.cache(digest_of)  # A support file is among the sources too.
    for name, content in assignment.support_files.items():
        yield name, digest_once(content)
    code = {name: _tree(file) for name, file in assignment.sources.items() if name.endswith(".py")}
    for name, content in assignment.sources.items():
        suffix = PurePosixPath(name).suffix
        is_unread = suffix in _FOR_PEOPLE and not any(suffix in tree for tree in code.values())
        if name in code:
            yield name, digest_of(code[name].encode())
        elif not (is_unread or name == f"{assignment.path.name}/{SETTINGS_FILE}"):
            yield name, digest_once(content)


def _listing(data: Path) -> str:
    """Outside data may be too large to read each time, so it is known by sizes and times."""
    digest = hashlib.sha256()
    for path in sorted([data, *data.rglob("*")]):
        if path.is_file():
            info = path.stat()
            digest.update(repr((str(path.relative_to(data)), info.st_size, info.st_mtime)).encode())
    return digest.hexdigest()


def _tree(content: Content) -> str:
    try:
        return ast.dump(ast.parse(read(content)))
    except SyntaxError, ValueError:
        return repr(read(content))
