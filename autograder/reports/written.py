"""Shows a written answer as its notebook did, with its pictures and its cells' outputs."""

import base64
import mimetypes
from typing import Any

from markupsafe import Markup

from autograder.model.notebook import Notebook, Unreadable, read_notebook
from autograder.model.pictures import (
    attachments_in,
    cells_shown_in,
    fenced,
    linked_files,
    without_pasted_pictures,
)
from autograder.model.results import QuestionResult
from autograder.store.gradebook import Gradebook


def notebooks_of(book: Gradebook, attempt: int, *, every: bool) -> dict[str, Notebook]:
    found = {}
    for name, data in book.notebooks(attempt, every=every):
        try:
            found[name] = read_notebook(name, data)
        except Unreadable:
            found[name] = Notebook([])
    return found


def shown_answer(book: Gradebook, attempt: int, written: QuestionResult | None) -> Markup:
    if not (written and written.answer):
        return Markup()
    from autograder.reports.rendering import markdown, outputs  # They are slow to import.

    if not (written.unseen or written.outputs):
        return markdown(written.answer)
    notebooks = notebooks_of(book, attempt, every=True).values()
    notebook = Notebook([cell for own in notebooks for cell in own.cells])
    pictures = _pictures(book, attempt, written.answer, notebook)
    parts, rest = [], written.answer
    for cell in cells_shown_in(rest, notebook):
        before, code, after = rest.partition(fenced(cell.source.strip()))
        if code:
            parts.append(markdown(before + code, pictures))
            parts += [Markup('<div class="output">{}</div>').format(own) for own in outputs(cell)]
            rest = after
    return Markup().join([*parts, markdown(rest, pictures)])


def _pictures(book: Gradebook, attempt: int, answer: str, notebook: Notebook) -> dict[str, Any]:
    pictures = dict(attachments_in(answer, notebook))
    for cell in notebook.cells:
        pictures |= without_pasted_pictures(cell.source)[1]
    names = [name for name in linked_files(answer) if not name.startswith("attachment:")]
    files = book.contents(attempt).files if names else {}
    for name in files.keys() & names:
        pictures[name] = {mimetypes.guess_type(name)[0]: base64.b64encode(files[name]).decode()}
    return pictures
