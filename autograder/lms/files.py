"""Lists the files in folders and zips. Nothing is unpacked to disk, and no link is followed."""

import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from autograder.model.notebook import Unreadable
from autograder.text import clip

OTTER_EXPORT_MARK = "__zip_filename__"
_CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "Thumbs.db", "desktop.ini"}
_MAX_PATH_BYTES, _MAX_NAME_BYTES, _MAX_FOLDER_DEPTH = 2000, 255, 40


@dataclass(frozen=True, slots=True)
class File:
    parts: tuple[str, ...]
    size: int
    read: Callable[[], bytes]
    refusal: str = ""
    """Why it will not be read, as the end of a sentence about it."""

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def suffix(self) -> str:
        name = self.parts[-1].lower()
        # Browsers add these when they save a notebook.
        return ".ipynb" if name.endswith((".ipynb.txt", ".ipynb.json")) else Path(name).suffix

    def at(self, *parts: str) -> File:
        return replace(self, parts=parts)


def _is_clutter(name: str) -> bool:
    return name in _CLUTTER or (name.startswith(".") and name != "..")


def from_disk(path: Path) -> File:
    return File((clip(path.name, 999),), path.stat().st_size, partial(_read_disk, str(path)))


def _read_disk(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise Unreadable(f"could not be read ({error.strerror})") from error


def in_folder(folder: str, skip: Path, parents: tuple[str, ...] = ()) -> Iterator[File]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        parts = (*parents, clip(entry.name, 999))
        if _is_clutter(entry.name) or entry.path == str(skip):
            continue
        if entry.is_file(follow_symlinks=False):
            yield File(parts, entry.stat().st_size, partial(_read_disk, entry.path))
        elif not entry.is_dir(follow_symlinks=False):
            yield File(parts, 0, bytes, "is a link or a special file, which is never followed")
        elif len(parts) > _MAX_FOLDER_DEPTH or not os.access(entry.path, os.R_OK | os.X_OK):
            yield File((*parts, "*"), 0, bytes, "cannot be listed, or is nested too deeply")
        else:
            yield from in_folder(entry.path, skip, parts)


def in_zip(archive: zipfile.ZipFile) -> Iterator[File]:
    for info in archive.infolist():
        name = info.filename.replace("\\", "/")
        parts = tuple(part for part in name.split("/") if part not in ("", "."))
        if parts and not name.endswith("/") and not any(map(_is_clutter, parts)):
            read = partial(_read_member, archive, info)
            yield File(parts, info.file_size, read, _refusal(name, parts, info))


def _refusal(name: str, parts: tuple[str, ...], info: zipfile.ZipInfo) -> str:
    if name.startswith("/") or ".." in parts or name[1:2] == ":":
        return "points outside its archive"
    if stat.S_ISLNK(info.external_attr >> 16):
        return "is a link, which is never followed"
    longest = max(len(part.encode()) for part in parts)
    if longest > _MAX_NAME_BYTES or len(name.encode()) > _MAX_PATH_BYTES:
        return "has too long a name"
    if len(parts) > _MAX_FOLDER_DEPTH:
        return "is nested too deeply"
    if info.flag_bits & 1:
        return "is protected by a password"
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "uses an unusual kind of compression"  # zipfile cannot bound what these expand to.
    return ""


def _read_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(info) as member:
            return member.read(info.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError) as error:
        raise Unreadable(f"is damaged in its archive ({error})") from error
