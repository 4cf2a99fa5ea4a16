"""Writes a draft out, and grades its samples by both the old tests and the new checks."""

import dataclasses
import json
import re
import shutil
import time
import tomllib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from autograder.conversion.checks_file import CHECKS_FILE, checks_module, names_for
from autograder.conversion.draft import Draft, Sample, Test
from autograder.conversion.samples import as_notebook
from autograder.errors import AutograderError
from autograder.folders import write_files
from autograder.formats.load import load_assignment
from autograder.formats.master import ILLUSTRATION_TAG
from autograder.model.results import Result
from autograder.model.settings import SETTINGS_FILE
from autograder.service.jobs import grade_files
from autograder.service.local import LocalService, core_count
from autograder.service.setup import prepare
from autograder.service.worker import Setup, WorkerFailed
from autograder.text import clip, points

NOT_MOVED_FILE = "not_moved.md"
_FAILED_CHECK = re.compile(r":(\d+): The reference fails (test_\w+) on seed \d+\. (.*)")
_FAILED_CELL = re.compile(r", cell (\d+), line \d+: The reference fails here\. (.*)")
_PATIENCE = 3
"""A sample is taken to be endless at this multiple of the solution's whole time."""
_SECONDS_FOR_SAMPLES = 60


class Trial:
    def __init__(self, draft: Draft, original: Setup, folder: Path, python: str | None) -> None:
        self._draft, self._original, self._folder, self._python = draft, original, folder, python
        self._left_out: set[int] = set()
        """The cells that the reference has to start without."""

    def settle(self) -> Setup:
        """Write the assignment, with a person marking each test whose check fails the solution."""
        while True:
            self._write()
            sandbox = self._original.containment.sandbox
            setup = prepare(load_assignment(self._folder), sandbox=sandbox, python=self._python)
            try:
                with LocalService(1) as service:
                    service.warm(setup)
                return setup
            except AutograderError as error:
                if not self._learn_from(str(error)):
                    raise

    def _learn_from(self, complaint: str) -> bool:
        named = names_for(self._draft.tests)
        checks = _FAILED_CHECK.findall(complaint)
        lines = (self._folder / CHECKS_FILE).read_text("utf-8").split("\n")
        for line, name, why in checks:
            failing = clip("".join(lines[int(line) - 1 : int(line)]).strip(), 80)
            said = clip(why.removesuffix("AssertionError: "), 150)
            named[
                name
            ].problem = f"Outside the notebook, the solution fails `{failing}`. {said}".strip()
        cells = [
            (int(n), why)
            for n, why in _FAILED_CELL.findall(complaint)
            if int(n) not in self._left_out
        ]
        for number, why in cells[:1]:  # The others may only follow from it.
            self._left_out.add(number)
            self._draft.notes.append(
                f"Cell {number} of the master fails, so it is tagged `illustration`. {why}"
            )
        return bool(checks or cells)

    def _write(self) -> None:
        draft = self._draft
        cells = [
            dataclasses.replace(cell, metadata={"tags": [ILLUSTRATION_TAG]})
            if n in self._left_out
            else cell
            for n, cell in enumerate(draft.cells(), 1)
        ]
        stuck = [_described(test) for test in draft.tests if test.problem]
        made = {
            f"{draft.name}.ipynb": as_notebook(cells),
            CHECKS_FILE: checks_module(draft.tests, draft.files).encode(),
            SETTINGS_FILE: self._settings().encode(),
        }
        made |= (
            {NOT_MOVED_FILE: "\n".join(["# Tests to mark by hand\n", *stuck]).encode()}
            if stuck
            else {}
        )
        shutil.rmtree(self._folder, ignore_errors=True)
        write_files(self._folder, draft.files | made)

    def _settings(self) -> str:
        original = self._original.assignment
        file, late = original.settings_file, original.settings.late
        text = file.read_text("utf-8-sig") if file.exists() else ""
        if original.inherited:
            text = f"packages = {json.dumps(original.settings.packages)}\n{text}"
        if self._draft.formerly:
            text = f"formerly = {json.dumps(self._draft.formerly)}\n{text}"
        if late and "late" not in tomllib.loads(text):
            text += f"\n[late]\ndue = {late.due.isoformat()}\n"
            text += f"percent_per_day = {late.percent_per_day:g}\n"
            text += f"review = {json.dumps(late.review)}\n"
        return text

    def differences(self, converted: Setup) -> tuple[int, list[str]]:
        """Return how many samples were tried, and each question that scores one otherwise."""
        solution, *others = self._draft.samples
        started = time.monotonic()
        old = self._graded(self._original, [solution])
        seconds = time.monotonic() - started
        others = others[: max(3, int(_SECONDS_FOR_SAMPLES / seconds))]
        old += self._graded(_impatient(self._original, seconds), others)
        new = self._graded(_impatient(converted, seconds), samples := [solution, *others])
        found: dict[str, str] = {}
        for sample, before, after in zip(samples, old, new, strict=True):
            for question, difference in self._compare(before, after):
                found.setdefault(question, f"{question}: {sample.description} {difference}.")
        return len(samples), list(found.values())

    def _compare(self, before: Result, after: Result) -> Iterator[tuple[str, str]]:
        tests = self._draft.tests
        for id in {t.question for t in tests} - {t.question for t in tests if t.problem}:
            old, new = before.question(self._draft.old_ids.get(id, id)), after.question(id)
            if old and new and new.score is not None and points(old.score) != points(new.score):
                yield id, f"earned {points(old.score)}, and now earns {points(new.score)}"

    def _graded(self, setup: Setup, samples: list[Sample]) -> list[Result]:
        name, modules = self._draft.notebook, setup.assignment.modules
        own = {path: source.encode() for path, source in modules.items()}
        own |= {path: data for path, data in self._draft.files.items() if isinstance(data, bytes)}
        jobs = [
            (n, partial(grade_files, name, own | {name: s.notebook})) for n, s in enumerate(samples)
        ]
        with LocalService(min(core_count(), len(samples))) as service:
            outcomes = dict(pair for batch in service.run(setup, jobs) for pair in batch)
        results = []
        for _, outcome in sorted(outcomes.items()):
            if isinstance(outcome, WorkerFailed):
                raise AutograderError(str(outcome))
            results.append(outcome.result)
        return results


def _described(test: Test) -> str:
    heading = f"## {test.question}, worth {points(test.points)}"
    return f"{heading}\n\n{test.problem}\n\n```python\n{test.original}\n```\n"


def _impatient(setup: Setup, seconds: float) -> Setup:
    assignment, limit = setup.assignment, seconds * _PATIENCE
    limits = dataclasses.replace(
        assignment.settings.limits, cell_seconds=limit, call_seconds=limit, overruns=1
    )
    outline = replace(assignment.outline, settings=replace(assignment.settings, limits=limits))
    return dataclasses.replace(setup, assignment=replace(assignment, outline=outline))
