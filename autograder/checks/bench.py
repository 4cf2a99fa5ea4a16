"""The workbench that checks run on: a warm parent, the reference, and the notebook under test."""

import zlib
from collections.abc import Iterable, Mapping
from typing import Any

from autograder.assignment.model import Assignment
from autograder.channel.script import Script
from autograder.checks.memo import Memo
from autograder.checks.observations import NotebookOutput
from autograder.checks.subject import Namespace, Subject
from autograder.errors import AuthorError
from autograder.notebook import MAX_CELLS, Notebook
from autograder.session.launcher import Launcher
from autograder.session.session import Session

Cells = Iterable[tuple[int, str]]
VARIANT_CELL = MAX_CELLS + 1
"""The number of a cell that is run after the master, to replace one of its answers."""


class Bench:
    def __init__(self, assignment: Assignment, launcher: Launcher) -> None:
        self.assignment = assignment
        self.folder = assignment.path
        """As pytest spells it, which may be through a link."""
        self.seed = assignment.settings.seed
        self.memo = Memo()
        self._launcher = launcher
        self.reference = Subject(self.open(assignment.reference), self.memo)
        self.reference_names = Namespace(self.reference)

    def open(self, cells: Cells, files: Mapping[str, bytes] = {}) -> Session:
        assignment, rules = self.assignment, self.assignment.outline.otter
        script = Script(
            list(cells),
            assignment.settings.seed,
            forgiving=rules is None,
            functions=[name for question in assignment.questions for name in question.functions],
            cell_seed=rules.seed if rules else None,
            seed_variable=rules.seed_variable if rules else None,
        )
        # First and last: the assignment's files win, over one of the same name or one in the way.
        files = {**assignment.support_files, **files, **assignment.support_files}
        return Session(self._launcher, assignment.settings.limits, script, files)

    def open_notebook(self, notebook: Notebook, files: Mapping[str, bytes]) -> Session:
        cells = []
        for cell in notebook.cells:
            if {"otter_ignore", "skip-execution"} & set(map(str, cell.tags)):
                continue
            if cell.kind == "code" and not cell.otter.get("ignore"):
                cells.append((cell.number, cell.source))
            if self.assignment.otter_tests and isinstance(tests := cell.otter.get("tests"), list):
                checks = [f"__import__('otter').Notebook().check({str(t)!r})" for t in tests]
                # Numbered past any real cell, so that the student is not told of it.
                cells.append((MAX_CELLS + cell.number, "\n".join(checks)))
        return self.open(cells, files)

    def open_variant(self, cell: str) -> Session:
        return self.open([*self.assignment.reference, (VARIANT_CELL, cell)])

    def start_reference(self) -> None:
        self.reference.session.start()
        if failures := self.reference.session.progress.failures:
            where = f"{self.assignment.master}, cell {failures[0].cell}, line {failures[0].line}"
            raise AuthorError(where, f"The reference fails here. {failures[0].text}")

    def examine(self, session: Session) -> None:
        """Make this the notebook that the `student` fixture stands for."""
        self.student = Subject(session, self.memo if session is self.reference.session else None)
        self.student_names = Namespace(self.student)
        self.output = NotebookOutput(self.student)
        self.reference.session.renew()

    def begin(self, question: str, case: str) -> None:
        self.case_seed = [self.seed, zlib.crc32(case.encode())]
        settings = self.assignment.settings.for_question(question)
        for subject in (self.student, self.reference):
            subject.begin(question, settings, zlib.crc32(repr(self.case_seed).encode()))

    def same_rules(self, first: str, second: str) -> bool:
        """Whether two questions put the same conditions on the student's code."""
        a, b = map(self.assignment.settings.for_question, (first, second))
        return (a.forbid, a.call_seconds) == (b.forbid, b.call_seconds)

    def match_on(self, *values: Any) -> None:
        self.student.keep(self.student.transcript.evidence, *values)

    def close(self) -> None:
        self.reference.session.close()
