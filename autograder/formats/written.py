"""Finds a student's written answers among the handout's own cells."""

import difflib
import re
from collections.abc import Iterator, Sequence

from autograder.model.notebook import Cell, Notebook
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


def written_answer(notebook: Notebook, prompt: str, handout: Sequence[str]) -> str:
    """Return what follows the prompt, up to the next of the handout's cells.

    Where the prompt is gone, return all of the student's own text, so a marker can still find it.
    """
    prompt = prompt.strip()
    cells = [cell for cell in notebook.cells if cell.kind != "raw" or cell.source.strip()]
    texts = [_plain(cell.source) for cell in cells]
    starts = [i for i, text in enumerate(texts) if prompt and prompt in text] or [
        i for i, text in enumerate(texts) if _is_copy(text, prompt)
    ]
    if not starts:
        known = {text.strip() for text in handout}
        own = [t for c, t in zip(cells, texts, strict=True) if c.kind != "code" and t not in known]
        return clip("\n\n".join(filter(None, own)), MAX_ANSWER_CHARS)
    answers: list[str] = []
    for start in starts[:5]:
        # After an edit to the prompt, there is no telling where in its cell the answer begins.
        _, intact, rest = texts[start].partition(prompt)
        answers.append(rest.strip() if intact else texts[start])
        answers += _own_cells(cells[start + 1 :], handout, answered=bool(rest.strip()))
    return clip("\n\n".join(filter(None, answers)), MAX_ANSWER_CHARS)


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
        yield f"```python\n{text}\n```" if cell.kind == "code" and text else text
