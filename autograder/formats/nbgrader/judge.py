"""Judges a submission's notebooks by nbgrader's tests."""

import contextlib
import copy
import functools
import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from msgspec.structs import replace

from autograder.checks.programs import program_of
from autograder.execution.host.failures import StudentFailure
from autograder.execution.host.report import Report
from autograder.execution.host.session import Session, SessionFactory
from autograder.execution.protocol.messages import Tested
from autograder.folders import is_inside
from autograder.formats.nbgrader import autotest
from autograder.formats.nbgrader.course import Course
from autograder.formats.nbgrader.practice import as_released, without_hidden_results
from autograder.formats.nbgrader.restore import Placed, restore
from autograder.formats.nbgrader.run import NotebookRun, is_unclear
from autograder.formats.nbgrader.source import SourceNotebook, answer_names, metadata_of
from autograder.formats.nbgrader.written import written_results
from autograder.formats.redaction import Redacting
from autograder.model.assignment import Assignment
from autograder.model.flags import Flag, FlagKind
from autograder.model.notebook import Cell, Notebook, Unreadable, read_notebook
from autograder.model.results import QuestionResult
from autograder.text import clip

_TAMPERING = re.compile(
    r"^[^#\n]*(\bautograder\.(execution|nose_tools)\b|\b(ast_transformers|set_custom_exc)\b"
    r"|\b(assert_\w+|AssertionError|run_code|run_ast_nodes) *= *(lambda|None|print)\b)",
    re.M,
)
_MOST_OTHER_NOTEBOOKS = 20
_COLLECTING_SECONDS = 60


