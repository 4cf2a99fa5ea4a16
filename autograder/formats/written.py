"""Finds a student's written answers among the handout's own cells."""

import difflib
import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence

from autograder.model.assignment import Question
from autograder.model.notebook import Cell, Notebook
from autograder.model.pictures import (
    cells_shown_in,
    fenced,
    pictures_digest,
    without_pasted_pictures,
)
from autograder.model.results import QuestionResult
from autograder.text import clip

MAX_ANSWER_CHARS = 50_000
_OTTER_ADDITIONS = re.compile(
    r"<!-- (BEGIN|END) QUESTION -->|_Points:_ [\d.]+"
    r"|_?Type your answer here, replacing this text\._?"
)


def _plain(text: str) -> str:
    return _OTTER_ADDITIONS.sub("", text).strip()


def _is_copy(text: str, original: str) -> bool:
    words, known = text.split()[:2000], original.split()
    return bool(known) and difflib.SequenceMatcher(None, words, known, False).ratio() > 0.8


def written_result(
    notebook: Notebook, files: Mapping[str, bytes], question: Question, handout: Sequence[str]
) -> QuestionResult:
    return answer_result(question.id, _written_answer(notebook, question, handout), notebook, files)


def answer_result(
    question: str, answer: str, notebook: Notebook, files: Mapping[str, bytes]
) -> QuestionResult:
    unseen = pictures_digest(answer, notebook, files)
    saved = [cell.outputs for cell in cells_shown_in(answer, notebook)]
    outputs = hashlib.sha256(ascii(saved).encode()).hexdigest() if saved else ""
    answer, pasted = without_pasted_pictures(answer)
    unseen = unseen or "".join(pasted)
    if len(answer) > MAX_ANSWER_CHARS:
        unseen = hashlib.sha256(f"{unseen} {answer}".encode()).hexdigest()
    text = clip(answer, MAX_ANSWER_CHARS)
    return QuestionResult(question, None, answer=text, unseen=unseen, outputs=outputs)


def _written_answer(notebook: Notebook, question: Question, handout: Sequence[str]) -> str:
    """Return what follows the prompt, up to the next of the handout's cells.

    Where the prompt is gone, return all of the student's own text, so a marker can still find it.
    """
    prompt = question.prompt.strip()
    cells = [cell for cell in notebook.cells if cell.kind != "raw" or cell.source.strip()]
    texts = [_plain(cell.source) for cell in cells]
    starts = [i for i, text in enumerate(texts) if prompt and prompt in text] or [
        i for i, text in enumerate(texts) if _is_copy(text, prompt)
    ]
    if not starts:
        known = {text.strip() for text in handout}
        own = [t for c, t in zip(cells, texts, strict=True) if c.kind != "code" and t not in known]
        return "\n\n".join(filter(None, own))
    answers: list[str] = []
    for start in _this_questions(starts, texts, question, handout)[:5]:
        # After an edit to the prompt, there is no telling where in its cell the answer begins.
        _, intact, rest = texts[start].partition(prompt)
        answers.append(rest.strip() if intact else texts[start])
        answers += _own_cells(cells[start + 1 :], handout, answered=bool(rest.strip()))
    return "\n\n".join(filter(None, answers))


def _this_questions(
    starts: list[int], texts: list[str], question: Question, handout: Sequence[str]
) -> list[int]:
    """Choose among the places where the prompt stands, if other questions end in it too."""
    in_handout = [n for n, text in enumerate(handout) if question.prompt.strip() in text]
    if len(in_handout) < 2 or question.prompt_position not in in_handout:
        return starts
    if len(starts) == len(in_handout):
        return [starts[in_handout.index(question.prompt_position)]]
    # One has been deleted or copied, so each is known by the handout's cell that comes before it.
    own_lead = handout[question.prompt_position - 1].strip() if question.prompt_position else ""
    leads = {text.strip() for text in handout} - {question.prompt.strip()}

    def lead(start: int) -> str:
        return next((text for text in reversed(texts[:start]) if text in leads), "")

    others = {handout[n - 1].strip() for n in in_handout if n != question.prompt_position}
    own = [start for start in starts if lead(start) == own_lead]
    return own or [start for start in starts if lead(start) not in others]


def _own_cells(cells: Sequence[Cell], handout: Sequence[str], *, answered: bool) -> Iterator[str]:
    """The cell that ends a question looks blank, so an answer may be in it, or just below."""
    closed = False
    for cell in cells:
        text = _plain(cell.source)
        if "END QUESTION" in cell.source:
            closed = True
            for own in handout:  # Otter joins the mark to whatever text comes next.
                text = text.replace(own.strip(), "").strip()
            if not text and (answered or _plain(cell.source)):
                return
        elif closed and answered:
            return
        if text.startswith("## Submission") or any(_is_copy(text, own) for own in handout):
            return
        if closed and (cell.kind == "code" or "BEGIN QUESTION" in cell.source):
            return
        answered = answered or bool(text)
        yield fenced(text) if cell.kind == "code" and text else text
