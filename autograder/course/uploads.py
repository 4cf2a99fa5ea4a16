"""Reads an uploaded file, and refuses one that could only replace a good attempt with nothing."""

import threading
from dataclasses import replace
from pathlib import PurePosixPath

from msgspec import Struct

from autograder.lms.files import File
from autograder.lms.submission import Submission
from autograder.model.assignment import Assignment, Outline
from autograder.model.attempt import Contents, Sender
from autograder.model.notebook import Notebook, Unreadable, read_notebook
from autograder.service.own_files import with_modules
from autograder.service.recognition import identify, words_in
from autograder.store.keys import TOKEN
from autograder.text import clip, listing

_UNPACKED_PER_UPLOADED = 3
_SMALL_BYTES = 1 << 20
_LONGEST_NAME = 100
_large_uploads = threading.Semaphore()
"""They are read one at a time, which bounds the server's memory."""


class BadUpload(Exception):
    """The message is for the student."""


class Expected(Struct, frozen=True):
    """It is stored, so that files can be checked while the assignment itself will not load."""

    notebook_name: str = ""
    landmarks: tuple[str, ...] = ()
    modules: tuple[str, ...] = ()

    @classmethod
    def of(cls, assignment: Assignment) -> Expected:
        names = (name for question in assignment.questions for name in question.names)
        landmarks = assignment.landmarks or tuple(names)
        return cls(assignment.notebook_name, landmarks, tuple(assignment.modules))


def read_upload(file: File, outline: Outline, expected: Expected, upload_mb: int) -> Contents:
    file = file.at(_plain_name(file.path))
    most = (upload_mb << 20) * _UNPACKED_PER_UPLOADED
    if file.size < _SMALL_BYTES and file.suffix != ".zip":
        return _read(file, outline, expected, most)
    with _large_uploads:
        return _read(file, outline, expected, most)


def _plain_name(sent: str) -> str:
    """Some clients send a whole path."""
    name = PurePosixPath(sent.replace("\\", "/")).name.lstrip(".")
    name = "".join(filter(str.isprintable, name))
    while len(name.encode()) > _LONGEST_NAME:
        name = name[1:]
    return name or "upload"


def _read(file: File, outline: Outline, expected: Expected, most_bytes: int) -> Contents:
    contents = Submission(Sender(""), [file]).load(most_bytes, outline.notebooks)
    if contents.refused:
        raise BadUpload(contents.refused.problem)
    # A token that was pasted into a cell would reach the student's group, and the backups.
    files = {name: TOKEN.sub(b"(token removed)", data) for name, data in contents.files.items()}
    asked = {name.casefold() for name in outline.notebooks}
    others = [name for name in files if PurePosixPath(name).name.casefold() in asked]
    notebooks = [_readable(name, files) for name in dict.fromkeys([contents.notebook, *others])]
    _, problem = identify(notebooks[0], outline.questions, expected.notebook_name)
    if problem:
        raise BadUpload(f"{contents.notebook} {problem}.")
    placed = with_modules(expected.modules, files)
    if absent := [module for module in expected.modules if module not in placed]:
        raise BadUpload(f"Your answers in {listing(absent)} are needed too. Hand in a zip of both.")
    code = [cell.source for notebook in notebooks for cell in notebook.code]
    code += [data.decode(errors="replace") for name, data in files.items() if name.endswith(".py")]
    is_named = expected.notebook_name and notebooks[0].assignment_name == expected.notebook_name
    if expected.landmarks and not is_named and words_in(code).isdisjoint(expected.landmarks):
        raise BadUpload(
            f"{contents.notebook} names nothing that {outline.name} asks for. Is it another "
            "assignment's notebook?"
        )
    return replace(contents, files=files)


def _readable(name: str, files: dict[str, bytes]) -> Notebook:
    try:
        return read_notebook(name, files[name])
    except Unreadable as error:
        raise BadUpload(clip(f"{name} {error}.", 500)) from None
