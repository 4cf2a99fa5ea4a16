"""Someone on the roster."""

import re
import unicodedata
from dataclasses import dataclass


def squash(text: str) -> str:
    """Keep only what survives retyping and file naming: letters and digits, without case."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def loose_id(text: str) -> str:
    """Undo what spreadsheets do to ids: lost zeros, a trailing .0, and quoting to keep it text."""
    return re.sub(r"\.0+$", "", text.strip("#'=\" ").casefold()).lstrip("0") or text


@dataclass(frozen=True, eq=False)
class Person:
    ids: dict[str, str]
    """By squashed column name, the most telling first."""
    name: str
    group: str
    row: list[str]
    section: str = ""

    @property
    def id(self) -> str:
        """What this roster calls them. The gradebook has a number that outlasts any roster."""
        return next(iter(self.ids.values()), self.name)
