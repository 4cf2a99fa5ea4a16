"""What a written answer shows besides its text: pictures, and its code cells' outputs."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from autograder.model.notebook import Cell, Notebook

_PICTURE = re.compile(r"""(?:\]\(|src=["']?)(?:\./)?([^)"'\s>]{1,500})""")
_DATA_URL = re.compile(r"data:(image/[\w+.-]+);base64,([\w+/=]+)")


def fenced(code: str) -> str:
    return f"```python\n{code}\n```"


def cells_shown_in(answer: str, notebook: Notebook) -> list[Cell]:
    """Return the code cells of an answer that have outputs."""
    return [c for c in notebook.code if c.outputs and fenced(c.source.strip()) in answer]


def without_pasted_pictures(text: str) -> tuple[str, dict[str, Any]]:
    """Colab pastes a picture into the text itself. Make each an attachment, as Jupyter does."""
    pasted = {}

    def lift(found: re.Match[str]) -> str:
        name = f"pasted-{hashlib.sha256(found[2].encode()).hexdigest()[:16]}"
        pasted[name] = {found[1]: found[2]}
        return f"attachment:{name}"

    return _DATA_URL.sub(lift, text), pasted


def linked_files(answer: str) -> list[str]:
    return list(map(unquote, _PICTURE.findall(answer)))


def attachments_in(answer: str, notebook: Notebook) -> list[tuple[str, Any]]:
    """Return each pasted picture that an answer may show, with its name.

    Jupyter gives every cell's first picture the same name, so a cell whose whole text is in the
    answer is preferred.
    """
    naming = [
        cell
        for cell in notebook.cells
        if any(f"attachment:{name}" in unquote(answer) for name in cell.attachments)
    ]
    within = [cell for cell in naming if cell.source.strip() in answer]
    return [picture for cell in within or naming for picture in cell.attachments.items()]


def pictures_digest(answer: str, notebook: Notebook, files: Mapping[str, bytes]) -> str:
    """Sum up the pictures in an answer, pasted or in files beside it. With none, it is empty."""
    pictures = [repr(data).encode() for _, data in attachments_in(answer, notebook)]
    pictures += [files[name] for name in linked_files(answer) if name in files]
    return hashlib.sha256(b"".join(pictures)).hexdigest() if pictures else ""
