"""Finds an assignment by name or path, reads it, and rejects its author's mistakes."""

import hashlib
import os
from pathlib import Path

from msgspec.structs import replace

from autograder.errors import AuthorError, AutograderError
from autograder.formats.master import Master, read_master
from autograder.formats.native.declared_answers import read_declared_answers
from autograder.formats.otter import bundle as otter_bundle
from autograder.formats.otter.test_files import load_tests
from autograder.formats.sources import SETTINGS_FILE, read_sources, read_support_files
from autograder.model.assignment import Assignment, Outline
from autograder.model.notebook import read_notebook
from autograder.model.settings import locate, read_settings
from autograder.text import points, suggest

SOLUTIONS = Path("solutions")
RESERVED_IDS = ("student", "total", "possible", "status")


def find_assignment(name: str | os.PathLike[str]) -> Path:
    for path in (SOLUTIONS / name, Path(name)):
        if path.suffix.lower() == ".zip" and path.is_file():
            return path.resolve()
        if path.is_dir() and find_master(path.resolve()):
            return path.resolve()
    if Path(name).is_dir():
        raise AutograderError(f"{name} holds no master notebook named {Path(name).name}.ipynb.")
    known = sorted(path.name for path in SOLUTIONS.glob("*") if find_master(path))
    listed = f" There are: {', '.join(known)}." if known else ""
    raise AutograderError(
        f"There is no assignment `{name}` under ./{SOLUTIONS}.{suggest(str(name), known) or listed}"
    )


def find_master(folder: Path) -> Path | None:
    named, notebooks = folder / f"{folder.name}.ipynb", list(folder.glob("*.ipynb"))
    if named in notebooks:
        return named
    only_one = len(notebooks) == 1 and b"BEGIN QUESTION" in notebooks[0].read_bytes().upper()
    return notebooks[0] if only_one else None


def load_assignment(name: str | os.PathLike[str]) -> Assignment:
    path = find_assignment(name)
    if path.is_file():
        settings_file = path.with_suffix(".toml")
        assignment = _from_bundle(otter_bundle.unzip_bundle(path), path, settings_file, None)
    else:
        settings_file = path / SETTINGS_FILE
        master = read_master(find_master(path) or path)
        if any(path.glob("test_*.py")):
            assignment = _with_checks(master, settings_file)
        else:
            bundle = otter_bundle.assign_bundle(master.path)
            assignment = _from_bundle(bundle, path, settings_file, master)
    _check_questions(assignment)
    return assignment


def _with_checks(master: Master, settings_file: Path) -> Assignment:
    folder, questions = master.path.parent, master.questions()
    for question in questions:
        if question.points <= 0:
            raise AuthorError(question.where, f"Question `{question.id}` needs `points` above 0.")
    for cell in master.select("code", "tests"):
        first_line = cell.source.partition("\n")[0].lower()
        if (first_line.startswith("#") and "hidden" in first_line) or "hidden: true" in cell.source:
            problem = "A hidden Otter test earns nothing beside test_*.py. Make it a pytest check."
            raise AuthorError(master.where(cell), problem)
    names = [*(master.config.get("files") or ()), *(master.config.get("autograder_files") or ())]
    return Assignment(
        Outline(master.path.stem, tuple(questions), read_settings(settings_file)),
        folder,
        read_sources(folder),
        read_support_files(master.path, names),
        str(master.config.get("name") or ""),
        master.reference(),
        master.handout_code(),
        master.handout_text(),
        read_declared_answers(folder, questions),
    )


def _from_bundle(
    bundle: otter_bundle.Bundle, path: Path, settings_file: Path, master: Master | None
) -> Assignment:
    rules = otter_bundle.rules(bundle, path)
    tests, questions = load_tests(bundle, path)
    settings = read_settings(settings_file)
    settings = replace(settings, packages=settings.packages or otter_bundle.packages(bundle))
    name = str(bundle.config.get("assignment_name") or "")
    # Otter stamps each zip with the time, so a regenerated bundle is known by its questions.
    ids = hashlib.sha256(repr([question.id for question in questions]).encode()).hexdigest()[:6]
    assignment = Assignment(
        Outline(name or f"otter-{ids}", tuple(questions), settings, rules),
        path,
        {f"tests/{name}": source.encode() for name, source in bundle.tests.items()},
        dict(bundle.files),
        name,
        otter_tests=tests,
    )
    if master is None:
        return assignment
    solution = read_notebook(master.path.name, bundle.solution).code
    tested = {question.id for question in questions}
    written = [q for q in master.questions() if q.manual and q.points and q.id not in tested]
    return replace(
        assignment,
        outline=Outline(master.path.stem, (*questions, *written), settings, rules),
        reference=tuple((cell.number, cell.source) for cell in solution if not cell.is_skipped),
        handout_code=master.handout_code(),
        handout_text=master.handout_text(),
    )


def _check_questions(assignment: Assignment) -> None:
    questions = {question.id: question for question in assignment.questions}
    if not questions:
        raise AuthorError(assignment.path, "The master has no `# BEGIN QUESTION` cell.")
    for id in questions.keys() & RESERVED_IDS:
        where = questions[id].where or assignment.path
        raise AuthorError(where, f"A question cannot be named `{id}`, a column of scores.csv.")
    for id, settings in assignment.settings.questions.items():
        where = locate(assignment.settings_file, id)
        if id not in questions:
            raise AuthorError(where, f"There is no question `{id}`.{suggest(id, questions)}")
        earned = sum(item.points for item in settings.rubric if item.points > 0)
        if settings.rubric and abs(earned - questions[id].points) > 1e-9:
            worth = points(questions[id].points)
            raise AuthorError(where, f"The rubric adds up to {points(earned)}, not {worth}.")
