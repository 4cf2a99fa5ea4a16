"""The handout as students download it, with a last cell that hands it in."""

import json
import threading
import zipfile
from importlib import resources
from pathlib import Path

from autograder.course.offering import Offering
from autograder.course.versions import SCRATCH
from autograder.folders import files_in, stamp
from autograder.model.notebook import HAND_IN_ENDS, HAND_IN_STARTS

_LARGE_BYTES = 1 << 20
_made: dict[Path, object] = {}
_making = threading.Lock()


def handout_folder(offering: Offering) -> Path | None:
    """It is what `autograder build` or nbgrader has written, and never holds the solutions."""
    for folder in (Path("assignments", offering.name), Path("release", offering.name)):
        source = offering.version.assignment.path if offering.version else Path(offering.entry)
        if folder.is_dir() and not source.resolve().is_relative_to(folder.resolve()):
            return folder
    return None


def handout_zip(offering: Offering, folder: Path, server: str) -> Path:
    path, state = SCRATCH.resolve() / f"{offering.name}.zip", (server, stamp([folder]))
    with _making:
        if _made.get(path) != state:
            _write(draft := path.with_suffix(".part"), offering, folder, server)
            draft.replace(path)
            _made[path] = state
    return path


def _write(path: Path, offering: Offering, folder: Path, server: str) -> None:
    files = {file.relative_to(folder).as_posix(): file for file in sorted(files_in(folder))}
    outline = offering.ledger.frame.outline
    found = [name for name in files if name.endswith(".ipynb") and "/" not in name]
    notebooks = [n for n in (*outline.notebooks, f"{outline.name}.ipynb") if n in files] or found
    notebooks = list(dict.fromkeys(notebooks))
    large = [name for name, file in files.items() if file.stat().st_size > _LARGE_BYTES]
    large = [name for name in large if not name.endswith((".ipynb", ".py"))]
    source = hand_in_cell(server, offering.name, notebooks, large, offering.expected.modules)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, file in files.items():
            if name in notebooks:
                archive.writestr(f"{offering.name}/{name}", with_cell(file.read_bytes(), source))
            else:
                archive.write(file, f"{offering.name}/{name}")


def hand_in_cell(
    server: str, assignment: str, notebooks: list[str], large: list[str], modules: tuple[str, ...]
) -> str:
    """The cell names the modules, so it finds them as it does any file of the student's."""
    code = resources.files("autograder.course").joinpath("hand_in_cell.py").read_text("utf-8")
    call = f"_hand_in({server!r}, {assignment!r}, {notebooks!r}, large={large!r})"
    also = [f"# It takes {', '.join(modules)} too."] if modules else []
    return "\n".join([HAND_IN_STARTS, *also, code[code.index("def ") :], call, HAND_IN_ENDS])


def with_cell(notebook: bytes, source: str) -> bytes:
    document = json.loads(notebook)
    metadata = {"editable": False, "jupyter": {"source_hidden": True}}
    cell: dict[str, object] = {
        "cell_type": "code",
        "metadata": metadata,
        "outputs": [],
        "execution_count": None,
    }
    if document.get("nbformat_minor", 0) >= 5:
        cell["id"] = "hand-in"
    kept = [old for old in document["cells"] if HAND_IN_STARTS not in "".join(old["source"])]
    document["cells"] = [*kept, cell | {"source": source.splitlines(keepends=True)}]
    return f"{json.dumps(document, indent=1, ensure_ascii=False)}\n".encode()
