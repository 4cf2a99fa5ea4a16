"""Drafts each assignment, tries it out, and only then puts it in its place."""

import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from autograder.authoring.build import build, handout_folder
from autograder.conversion import from_nbgrader, from_otter
from autograder.conversion.draft import Draft
from autograder.conversion.trial import NOT_MOVED_FILE, Trial
from autograder.errors import AutograderError
from autograder.formats.load import SOLUTIONS, load_assignment
from autograder.formats.nbgrader.judge import NbgraderJudge
from autograder.formats.nbgrader.source import SourceNotebook
from autograder.service.grader import Grader
from autograder.service.local import LocalService
from autograder.service.setup import prepare
from autograder.service.worker import Setup, WorkerFailed
from autograder.text import count, points


@dataclass
class Converted:
    said: list[str]
    problems: dict[str, list[str]] = field(default_factory=dict)
    """Whatever needs a person, under headings."""


def convert(
    source: Path, name: str | None, *, sandbox: bool, python: str | None
) -> Iterator[Converted]:
    assignment = load_assignment(source.parent if source.suffix == ".ipynb" else source)
    if not assignment.in_process_tests:
        raise AutograderError(f"{source} has pytest checks already.")
    if assignment.path.is_file():
        raise AutograderError(
            f"{source} has no solutions. Convert the master that it was made from."
        )
    original = prepare(assignment, sandbox=sandbox, python=python, imports=frozenset)
    drafts = _drafts(original, name or assignment.outline.name)
    for folder in filter(Path.exists, (SOLUTIONS / draft.name for draft in drafts)):
        raise AutograderError(f"{folder} already exists. Choose another name with --name.")
    for draft in drafts:
        with tempfile.TemporaryDirectory() as staging:
            folder = Path(staging, SOLUTIONS, draft.name)
            trial = Trial(draft, original, folder, python)
            tried, differences = trial.differences(trial.settle())
            shutil.copytree(
                folder, SOLUTIONS / draft.name, ignore=shutil.ignore_patterns("__pycache__")
            )
        yield _published(draft, tried, differences)


def _drafts(original: Setup, name: str) -> list[Draft]:
    if original.assignment.master_name:
        return [from_otter.draft(original.assignment, name)]
    with LocalService(1) as service:
        notebooks = service.submit(original, _expanded_notebooks).result()
    if isinstance(notebooks, WorkerFailed):
        raise AutograderError(str(notebooks))
    return list(from_nbgrader.drafts(original.assignment, notebooks, name))


def _expanded_notebooks(grader: Grader) -> list[SourceNotebook]:
    assert isinstance(grader.judge, NbgraderJudge)
    return grader.judge.sources


def _published(draft: Draft, tried: int, differences: list[str]) -> Converted:
    folder, stuck = SOLUTIONS / draft.name, [test for test in draft.tests if test.problem]
    assignment = load_assignment(folder.resolve())
    moved = f"{len(draft.tests) - len(stuck)} of its {count(len(draft.tests), 'test')}"
    done = Converted(
        [f"Wrote {folder}, worth {points(assignment.outline.points)} points: {moved} moved."]
    )
    if not differences and len(stuck) < len(draft.tests):
        done.said.append(f"They score {count(tried, 'sample answer')} just as the tests did.")
    try:
        build(assignment)
        done.said.append(f"Wrote {handout_folder(assignment)}.")
    except AutograderError as error:
        done.problems["No handout was made"] = str(error).split("\n")
    done.problems[
        f"Marked by hand until they have checks, and kept in {folder / NOT_MOVED_FILE}"
    ] = [f"{test.question}, worth {points(test.points)}: {test.problem}" for test in stuck]
    done.problems["Scores that differ"] = sorted(differences)
    done.problems["Also"] = draft.notes
    done.problems = {heading: lines for heading, lines in done.problems.items() if lines}
    return done
