"""Renders the feedback page and the class report. Templates escape everything."""

import functools
import re
from collections.abc import Mapping, Sequence
from typing import Any

import jinja2
from markupsafe import Markup, escape

from autograder.model.assignment import Outline, Question
from autograder.model.results import QuestionResult, Result
from autograder.reports import overview
from autograder.reports.grade import Grade
from autograder.reports.written import shown_answer
from autograder.scoring.snapshot import Snapshot
from autograder.scoring.standing import Line, Standing
from autograder.similarity import Pair, rings_of, shared_lines
from autograder.store.gradebook import Gradebook
from autograder.text import count, points, signed

RINGS_WITH_CODE = 30


def _code_spans(text: str) -> Markup:
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


@functools.cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("autograder.reports"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(points=points, signed=signed, code=_code_spans, count_of=count)
    return environment


@functools.lru_cache(2000)
def _verdicts(
    question: Question, result: QuestionResult | None, score: float | None, *lines: Line
) -> Markup:
    """Much of a class has the same verdicts for a question."""
    return Markup(_macros().verdicts(question, result, score, lines))


def _macros() -> Any:
    return templates().get_template("verdicts.html").module


def question_sections(
    book: Gradebook,
    attempt: int,
    questions: Sequence[Question],
    result: Result,
    scores: Mapping[str, float | None],
    comments: Mapping[str, list[Line]],
) -> dict[str, Markup]:
    """By question, for those that have a result or a score."""
    sections = {}
    for question in questions:
        own, score = result.question(question.id), scores.get(question.id)
        lines = comments.get(question.id, ())
        if answer := shown_answer(book, attempt, own):
            sections[question.id] = Markup(_macros().verdicts(question, own, score, lines, answer))
        elif own or score is not None:
            sections[question.id] = _verdicts(question, own, score, *lines)
    return sections


def feedback_page(book: Gradebook, outline: Outline, standing: Standing) -> bytes:
    grade, name = Grade.of(standing), standing.name or standing.student
    sections = question_sections(
        book, standing.attempt.id, outline.questions, grade.result, grade.scores, grade.comments
    )
    template = templates().get_template("feedback.html")
    page = template.render(outline=outline, name=name, grade=grade, sections=sections.values())
    return page.encode()


def report_page(book: Gradebook, snapshot: Snapshot, pairs: Sequence[Pair]) -> bytes:
    def side_by_side(pair: Pair) -> list[list[tuple[str, bool]]]:
        a, b = (book.own_code(snapshot.by_student[s].attempt.id) for s in (pair.first, pair.second))
        marked = [(own, shared_lines(own.text, other.shingles)) for own, other in ((a, b), (b, a))]
        return [
            [(line, n in shared) for n, line in enumerate(own.text.split("\n")[:400])]
            for own, shared in marked
        ]

    def named(student: str) -> str:
        standing = snapshot.by_student.get(student)
        return standing.label if standing else student

    questions, rings = overview.question_stats(snapshot), rings_of(pairs)
    page = (
        templates()
        .get_template("report.html")
        .render(
            outline=snapshot.outline,
            standings=snapshot.standings,
            named=named,
            widespread=overview.widespread_causes(snapshot),
            histogram=overview.histogram(snapshot.standings),
            questions=sorted(questions, key=lambda stats: stats.share),
            groups=overview.failure_groups(snapshot),
            attention=overview.needing_a_person(snapshot, questions),
            rings=rings,
            listings=[side_by_side(ring.closest) for ring in rings[:RINGS_WITH_CODE]],
        )
    )
    return page.encode()
