"""Reads course.toml, in the working folder."""

import re
import tomllib
from collections import Counter
from pathlib import Path

import msgspec

from autograder.errors import AuthorError, AutograderError
from autograder.formats.settings_file import locate
from autograder.model.course import COURSE_FILE, Category, CourseSettings, FeedbackLimit
from autograder.store.course import CourseStore
from autograder.text import suggest

RESULTS = Path("results")
DEFAULT_PORT = 8000
_KEYS = [key for own in (CourseSettings, FeedbackLimit, Category) for key in own.__struct_fields__]


def read_course() -> CourseSettings:
    path = Path(COURSE_FILE)
    if not path.is_file():
        raise AutograderError(
            f"There is no {COURSE_FILE} here. Run this in the course's folder, with that file "
            'holding a line such as: assignments = ["hw1"]'
        )
    try:
        settings = msgspec.convert(tomllib.loads(path.read_text("utf-8-sig")), CourseSettings)
    except ValueError as error:
        if unknown := re.search(r"unknown field `(.*?)`", str(error)):
            problem = f"`{unknown[1]}` is not a setting here.{suggest(unknown[1], _KEYS)}"
            raise AuthorError(locate(path, unknown[1]), problem) from None
        raise AuthorError(path, str(error).replace("`$.", "`")) from None
    for name, times in Counter(map(name_of, settings.assignments)).items():
        if times > 1:
            raise AuthorError(locate(path, "assignments"), f"Two assignments are named `{name}`.")
    weighed = [entry for own in settings.categories.values() for entry in own.assignments]
    for entry in {*settings.unopened, *weighed} - set(settings.assignments):
        problem = f"`{entry}` is not under `assignments`.{suggest(entry, settings.assignments)}"
        raise AuthorError(path, problem)
    for entry in (entry for entry, times in Counter(weighed).items() if times > 1):
        raise AuthorError(path, f"`{entry}` is in the categories twice.")
    return settings


def name_of(entry: str) -> str:
    """An entry is whatever `grade` takes. Addresses and pages use only its last part."""
    return Path(entry).name.removesuffix(".zip")


def open_store() -> CourseStore:
    read_course()
    return CourseStore(RESULTS)


def address_of(settings: CourseSettings, store: CourseStore) -> str:
    served_at = store.fact("served at") or f"http://127.0.0.1:{DEFAULT_PORT}"
    return str(settings.address or served_at).rstrip("/")
