"""What the checks' fixtures stand for: the notebook under test, and a reference of its own."""

import contextlib
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from autograder.checks.assertions import as_plain
from autograder.checks.memo import Memo, key_of
from autograder.checks.namespace import Namespace
from autograder.checks.notebook_proxy import NotebookProxy
from autograder.checks.observations import NotebookOutput
from autograder.checks.programs import reference_program
from autograder.checks.reference import Reference
from autograder.checks.transcript import Uses
from autograder.errors import AuthorError, AutograderError
from autograder.execution.child import seeding
from autograder.execution.host.session import Program, Session, SessionFactory
from autograder.model.assignment import Assignment


class CheckContext:
    def __init__(
        self,
        assignment: Assignment,
        student: NotebookProxy,
        reference: Reference,
        seed: int,
        is_small: bool = False,
    ) -> None:
        self.assignment, self.seed, self.is_small = assignment, seed, is_small
        self.folder = assignment.path
        """As pytest spells it, which may be through a link."""
        self.student, self.reference = student, reference
        self.student_names, self.reference_names = Namespace(student), Namespace(reference)
        self.output = NotebookOutput(student)
        self.fixture_uses: dict[str, Uses] = {}
        """What each fixture that outlasts a case took from the notebook."""
        self.changing: set[str] = set()
        """The questions with a value that later cells change, in the notebook or the master."""

    def begin(self, question: str, case: str) -> None:
        self.case_seed = [self.seed, zlib.crc32(case.encode())]
        seeding.seed_everything(seeding.derived("check", *self.case_seed))
        settings = self.assignment.settings.for_question(question)
        for subject in (self.student, self.reference):
            subject.begin(question, settings, zlib.crc32(repr(self.case_seed).encode()))

    def note_fixture(self, name: str, value: Any) -> None:
        """Have pytest's own fixtures reach into both processes."""
        if name == "tmp_path":
            self.student.loans.share(value, withheld=self.reference.loans.share(value, {}))
        self.student.echoes |= name in ("capsys", "capfd")

    def hand_over(self, path: str | Path, name: str = "") -> str:
        file, name = self.folder / path, name or Path(path).name
        if not file.is_file():
            raise AutograderError(f"There is no file {file} to hand over.")
        if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
            raise AutograderError(f"`{name}` is not a path beside the notebook.")
        for subject in (self.student, self.reference):
            subject.loans.hand_over(file, name)
        return name

    def note_shared_fixture(self, name: str) -> None:
        self.fixture_uses[name] = Uses() | self.student.transcript.uses

    def same_rules(self, first: str, second: str) -> bool:
        """Whether two questions put the same conditions on the student's code, and see the same."""
        if first != second and self.changing.intersection([first, second]):
            return False
        a, b = map(self.assignment.settings.for_question, (first, second))
        return (a.forbid, a.call_seconds) == (b.forbid, b.call_seconds)

    def match_on(self, *values: Any) -> None:
        """They leave this process, so only plain data is kept as it is."""
        plain = (value if key_of(value) else repr(value) for value in map(as_plain, values))
        self.student.keep(self.student.transcript.evidence, *plain)


@contextlib.contextmanager
def open_context(
    assignment: Assignment, sessions: SessionFactory, program: Program, seed: int, memo: Memo
) -> Iterator[CheckContext]:
    with (
        sessions.open(program) as student,
        sessions.open(reference_program(assignment)) as reference,
    ):
        proxy = NotebookProxy(student, memo.expectations, is_trial=memo.filling)
        context = CheckContext(assignment, proxy, Reference(reference, memo), seed)
        context.changing = {question for question, _ in memo.earlier_readings}
        yield context


def require_clean_start(assignment: Assignment, reference: Session) -> None:
    reference.start()
    failures = reference.progress.failures
    if problems := [
        (assignment.where(note.cell, note.line), f"The reference fails here. {note.text}")
        for note in failures
    ]:
        raise AuthorError.of_all(problems)
