"""Finds a student's written answers among the handout's own cells."""

import difflib
import re
from collections.abc import Sequence

from autograder.notebook import Notebook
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
    answers = []
    for start in starts[:5]:
        answers.append(texts[start].partition(prompt)[2].strip())
        for cell, text in zip(cells[start + 1 :], texts[start + 1 :], strict=True):
            closes = "END QUESTION" in cell.source or text.startswith("## Submission")
            if closes or any(_is_copy(text, original) for original in handout):
                break
            answers.append(f"```python\n{text}\n```" if cell.kind == "code" and text else text)
    return clip("\n\n".join(filter(None, answers)), MAX_ANSWER_CHARS)
