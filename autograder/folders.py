"""Folders that are held as a mapping from each file's relative path to its content."""

import contextlib
import hashlib
import io
import shutil
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

GRADEBOOK_FILE = "gradebook.sqlite"
"""It marks a folder of results."""
SHARED_FILE_MODE = 0o404
"""Of a support file that submissions share: read-only, and odd enough to be known in a copy."""

_LONGEST_PATH = 1000

Content = bytes | Path
"""A file's bytes, or where they are, for one that may be too large to hold."""


def read(content: Content) -> bytes:
    return content if isinstance(content, bytes) else content.read_bytes()


def is_program(content: Content) -> bool:
    """A zip or an LMS drops a file's mode, so bytes are judged by how they start."""
    if isinstance(content, bytes):
        return content.startswith((b"#!", b"\x7fELF"))
    return bool(content.stat().st_mode & 0o100)


def is_inside(name: object) -> bool:
    """Whether a name from a student's process is one that a file within a folder can have."""
    if type(name) is not str or "\0" in name or len(name) > _LONGEST_PATH:
        return False
    parts = name.split("/")
    return all(p not in ("", ".", "..") and len(p.encode(errors="replace")) < 256 for p in parts)


def digest_of(content: Content) -> bytes:
    with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def files_in(path: Path) -> Iterator[Path]:
    """Yield it, or every file below it but for hidden ones and Python's caches."""
    if path.is_file():
        yield path
    elif path.is_dir() and not (path / GRADEBOOK_FILE).exists():
        for child in path.iterdir():
            if not child.name.startswith((".", "__pycache__")):
                yield from files_in(child)


def stamp(paths: Iterable[Path]) -> object:
    """Return something that changes whenever a file at or below these paths does."""
    found = {}
    with contextlib.suppress(OSError):  # One that goes meanwhile is a change too.
        for file in (file for path in paths for file in files_in(path)):
            info = file.stat()
            found[file] = info.st_mtime_ns, info.st_size
    return found


def write_files(folder: Path, files: Mapping[str, Content]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, bytes):
            (folder / name).write_bytes(content)
        else:
            shutil.copyfile(content, folder / name)


def zip_files(files: Iterable[tuple[str, bytes]]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if is_program(data) else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
