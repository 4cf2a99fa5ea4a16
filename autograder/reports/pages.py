"""Renders the feedback page and the class report. Templates escape everything."""

import functools
import re
from collections.abc import Sequence
from typing import Any

import jinja2
from markupsafe import Markup, escape

from autograder.model.assignment import Outline, Question
from autograder.model.results import QuestionResult
from autograder.reports import overview
from autograder.scoring.snapshot import Snapshot
from autograder.scoring.standing import Standing
from autograder.similarity import Pair, shared_lines
from autograder.store.gradebook import Gradebook
from autograder.text import count, points

PAIRS_WITH_CODE = 30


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
    environment.filters.update(points=points, code=_code_spans, count_of=count)
    environment.globals.update(verdicts=_verdicts)
    return environment


def student_view(outline: Outline, standing: Standing) -> dict[str, Any]:
    """All that a page or a Gradescope result may draw on."""
    return {
        "assignment": outline.name,
        "questions": outline.questions,
        "name": standing.name or standing.student,
        "result": standing.result.for_student(),
        "scores": standing.scores,
        "total": standing.total,
        "so_far": standing.points_so_far,
        "possible": standing.possible,
        "late_percent": standing.late_percent,
        "is_held": bool(standing.held_by),
        "comments": standing.comments,
    }


@functools.lru_cache(2000)
def _verdicts(
    question: Question, result: QuestionResult | None, score: float | None, *comments: str
) -> Markup:
    """Much of a class has the same verdicts for a question."""
    macros: Any = templates().get_template("verdicts.html").module
    return Markup(macros.verdicts(question, result, score, comments))


def feedback_page(outline: Outline, standing: Standing) -> bytes:
    return (
        templates().get_template("feedback.html").render(student_view(outline, standing)).encode()
    )


def report_page(book: Gradebook, snapshot: Snapshot, pairs: Sequence[Pair]) -> bytes:
    def side_by_side(pair: Pair) -> list[list[tuple[str, bool]]]:
        a, b = (book.own_code(snapshot.by_student[s].attempt.id) for s in (pair.first, pair.second))
        marked = [(own, shared_lines(own.text, other.shingles)) for own, other in ((a, b), (b, a))]
        return [
            [(line, n in shared) for n, line in enumerate(own.text.split("\n")[:400])]
            for own, shared in marked
        ]

    questions = overview.question_stats(snapshot)
    page = (
        templates()
        .get_template("report.html")
        .render(
            outline=snapshot.outline,
            standings=snapshot.standings,
            widespread=overview.widespread_causes(snapshot),
            histogram=overview.histogram(snapshot.standings),
            questions=questions,
            groups=overview.failure_groups(snapshot),
            attention=overview.needing_a_person(snapshot, questions),
            pairs=pairs,
            listings=[side_by_side(pair) for pair in pairs[:PAIRS_WITH_CODE]],
        )
    )
    return page.encode()
