"""`autograder build`: the students' copy of an assignment, made by Otter Assign."""

import shutil
import tempfile
from pathlib import Path

import nbformat

from autograder.authoring.leaks import find_leaks
from autograder.errors import AutograderError
from autograder.folders import write_files
from autograder.formats.master import read_master
from autograder.formats.otter.bundle import run_otter_assign
from autograder.model.assignment import Assignment

HANDOUTS = Path("assignments")


def make_handout(assignment: Assignment) -> dict[str, bytes]:
    if not assignment.master_name:
        remedy = "" if assignment.path.is_file() else " `autograder convert` makes one."
        raise AutograderError(
            f"{assignment.path.name} has no master to make a handout from.{remedy}"
        )
    master, name = read_master(assignment.master), assignment.handout_name
    with tempfile.TemporaryDirectory() as output:
        run_otter_assign(master, Path(output), is_handout=True)
        handout = _read_folder(Path(output, "student"))
    handout[name] = _finished(handout[name], list(assignment.modules))
    if leaks := find_leaks(master, assignment.modules, handout):
        raise AutograderError("\n  ".join(["The handout would give answers away:", *leaks]))
    return handout


def _finished(notebook: bytes, modules: list[str]) -> bytes:
    """Replace Otter's random cell ids, and drop whatever running the master left in metadata."""
    document = nbformat.reads(notebook.decode(), nbformat.NO_CONVERT)
    document["metadata"].pop("widgets", None)  # Widget state can hold a solution's output.
    for number, cell in enumerate(document["cells"], 1):
        if cell["cell_type"] == "code" and "grader.export(" in cell["source"]:
            cell["source"] = _exporting(cell["source"], modules)
        if "id" in cell:
            cell["id"] = f"cell-{number}"
        for key in ("execution", "executionInfo", "outputId", "ExecuteTime"):
            cell["metadata"].pop(key, None)
    return f"{nbformat.writes(document)}\n".encode()


def _exporting(source: str, modules: list[str]) -> str:
    """Have the zip that a student hands in hold the modules that they filled in."""
    missing = [name for name in modules if name not in source]
    if missing and "files=[" in source:
        return source.replace("files=[", f"files=[{repr(missing)[1:-1]}, ")
    return (
        source.replace("grader.export(", f"grader.export(files={missing}, ") if missing else source
    )


def _read_folder(folder: Path) -> dict[str, bytes]:
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return {
        path.as_posix(): (folder / path).read_bytes()
        for path in paths
        if not {"__pycache__", ".ipynb_checkpoints", ".OTTER_LOG"} & set(path.parts)
    }


def handout_folder(assignment: Assignment) -> Path:
    return HANDOUTS / assignment.path.name


def is_current(assignment: Assignment) -> bool:
    return _read_folder(handout_folder(assignment)) == make_handout(assignment)


def build(assignment: Assignment) -> bool:
    """Write the handout, and return whether anything changed."""
    handout, folder = make_handout(assignment), handout_folder(assignment)
    if assignment.path.is_relative_to(folder.resolve()):
        raise AutograderError(f"The handout would overwrite the master. Move it out of {HANDOUTS}.")
    if _read_folder(folder) == handout:
        return False
    shutil.rmtree(folder, ignore_errors=True)
    write_files(folder, handout)
    return True
