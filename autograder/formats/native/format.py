"""Loads a master and its pytest checks."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.errors import AuthorError
from autograder.formats.files import answer_modules, listed_files
from autograder.formats.format import Judge
from autograder.formats.markers import SOLUTION
from autograder.formats.master import Master, is_hidden_test, read_master
from autograder.formats.master_file import find_master
from autograder.formats.native.declared_answers import read_declared_answers
from autograder.formats.native.readings import plan_readings
from autograder.formats.settings_file import read_settings
from autograder.formats.sources import read_sources
from autograder.model.assignment import Assignment, Outline, settings_file_of

if TYPE_CHECKING:
    from autograder.execution.host.session import SessionFactory


def recognises(path: Path) -> bool:
    return any(path.glob("test_*.py")) and find_master(path) is not None


def load(folder: Path) -> Assignment:
    master = read_master(find_master(folder) or folder)
    for where, problem in master.unknown_settings:
        raise AuthorError(where, problem)
    questions = master.questions()
    for question in questions:
        if question.points <= 0 and master.question_configs[question.id][1].get("points") != 0:
            raise AuthorError(question.where, f"Question `{question.id}` needs `points` above 0.")
    _refuse_hidden_otter_tests(master)
    sources, modules = read_sources(folder), answer_modules(master)
    settings = read_settings(settings_file_of(folder))
    notebooks = (settings.formerly.rpartition("/")[2],) if settings.formerly else ()
    files = listed_files(master, "files", "autograder_files")
    return Assignment(
        "native",
        Outline(master.path.stem, tuple(questions), settings, notebooks=notebooks),
        folder,
        sources,
        {name: content for name, content in files.items() if name not in modules},
        str(master.config.get("name") or ""),
        master.reference(),
        (*master.handout_code(), *(SOLUTION.sub("", source) for source in modules.values())),
        master.handout_text(),
        read_declared_answers(master, modules),
        readings=plan_readings(master, sources),
        modules=modules,
        master_name=master.path.name,
        cell_lines=master.cell_lines,
    )


def _refuse_hidden_otter_tests(master: Master) -> None:
    for cell in master.select("code", "tests"):
        if is_hidden_test(cell):
            problem = "A hidden Otter test earns nothing beside test_*.py. Make it a pytest check."
            raise AuthorError(master.where(cell), problem)


def with_judge(
    assignment: Assignment, sessions: SessionFactory, use: Callable[[Judge], None]
) -> None:
    from autograder.checks.isolation import Isolation, with_isolation
    from autograder.formats.native.judge import PytestJudge

    def hand_over(isolation: Isolation) -> None:
        sessions.backend.wait_until_ready()  # Here, since a fork could not pass on what it learns.
        use(PytestJudge(assignment, sessions, isolation))

    with_isolation(assignment, hand_over)
