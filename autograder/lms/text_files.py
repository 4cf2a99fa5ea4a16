"""Turns a roster's bytes into text, and never guesses at a name."""

import re

import charset_normalizer

from autograder.errors import AutograderError

MAX_BYTES = 100 << 20
_UNICODE = ["utf_8", "utf_16"]
_LEGACY = ["cp1252", "cp1250", "cp1251", "gb18030", "cp932"]


def decode(name: str, data: bytes, encoding: str | None) -> str:
    if len(data) > MAX_BYTES:
        raise AutograderError(f"{name} is larger than the limit of {MAX_BYTES >> 20} MB.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise AutograderError(f"{name} is an Excel workbook. Save it as CSV.")
    if encoding:
        try:
            return data.decode(encoding)
        except (LookupError, UnicodeError) as error:
            raise AutograderError(f"{name} cannot be read as {encoding}: {error}.") from None
    readings = charset_normalizer.from_bytes(data, threshold=1, cp_isolation=_UNICODE + _LEGACY)
    for reading in readings:
        is_clear_best = all(other is reading or other.chaos > reading.chaos for other in readings)
        possible = set(reading.could_be_from_charset)
        if possible & set(_UNICODE) or ("cp1252" in possible and is_clear_best):
            return str(reading)
    examples = ", ".join(f"{r.encoding} (“{_first_foreign_word(str(r))}”)" for r in readings)
    raise AutograderError(
        f"{name} is not UTF-8, and its encoding is in doubt. Name it with --encoding, or save the "
        f"file as CSV UTF-8." + (f" It could be {examples}." if examples else "")
    )


def _first_foreign_word(text: str) -> str:
    return "".join(re.findall(r"[A-Za-z]{0,20}[^\x00-\x7f]{1,20}[A-Za-z]{0,20}", text)[:1])
