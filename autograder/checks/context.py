"""What the checks' fixtures stand for: the notebook under test, and a reference of its own."""

import contextlib
import zlib
from collections.abc import Iterator
from typing import Any

from autograder.checks.assertions import as_plain
from autograder.checks.memo import Memo, key_of
from autograder.checks.notebook_proxy import Namespace, NotebookProxy
from autograder.checks.observations import NotebookOutput
from autograder.checks.programs import reference_program
from autograder.checks.reference import Reference
from autograder.checks.transcript import Uses
from autograder.errors import AuthorError
from autograder.execution.child import seeding
from autograder.execution.host.session import Program, Session, SessionFactory
from autograder.model.assignment import Assignment


class CheckContext:
    def __init__(
        self, assignment: Assignment, student: NotebookProxy, reference: Reference, seed: int
    ) -> None:
        self.assignment, self.seed = assignment, seed
        self.folder = assignment.path
        """As pytest spells it, which may be through a link."""
        self.student, self.reference = student, reference
        self.student_names, self.reference_names = Namespace(student), Namespace(reference)
        self.output = NotebookOutput(student)
        self.fixture_uses: dict[str, Uses] = {}
        """What each fixture that outlasts a case took from the notebook."""

    def begin(self, question: str, case: str) -> None:
        self.case_seed = [self.seed, zlib.crc32(case.encode())]
        seeding.seed_everything(seeding.derived("check", *self.case_seed))
        settings = self.assignment.settings.for_question(question)
        for subject in (self.student, self.reference):
            subject.begin(question, settings, zlib.crc32(repr(self.case_seed).encode()))

    def note_shared_fixture(self, name: str) -> None:
        self.fixture_uses[name] = Uses() | self.student.transcript.uses

    def same_rules(self, first: str, second: str) -> bool:
        """Whether two questions put the same conditions on the student's code."""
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
        yield CheckContext(assignment, proxy, Reference(reference, memo), seed)


def require_clean_start(assignment: Assignment, reference: Session) -> None:
    reference.start()
    if failures := reference.progress.failures:
        where = f"{assignment.master}, cell {failures[0].cell}, line {failures[0].line}"
        raise AuthorError(where, f"The reference fails here. {failures[0].text}")
