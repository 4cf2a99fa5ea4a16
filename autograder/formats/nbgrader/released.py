"""Sets the source beside what nbgrader generated from it: its expanded tests, and its database."""

from pathlib import Path
from typing import Any

from msgspec.structs import replace

from autograder.errors import AuthorError
from autograder.formats.nbgrader.config import Config
from autograder.formats.nbgrader.course import Course
from autograder.formats.nbgrader.database import CellKey, Database
from autograder.formats.nbgrader.restore import squeezed
from autograder.formats.nbgrader.source import Role, SourceCell, SourceNotebook, read_source
from autograder.formats.sources import parse_yaml
from autograder.text import listing


def with_expansions(
    course: Course, folder: Path, config: Config, database: Database | None
) -> Course:
    """Use the automatic tests that students were given. For any other, find its templates."""
    if not _unexpanded(course):
        return course
    generated = database.released_cells() if database else {}
    for notebook in course.notebooks:
        path = (
            config.root
            / config["CourseDirectory.source_with_tests_directory"]
            / folder.name
            / notebook.name
        )
        if path.is_file():
            cells = read_source(path, config, "").cells
            generated = {(notebook.name, cell.id): cell.source for cell in cells} | generated
    notebooks = tuple(_expanded(notebook, course, generated) for notebook in course.notebooks)
    course = replace(course, notebooks=notebooks)
    waiting = _unexpanded(course)
    return replace(course, templates=_templates(folder, config, waiting[0])) if waiting else course


def _unexpanded(course: Course) -> list[SourceCell]:
    code = (cell for notebook in course.notebooks for cell in notebook.cells if cell.kind == "code")
    return [cell for cell in code if any(map(course.is_directive, cell.source.split("\n")))]


def _expanded(
    notebook: SourceNotebook, course: Course, generated: dict[CellKey, str]
) -> SourceNotebook:
    def current(cell: SourceCell) -> str:
        """It serves only if the source asks for nothing that it lacks."""
        text, lines = generated.get((notebook.name, cell.id), ""), cell.source.split("\n")
        directives = [
            line.partition(course.directive)[2] for line in lines if course.is_directive(line)
        ]
        parts = [part for line in directives for part in line.split(";")]
        parts += [line for line in lines if not course.is_directive(line)]
        serves = directives and all(squeezed(part) in squeezed(text) for part in parts)
        return text if serves and text else cell.source

    return replace(notebook, cells=tuple(replace(c, source=current(c)) for c in notebook.cells))


def _templates(folder: Path, config: Config, cell: SourceCell) -> dict[str, Any]:
    name = config["InstantiateTests.autotest_filename"]
    for path in filter(Path.is_file, (folder / name, config.root / name)):
        by_kernel = parse_yaml(path.read_bytes(), lambda line: f"{path}:{line}")  # noqa: B023
        for kernel in ("python3", "python"):
            if isinstance(by_kernel.get(kernel), dict):
                return dict(by_kernel[kernel])
    problem = f"This automatic test was never expanded, and no {name} has templates for Python."
    raise AuthorError(cell.where, problem)


def disagreements(notebooks: tuple[SourceNotebook, ...], database: Database) -> list[str]:
    texts, points = database.released_cells(), database.released_points()
    changed = [
        cell.question or cell.id
        for notebook in notebooks
        for cell in notebook.cells
        if _differs(cell, texts.get(key := (notebook.name, cell.id)), points.get(key))
    ]
    known = {(notebook.name, cell.id) for notebook in notebooks for cell in notebook.cells}
    changed += [id for name, id in points if (name, id) not in known]
    if not (texts and changed):
        return []
    return [f"The source is used, but differs from what nbgrader released in: {listing(changed)}."]


def _differs(cell: SourceCell, text: str | None, points: float | None) -> bool:
    has_other_text = cell.role in (Role.TEST, Role.LOCKED) and squeezed(text or "") != squeezed(
        cell.source
    )
    return (has_other_text and cell.kind == "code") or (
        bool(cell.question) and points != cell.points
    )
