"""How each LMS names the files in its download.

A layout looks at the top-level files and folders, and claims those whose names it can read.
"""

import contextlib
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import PurePosixPath
from zoneinfo import ZoneInfo

import yaml

from autograder.errors import AutograderError
from autograder.lms.files import File
from autograder.lms.submission import Sender

Items = dict[str, list[File]]
"""Each top-level name, with the files at or below it."""


@dataclass(frozen=True)
class Claim:
    senders: list[Sender]
    """Several for a group, and none for the LMS's own paperwork."""
    files: list[File]


Layout = Callable[[Items], dict[str, Claim]]
_PAPERWORK = Claim([], [])


def _inside(files: list[File], loose_name: str | None) -> list[File]:
    """Drop the LMS's part of the path, whether that is a folder or the start of a name."""
    return [file.at(*(file.parts[1:] or [loose_name or file.parts[0]])) for file in files]


_CANVAS_NAME = r"(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<id>\d{%d,})"
_CANVAS_FILE = r"_(?:(?P<attachment>\d+)_(?P<file>.+)|(?:text|link)\.html)"
_CANVAS = [
    re.compile(r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]{5})" + _CANVAS_FILE),
    # A group's name can end in a small number, so a longer one is the likelier user id.
    re.compile(_CANVAS_NAME % 3 + _CANVAS_FILE),
    re.compile(_CANVAS_NAME % 1 + _CANVAS_FILE),
]
_CANVAS_RENAME = re.compile(r"-(\d|[0-9a-f-]{36})(?=\.\w+$)")


def canvas(items: Items) -> dict[str, Claim]:
    claims = {}
    names: dict[str, str] = {}
    attachments: list[str] = []
    for item, files in items.items():
        found = next(filter(None, (pattern.fullmatch(item) for pattern in _CANVAS)), None)
        if not found:
            continue
        if names.setdefault(found["id"], found["name"]) != found["name"]:
            return {}  # Such as smith_2027_01_hw and jones_2027_01_hw: those numbers are no ids.
        attachments += filter(None, [found["attachment"]])
        prefix = item[: found.start("file")] if found["file"] else ""
        sender = Sender(
            found["id"], found["name"], "canvas", late=bool(found["late"]), return_path=prefix
        )
        inside = _inside(files, found["file"])
        # Canvas renames a resubmitted helpers.py to helpers-1.py, which nothing imports.
        restored = _CANVAS_RENAME.sub("", inside[0].path)
        if restored != inside[0].path and inside[0].suffix not in (".ipynb", ".zip"):
            inside.append(inside[0].at(restored))
        claims[item] = Claim([sender], inside)
    return claims if len(set(attachments)) == len(attachments) else {}


_MOODLE = re.compile(
    r"(?P<prefix>(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_)[a-z]+(?:_(?P<file>.*))?"
)


def moodle(items: Items) -> dict[str, Claim]:
    claims = {}
    for item, files in items.items():
        if found := _MOODLE.fullmatch(item):
            folder = f"{found['prefix']}file{'_' if item.endswith('_') else ''}/"
            sender = Sender(
                found["id"] or found["name"], found["name"], "moodle", return_path=folder
            )
            claims[item] = Claim([sender], _inside(files, found["file"]))
    return claims


_BLACKBOARD = re.compile(
    r"(?P<prefix>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
)
_RECEIPT_NAME = re.compile(r"[^:]+: *(?P<name>.*) \((?P<username>[^()]+)\)\s*")


def blackboard(items: Items) -> dict[str, Claim]:
    matches = {item: found for item in items if (found := _BLACKBOARD.fullmatch(item))}
    people = {}
    for item, found in matches.items():
        if not found["file"]:
            first_line = items[item][0].read().decode("utf-8-sig", "replace").partition("\n")[0]
            named = _RECEIPT_NAME.fullmatch(first_line)
            if named and found["prefix"].endswith(f"_{named['username']}"):
                people[found["prefix"]] = named["username"], named["name"]
    # Titles and usernames can both hold underscores, so only a receipt is sure of the split.
    titles = [prefix.removesuffix(username) for prefix, (username, _) in people.items()]
    starts = titles or [found["prefix"] for found in matches.values()]
    shared = os.path.commonprefix(starts)  # noqa: RUF071  These are titles, not paths.
    claims = {}
    for item, found in matches.items():
        guess = found["prefix"].removeprefix(shared[: shared.rfind("_") + 1])
        username, name = people.get(found["prefix"], (guess, ""))
        sender = Sender(
            username, name, "blackboard", time=_parse(found["time"], "%Y-%m-%d-%H-%M-%S")
        )
        claims[item] = Claim([sender], _inside(items[item], found["file"]) if found["file"] else [])
    return claims