class NbgraderJudge:
    def __init__(self, assignment: Assignment, sessions: SessionFactory) -> None:
        self._assignment, self._sessions = assignment, sessions
        course: Course = assignment.in_process_tests[0]
        self._solution_files = course.solution_files
        with sessions.open(program_of(assignment, [])) as session:
            session.start()  # Any trouble with the sandbox shows now.
        self.sources = [
            autotest.expanded(n, course, assignment, sessions) for n in course.notebooks
        ]
        self._answers = {source.name: answer_names(source) for source in self.sources}

    def for_practice(self) -> Redacting:
        judge = copy.copy(self)
        judge.sources = list(map(as_released, self.sources))
        judge._solution_failures = {}  # They are for staff, and it would run the solution.
        return without_hidden_results(judge, self.sources)

    def judge_submission(
        self, name: str, notebook: Notebook, files: Mapping[str, bytes]
    ) -> tuple[list[QuestionResult], Report]:
        report = Report()
        scored: list[QuestionResult] = []
        found, others = self._match(name, notebook, files, report)
        placed = {s.name: restore(s, found[s.name]) for s in self.sources if s.name in found}
        for source in self.sources:
            if source.name in found:
                scored += written_results(source, placed[source.name], found[source.name], files)
            else:
                absent = f"{source.name} was not handed in, or could not be read."
                scored += [
                    QuestionResult(c.question, 0, advice=absent) for c in source.cells if c.question
                ]
        for run in self._run_all(placed, files, report):
            scored += [self._weighed(run, number, report) for number in run.tests]
        if self._assignment.outline.losses(q for q in scored if q.score is not None):
            report.flags.update(Flag(FlagKind.OTHER_COPY, clip(other, 100)) for other in others)
        own = (item for items in placed.values() for item in items if _is_the_students(item))
        if any(_TAMPERING.search(item.cell.source[:100_000]) for item in own):
            report.flags.add(Flag(FlagKind.TAMPERING))
        return scored, report

    def _match(
        self, name: str, notebook: Notebook, files: Mapping[str, bytes], report: Report
    ) -> tuple[dict[str, Notebook], list[str]]:
        """Return the student's copy of each notebook, and the names of other copies.

        One that was renamed is known by its cells' ids.
        """
        wanted = {source.name.casefold(): source.name for source in self.sources}
        paths = [path for path in files if path.lower().endswith(".ipynb") and path != name]
        paths.sort(key=lambda path: (PurePosixPath(path).name.casefold() not in wanted, len(path)))
        read = {name: notebook}
        for path in paths[: len(wanted) + _MOST_OTHER_NOTEBOOKS]:
            try:
                read[path] = read_notebook(path, files[path])
            except Unreadable as error:
                if PurePosixPath(path).name.casefold() in wanted:
                    report.flags.add(Flag(FlagKind.NOTEBOOK_UNREADABLE, path, str(error)))
        found: dict[str, Notebook] = {}
        for path in list(read):
            if (own := wanted.get(PurePosixPath(path).name.casefold())) and own not in found:
                found[own] = read.pop(path)
        others = []
        for path, other in read.items():
            is_the_only_one = len(wanted) == 1 and not found
            best = self.sources[0].name if is_the_only_one else self._source_of(other)
            if best and best not in found:
                found[best] = other
            elif _code_in(other) != _code_in(found[best]) if best else len(found) < len(wanted):
                others.append(path)
        return found, others

    def _source_of(self, notebook: Notebook) -> str:
        ids = {str(metadata_of(cell).get("grade_id")) for cell in notebook.cells}
        texts = {cell.source for cell in notebook.cells if cell.source}

        def likeness(source: SourceNotebook) -> int:
            return sum((cell.id in ids) + (source.released(cell) in texts) for cell in source.cells)

        best = max(self.sources, key=likeness)
        return best.name if likeness(best) * 2 >= len(best.cells) else ""

    def _run_all(
        self, placed: dict[str, list[Placed]], files: Mapping[str, bytes], report: Report
    ) -> Iterator[NotebookRun]:
        """Each notebook has a process of its own, and finds the files that the last one wrote."""
        sources, is_trusted = [source for source in self.sources if source.name in placed], True
        for source in sources:
            run = NotebookRun(source, placed[source.name], is_trusted=is_trusted)
            answers = self._answers[source.name]
            with run.open(self._assignment, self._sessions, files, answers) as session:
                run.run()
                if source is not sources[-1]:
                    files = {**files, **_written_by(session)}
            yield run
            is_trusted, several = run.is_trusted, len(self.sources) > 1
            notes = [
                replace(n, text=f"{n.text} (in {source.name})") if several else n
                for n in run.notes()
            ]
            report.add(session.report, notes)

    def _weighed(self, run: NotebookRun, number: int, report: Report) -> QuestionResult:
        test, tested, result = run.tests[number], run.tested.get(number), run.result(number)
        if tested and is_unclear(test, tested):
            value = "False" if tested.result is False else f"{tested.result:g}"
            report.flags.add(Flag(FlagKind.UNCLEAR_RESULT, test.question, value))
        has_failed = test.points and tested and tested.kind not in ("", "NotImplementedError")
        if has_failed and (theirs := self._solution_failures.get(test.question)):
            why = clip(f"{theirs.kind}: {theirs.text}", 200)
            report.flags.add(Flag(FlagKind.SOLUTION_FAILS, test.question, why))
        return result

    @functools.cached_property
    def _solution_failures(self) -> dict[str, Tested]:
        """The solution is run only once a student fails a test. Some courses keep none there."""
        failures: dict[str, Tested] = {}
        for run in self._run_all(self._solutions(), self._solution_files, Report()):
            kinds = [*(t.kind for t in run.tested.values()), *(n.text for n in run.notes())]
            if not any(kind.startswith("NotImplementedError") for kind in kinds):
                failures |= {run.tests[n].question: t for n, t in run.tested.items() if t.kind}
        return failures

    def _solutions(self) -> dict[str, list[Placed]]:
        return {
            source.name: [
                Placed(Cell(n, c.kind, c.source), c) for n, c in enumerate(source.cells, 1)
            ]
            for source in self.sources
        }


def _code_in(notebook: Notebook) -> list[str]:
    return [cell.source for cell in notebook.code]


def _is_the_students(item: Placed) -> bool:
    return item.cell.kind == "code" and not (
        item.original and item.original.source == item.cell.source
    )


def _written_by(session: Session) -> dict[str, bytes]:
    files = None
    with contextlib.suppress(StudentFailure):
        files = getattr(
            session.request("files", "written", seconds=_COLLECTING_SECONDS), "value", None
        )
    return {
        name: data
        for name, data in (files.items() if type(files) is dict else ())
        if type(data) is bytes and is_inside(name)
    }
