"""Keeps one copy of an assignment's support files, for all the submissions of a run."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from autograder.errors import AutograderError
from autograder.folders import SHARED_FILE_MODE, Content, is_program, write_files


@contextlib.contextmanager
def staged(files: Mapping[str, Content]) -> Iterator[str | None]:
    """Yield their folder. It is beside the workspaces, so that those can link to its files."""
    if not files:
        yield None
        return
    with tempfile.TemporaryDirectory(prefix="autograder-") as folder:
        try:
            write_files(Path(folder), files)
        except OSError as error:
            problem = f"The assignment's files could not be copied to {folder}: {error.strerror}."
            raise AutograderError(problem) from None
        for name, content in files.items():
            runnable = 0o101 if is_program(content) else 0
            os.chmod(os.path.join(folder, name), SHARED_FILE_MODE | runnable)
        yield folder


def copy_into(folder: Path, support: str) -> None:
    """For a process with no gate, which alone can copy a shared file as it is written to."""

    def copy(source: str, target: str) -> None:
        shutil.copyfile(source, target)
        os.chmod(target, 0o755 if is_program(Path(source)) else 0o644)

    shutil.copytree(support, folder, copy_function=copy, dirs_exist_ok=True)


def size_of(support: str) -> tuple[int, int]:
    sizes = [path.stat().st_size for path in Path(support).rglob("*")]
    return sum(sizes), len(sizes)
