"""Expands AUTOTEST comments into assertions, from the values that the solution gives."""

import hashlib
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from autograder.checks.programs import program_of
from autograder.errors import AuthorError
from autograder.execution.host.session import Session, SessionFactory
from autograder.execution.protocol.messages import Raised
from autograder.formats.nbgrader.course import Course
from autograder.formats.nbgrader.source import SourceCell, SourceNotebook
from autograder.model.assignment import Assignment

_PAUSE = "__import__('otter').Notebook().check({!r})"


def expanded(
    source: SourceNotebook, course: Course, assignment: Assignment, sessions: SessionFactory
) -> SourceNotebook:
    directives = {
        f"{index}:{number}": (cell, line)
        for index, cell in enumerate(source.cells)
        for number, line in enumerate(cell.source.split("\n"))
        if cell.kind == "code" and course.is_directive(line)
    }
    if not directives:
        return source
    pausing = _rewritten(source, {key: _PAUSE.format(key) for key in directives})
    code = [(n, cell.source) for n, cell in enumerate(pausing, 1) if cell.kind == "code"]
    tests: dict[str, str] = {}
    with sessions.open(program_of(assignment, code, course.solution_files)) as session:

        def expand(key: str) -> None:
            if key in directives:
                tests[key] = "\n".join(_Expansion(course, session, *directives[key]).lines())

        session.on_checkpoint = expand
        session.start()
    for key in directives.keys() - tests.keys():
        why = next((f" {note.text}" for note in session.notes), "")
        raise AuthorError(directives[key][0].where, f"The solution never reaches this test.{why}")
    return replace(source, cells=tuple(_rewritten(source, tests)))


def _rewritten(source: SourceNotebook, changes: dict[str, str]) -> Iterator[SourceCell]:
    for index, cell in enumerate(source.cells):
        lines = enumerate(cell.source.split("\n"))
        yield replace(cell, source="\n".join(changes.get(f"{index}:{n}", x) for n, x in lines))


class _Expansion:
    def __init__(self, course: Course, session: Session, cell: SourceCell, line: str) -> None:
        self._templates, self._session, self._cell = course.templates, session, cell
        before, _, snippets = line.partition(course.directive)
        self._is_hashed = course.hashed in before
        self._snippets = [part.strip() for part in snippets.split(";") if part.strip()]

    def lines(self) -> Iterator[str]:
        if setup := self._templates.get("setup"):
            self._shown(setup)
            yield setup
        try:
            yield from (line for snippet in self._snippets for line in self._checks(snippet))
        except (KeyError, TypeError) as error:
            raise AuthorError(self._cell.where, f"autotests.yml lacks {error}.") from None

    def _checks(self, snippet: str) -> Iterator[str]:
        templates, by_type = self._templates, self._templates["templates"]
        kind = self._shown(_filled(templates["dispatch"], snippet=snippet))
        salt = hashlib.sha256(f"{self._cell.source}{snippet}".encode()).hexdigest()[:6]
        for entry in by_type[kind if kind in by_type else "default"]:
            test = _filled(templates["normalize"], snippet=entry["test"])
            test = _filled(templates["hash"], snippet=test, salt=salt) if self._is_hashed else test
            code = _filled(test, snippet=snippet)
            message = _filled(entry["fail"], snippet=snippet).replace('"', '\\"')
            yield _filled(
                templates["check"], snippet=code, value=self._shown(code), message=message
            )

    def _shown(self, code: str) -> str:
        reply = self._session.request("shown", code, seconds=self._session.limits.cell_seconds)
        if isinstance(reply, Raised):
            problem = f"The solution fails `{code}`. {reply.kinds[0]}: {reply.text}"
            raise AuthorError(self._cell.where, problem)
        return str(reply.value).strip('"').strip("'")


def _filled(template: str, **values: Any) -> str:
    import jinja2

    return jinja2.Environment().from_string(template).render(**values)
