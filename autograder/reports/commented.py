"""The student's own notebook, with staff's comments below the cells that they are about."""

import json
from collections.abc import Sequence

from autograder.store.decisions import CellComment


def with_comments(notebook: bytes, comments: Sequence[CellComment]) -> bytes:
    if "cells" not in (document := json.loads(notebook, strict=False)):
        return notebook  # Its format is from before 2015, and the page has the comments.
    cells, has_ids = document["cells"], document.get("nbformat_minor", 0) >= 5
    in_order = sorted(comments, key=lambda comment: (comment.cell, comment.line))
    for number, comment in reversed(list(enumerate(in_order))):
        cell = {"cell_type": "markdown", "metadata": {}, "source": _quoted(comment)}
        cells.insert(comment.cell, cell | ({"id": f"staff-comment-{number}"} if has_ids else {}))
    return json.dumps(document, indent=1).encode()


def _quoted(comment: CellComment) -> str:
    place = f"line {comment.line} of the cell above" if comment.line else "the cell above"
    lines = [f"**Staff comment on {place}**", "", *comment.comment.split("\n")]
    return "\n".join(f"> {line}" for line in lines)
