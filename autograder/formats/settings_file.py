"""Reads assignment.toml, and says where in it a mistake is."""

import dataclasses
import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec

from autograder.errors import AuthorError
from autograder.model.limits import Limits
from autograder.model.settings import (
    GradescopeSettings,
    LatePolicy,
    QuestionSettings,
    RubricItem,
    Settings,
    Waiver,
)
from autograder.text import suggest

_LIMITS = [field.name for field in dataclasses.fields(Limits)]
_TABLES = (Settings, QuestionSettings, LatePolicy, GradescopeSettings, RubricItem, Waiver)
_KEYS = [*_LIMITS, *(key for table in _TABLES for key in table.__struct_fields__)]


def read_settings(path: Path) -> Settings:
    if not path.exists():
        return Settings()
    try:
        table: dict[str, Any] = tomllib.loads(path.read_text("utf-8-sig"))
        settings = msgspec.convert(table, Settings)
    except msgspec.ValidationError as error:
        keys = re.findall(r"[\w-]+", " ".join(re.findall(r"`([^`]*)`", str(error))))
        if unknown := re.search(r"unknown field `(.*?)`", str(error)):
            raise _unknown(path, unknown[1]) from None
        named = [key for key in keys if key in _KEYS and key != "late"] or ["late"]
        problem = re.sub(r" - at `\$\.(.*)`", r", at `\1`.", str(error))
        raise AuthorError(locate(path, named[-1]), problem) from None
    except ValueError as error:
        raise AuthorError(path, str(error)) from None
    for key, value in table.get("limits", {}).items():
        if key not in _LIMITS:
            raise _unknown(path, key)
        if not 0 < value < 1e9:
            raise AuthorError(locate(path, key), f"`{key}` must be a number above 0.")
    return settings


def _unknown(path: Path, key: str) -> AuthorError:
    near = " It belongs in another table." if key in _KEYS else suggest(key, _KEYS)
    return AuthorError(locate(path, key), f"`{key}` is not a setting here.{near}")


def locate(path: Path, key: str) -> str:
    """Return path:line of the first line that sets this key or opens its table."""
    pattern = re.compile(rf"^[^#]*?(?<![\w-]){re.escape(key)}[\"']?\s*[=\].]")
    lines = path.read_text("utf-8-sig").splitlines() if path.exists() else []
    return f"{path}:{next((n for n, line in enumerate(lines, 1) if pattern.match(line)), 1)}"
