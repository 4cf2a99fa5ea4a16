"""Marks one written question for a whole class, and records every kind of decision."""

import re
from collections import Counter

from flask import abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from autograder.model.assignment import Question
from autograder.reports.written import shown_answer
from autograder.scoring.marking_queue import Answer, MarkingQueue
from autograder.scoring.rubrics import rubric
from autograder.scoring.snapshot import Snapshot
from autograder.scoring.standing import Standing
from autograder.store.decisions import AnyChoice, Mark
from autograder.text import points
from autograder.web.access import STAFF, allow, current_member
from autograder.web.forms import read_choice
from autograder.web.one_assignment import assignment_blueprint, current_ledger, render
from autograder.web.problems import wants_json
from autograder.web.times import zone

pages = assignment_blueprint("marking")
_REUSABLE_COMMENTS = 12
_SCOPE = re.compile(r"|[1-9]\d?/[1-9]\d?|section:.+")


@pages.get("/mark")
@allow(*STAFF)
def mark() -> str:
    """With `move`, it shows the answer that lies that way from `attempt`."""
    book, snapshot, member = current_ledger().book, current_ledger().snapshot, current_member()
    question, scope = _question(snapshot), request.args.get("scope", "")
    if not _SCOPE.fullmatch(scope):
        abort(400, "There is no such share of the marking.")
    queue = MarkingQueue(snapshot, question.id, scope)
    shown = queue.find(request.args.get("attempt", 0, type=int))
    move = request.args.get("move") or ("" if shown else "unmarked")
    with book.transaction():  # Two markers who ask at once get different answers.
        taken = book.claims.of_others(question.id, str(member.number))
        start = shown[0].subject if shown else ""
        found = queue.step(start, move, taken) if move else None
        shown = _shown(queue, found) or shown or _shown(queue, next(iter(queue.answers), None))
        if shown and shown[0].subject not in taken:
            book.claims.take(question.id, str(member.number), member.label, shown[0].subject)
    context = {
        "snapshot": snapshot,
        "question": question,
        "scope": scope,
        "sections": sorted({person.section for person in snapshot.numbers} - {""}),
        "queue": queue,
        "unmarked": sum(answer.waiting is not None for answer in queue.answers),
        "is_at_the_end": move == "unmarked" and found is None,
        "anonymous": request.args.get("anonymous") == "1",
    }
    if shown is None:
        return render("mark.html", standing=None, **context)
    answer, standing = shown
    marks = snapshot.decisions.of_kind(Mark, question.id).items()
    comments = Counter(m.comment for subject, m in marks if m.comment and "attempt" in subject)
    return render(
        "mark.html",
        standing=standing,
        answer=shown_answer(book, standing.attempt.id, standing.written(question.id)),
        position=next((n for n, own in enumerate(queue.answers, 1) if own is answer), 0),
        copies=len({row.attempt.id for row in answer.rows}),
        open_with=taken.get(answer.subject),
        items=rubric(snapshot.outline, snapshot.decisions, question.id),
        comments=[comment for comment, _ in comments.most_common(_REUSABLE_COMMENTS)],
        **context,
    )


def _question(snapshot: Snapshot) -> Question:
    asked = (q for q in snapshot.outline.questions if q.id == request.args["question"] and q.manual)
    return next(asked, None) or abort(404, "No such written question.")


def _shown(queue: MarkingQueue, answer: Answer | None) -> tuple[Answer, Standing] | None:
    return queue.find((answer.waiting or answer.rows[0]).attempt.id) if answer else None


@pages.post("/decide")
@allow(*STAFF)
def decide() -> ResponseReturnValue:
    ledger, form = current_ledger(), request.form
    kind, about, question, choice = read_choice(form, ledger.snapshot, ledger.book, zone())
    seen = form.get("seen", -1, type=int)
    saved = ledger.decide(kind, about, question, choice, seen, current_member().label)
    if not wants_json():
        back = request.referrer or ""
        return redirect(back if back.startswith(request.host_url) else url_for("class.table"), 303)
    if kind != "Mark":
        return {"seen": saved, "notice": "Saved."}
    standing = ledger.snapshot.by_student[about]
    score, notice = points(standing.scores[question]), _notice(standing, question, choice)
    return {"seen": saved, "score": score, "notice": notice}


def _notice(standing: Standing, question: str, mark: AnyChoice | None) -> str:
    if standing.is_overridden(question) or standing.is_overridden(""):
        return "Saved, but it has no effect while an override stands."
    return "Saved." if isinstance(mark, Mark) and mark.is_scored else "Saved, and still unmarked."