_BRIGHTSPACE = re.compile(
    r"(?P<prefix>(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<date>[^-]*\d{4}) (?P<clock>\d{3,4})"
    r"(?:\s?(?P<half>[AP]M))?)(?: - (?P<file>.+))?"
)


def brightspace(items: Items) -> dict[str, Claim]:
    claims = {}
    for item, files in items.items():
        if found := _BRIGHTSPACE.fullmatch(item):
            # Padded, because strptime reads 115 PM as five past eleven.
            stamp = f"{found['date']} {found['clock']:0>4}{found['half'] or ''}".replace(",", "")
            clock = "%I%M%p" if found["half"] else "%H%M"
            dates = ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y")
            time = next(filter(None, (_parse(stamp, f"{date} {clock}") for date in dates)), None)
            back = found["prefix"] + (" - " if found["file"] else "/")
            sender = Sender(found["id"], found["name"], "brightspace", time=time, return_path=back)
            claims[item] = Claim([sender], _inside(files, found["file"]))
    return claims | {"index.html": _PAPERWORK} if claims and "index.html" in items else claims


def gradescope(items: Items) -> dict[str, Claim]:
    if (name := "submission_metadata.yml") not in items:
        return {}
    text = re.sub(rb"(?m)^\.\.\.\s*$", b"", items[name][0].read())
    try:
        entries = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        claims = {name: _PAPERWORK}
        for folder in items.keys() & entries.keys():
            time = parse_time(entries[folder].get(":created_at", ""))
            senders = [
                Sender(
                    person.get(":sid") or person[":email"],
                    person.get(":name", ""),
                    "gradescope",
                    (person.get(":email", ""),),
                    time,
                )
                for person in entries[folder].get(":submitters") or ()
            ]
            claims[folder] = Claim(senders or [Sender(folder)], _inside(items[folder], None))
    except (yaml.YAMLError, AttributeError, KeyError) as error:
        raise AutograderError(f"{name} is not as Gradescope writes it: {error!r}") from None
    return claims


LAYOUTS: tuple[Layout, ...] = (gradescope, moodle, blackboard, brightspace, canvas)
_HAND_INS = ".ipynb .py .zip .pdf .html .htm .doc .docx .odt .pages .rar .7z .tar .gz .tgz"


def plain(items: Items, assignment: str, folder: str) -> dict[str, Claim]:
    """A file or a folder for each student. nbgrader adds a level, for the assignment."""

    def is_ours(file: File) -> bool:
        return len(file.parts) > 2 and file.parts[1].casefold() == assignment.casefold()

    by_assignment = folder == "submitted" or any(
        file.parts[2:] == ("timestamp.txt",) and is_ours(file)
        for files in items.values()
        for file in files
    )
    claims = {}
    for item, files in items.items():
        if len(files[0].parts) == 1:
            if files[0].suffix in _HAND_INS.split() or files[0].refusal:
                stem = PurePosixPath(re.sub(r"(?i)(?<=\.ipynb)\.(txt|json)$", "", item)).stem
                claims[item] = Claim([Sender(stem)], files)
            continue
        if by_assignment:
            files = [file for file in files if is_ours(file) or len(file.parts) == 2]
        stamps = [file for file in files if file.parts[2:] == ("timestamp.txt",)]
        time = parse_time(stamps[0].read().decode("utf-8-sig", "replace")) if stamps else None
        if files:
            claims[item] = Claim([Sender(item, time=time)], _inside(files, None))
    return claims


def _parse(text: str, form: str) -> datetime | None:
    try:
        return datetime.strptime(text, form)
    except ValueError:
        return None


def parse_time(text: str) -> datetime | None:
    """Read an ISO time followed by Z, an offset, a zone's name, or nothing for UTC."""
    stamp, zone = re.fullmatch(r"(?s)\s*(.*?)(?: ([A-Za-z]\S*))?\s*", text[:200]).groups()  # type: ignore[union-attr]
    with contextlib.suppress(ValueError, LookupError, OSError):
        time = datetime.fromisoformat(re.sub(r" (?=[+-]\d)", "", stamp))
        return (
            time
            if time.tzinfo
            else time.replace(tzinfo=UTC if zone in (None, "Z") else ZoneInfo(zone))
        )
    return None
