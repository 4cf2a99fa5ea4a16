"""Loads an nbgrader assignment from its source folder, its configuration and its database."""

import dataclasses
import fnmatch
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from autograder.errors import AuthorError
from autograder.folders import Content, read
from autograder.formats.format import Judge
from autograder.formats.master_file import has_question
from autograder.formats.nbgrader import released
from autograder.formats.nbgrader.config import CONFIG_FILE, Config, read_config
from autograder.formats.nbgrader.course import Course
from autograder.formats.nbgrader.database import Database
from autograder.formats.nbgrader.source import Role, SourceNotebook, answer_names, read_source
from autograder.formats.requirements import read_requirements
from autograder.formats.settings_file import read_settings
from autograder.formats.titles import last_heading, told_apart
from autograder.model.assignment import (
    RESERVED_IDS,
    Assignment,
    CellRules,
    Outline,
    Question,
    settings_file_of,
)
from autograder.model.limits import Limits
from autograder.model.pictures import fenced
from autograder.model.records import Records
from autograder.model.settings import SETTINGS_FILE, LatePolicy, Settings

if TYPE_CHECKING:
    from autograder.execution.host.session import SessionFactory


def recognises(path: Path) -> bool:
    notebooks = [file.read_bytes() for file in path.glob("*.ipynb") if file.is_file()]
    return any(b'"grade_id"' in data for data in notebooks) and not any(
        map(has_question, notebooks)
    )


def load(folder: Path) -> Assignment:
    config = read_config(folder)
    notebooks = tuple(_notebooks(folder, config))
    database, notices = _database(folder, config)
    files, solution_files = _files(folder, config)
    directive, hashed = (config[f"InstantiateTests.{x}_delimiter"] for x in ("autotest", "hashed"))
    course = Course(notebooks, solution_files, directive, hashed, {})
    course = released.with_expansions(course, folder, config, database)
    notices += released.disagreements(course.notebooks, database) if database else []
    notices += [
        f"{CONFIG_FILE}:{line}: `{what}` was not understood, and has no effect."
        for what, line in config.not_understood.items()
    ]
    records = database.records(notebooks) if database else None
    cells = [(notebook, cell) for notebook in course.notebooks for cell in notebook.cells]
    code = [cell.source for _, cell in cells if cell.kind == "code"]
    modules = [
        read(file).decode(errors="replace")
        for name, file in (files | solution_files).items()
        if name.endswith(".py")
    ]
    wanted = read_requirements(_finder(folder, config.root), [*code, *modules], only_imported=True)
    settings = _settings(folder, config, records)
    questions = told_apart([q for notebook in course.notebooks for q in _questions(notebook)])
    if not questions:
        raise AuthorError(folder, "No cell of its notebooks earns points.")
    names = tuple(notebook.name for notebook in notebooks)
    return Assignment(
        "nbgrader",
        Outline(
            folder.name,
            questions,
            replace(settings, packages=settings.packages or wanted.packages),
            notebooks=names,
        ),
        folder,
        {},
        files,
        "",
        reference=tuple(enumerate(code, 1)),
        handout_code=tuple(
            notebook.released(cell) for notebook, cell in cells if cell.kind == "code"
        ),
        landmarks=tuple(name for notebook in notebooks for name in answer_names(notebook)),
        also_read=(config.root / CONFIG_FILE, *([database.path] if database else [])),
        cell_rules=CellRules(forgiving=False),
        in_process_tests=(course,),
        inherited=None if settings.packages else wanted.inherited,
        records=records,
        notices=tuple(notices),
    )


def _finder(*folders: Path) -> Callable[[str], bytes | None]:
    def find(name: str) -> bytes | None:
        paths = filter(Path.is_file, (folder / name for folder in folders))
        return next(map(Path.read_bytes, paths), None)

    return find


def _notebooks(folder: Path, config: Config) -> Iterator[SourceNotebook]:
    paths = [path for path in sorted(folder.glob("*.ipynb")) if not _is_ignored(path.name, config)]
    for path in paths:
        notebook = read_source(path, config, f"{path.stem}/" if len(paths) > 1 else "")
        cells = [
            replace(cell, question=f"{path.stem}/{cell.id}")
            if cell.question in RESERVED_IDS
            else cell
            for cell in notebook.cells
        ]
        yield replace(notebook, cells=tuple(cells))


def _questions(notebook: SourceNotebook) -> Iterator[Question]:
    statement = title = ""
    for cell in notebook.cells:
        if cell.role is Role.TEST:
            yield Question(cell.question, cell.points, where=cell.where, title=title)
        elif cell.question:
            model = fenced(cell.source) if cell.kind == "code" else cell.source
            prompt = (
                cell.source if cell.role is Role.TASK else f"{statement}\n\n**Solution**\n\n{model}"
            )
            title = (cell.role is Role.TASK and last_heading([cell.source])) or title
            yield Question(
                cell.question, cell.points, True, prompt=prompt, where=cell.where, title=title
            )
        elif cell.kind == "markdown":
            statement, title = cell.source, last_heading([cell.source]) or title


def _database(folder: Path, config: Config) -> tuple[Database | None, list[str]]:
    url = config["CourseDirectory.db_url"] or "sqlite:///gradebook.db"
    if not url.startswith("sqlite:///"):
        return None, ["The database is not SQLite, so no deadline, extension or mark was read."]
    path = config.root / url.removeprefix("sqlite:///")
    return (Database(path, folder.name) if path.is_file() else None), []


def _is_ignored(name: str, config: Config) -> bool:
    patterns = [*config["CourseDirectory.ignore"], ".ipynb_checkpoints", "__pycache__"]
    return any(fnmatch.fnmatch(part, str(p)) for part in name.split("/") for p in patterns)


def _files(folder: Path, config: Config) -> tuple[dict[str, Content], dict[str, bytes]]:
    """Return those that replace the student's, and those that do not."""
    paths = (
        Path(parent, name)
        for parent, _, names in folder.walk(follow_symlinks=True)
        for name in names
    )
    named = {path.relative_to(folder).as_posix(): path for path in sorted(paths) if path.is_file()}
    files: dict[str, Content] = {
        name: path
        for name, path in named.items()
        if not (_is_ignored(name, config) or name.endswith(".ipynb") or name == SETTINGS_FILE)
    }
    excluded = config["Autograde.exclude_overwriting"].get(folder.name, ())
    own = [name for name in (Path(name).as_posix() for name in excluded) if name in files]
    return files, {name: read(files.pop(name)) for name in own}


def _settings(folder: Path, config: Config, records: Records | None) -> Settings:
    """Whatever assignment.toml sets comes first."""
    settings = read_settings(settings_file_of(folder))
    limits, timeout = settings.limits, config["Execute.timeout"]
    if limits.cell_seconds == Limits().cell_seconds:
        seconds = timeout if timeout and timeout > 0 else limits.total_seconds
        limits = dataclasses.replace(limits, cell_seconds=seconds)
    late = settings.late
    if late is None and records and records.due:
        is_zero = config["LateSubmissionPlugin.penalty_method"] == "zero"
        has_own_rule = any("Late" in what for what in config.not_understood)
        late = LatePolicy(records.due, percent_per_day=100 if is_zero else 0, review=has_own_rule)
    return replace(settings, limits=limits, late=late)


def with_judge(
    assignment: Assignment, sessions: SessionFactory, use: Callable[[Judge], None]
) -> None:
    from autograder.formats.nbgrader.judge import NbgraderJudge

    use(NbgraderJudge(assignment, sessions))
