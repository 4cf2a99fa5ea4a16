"""Blackboard: its download and its Grade Center sheet."""

import os
import re

from autograder.lms.layout import Claim, Items, inside
from autograder.lms.lms import Lms
from autograder.lms.roster import Roster
from autograder.lms.times import parse_as
from autograder.lms.upload import Table, Upload, needs_sheet
from autograder.model.attempt import Sender

_NAMING = re.compile(r"(?P<prefix>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))")
_RECEIPT_NAME = re.compile(r"[^:]+: *(?P<name>.*) \((?P<username>[^()]+)\)\s*")


def claims_in(items: Items) -> dict[str, Claim]:
    matches = {item: found for item in items if (found := _NAMING.fullmatch(item))}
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
            username, name, "blackboard", time=parse_as(found["time"], "%Y-%m-%d-%H-%M-%S")
        )
        claims[item] = Claim([sender], inside(items[item], found["file"]) if found["file"] else [])
    return claims


def upload_sheet(upload: Upload) -> Table:
    title = upload.grade_column(r"(.+?) *(?:\[.*\])? *\|\d+")
    if title is None or not upload.has("username"):
        raise needs_sheet("Blackboard", "Grade Center download, with this assignment's column")
    maximum = "".join(re.findall(r"\[([^\]]*)\] *\|", title))
    rows: Table = [[upload.cell(r.person, "username"), r.out_of(maximum)] for r in upload.rows]
    return [["Username", title], *rows]


LMS = Lms("blackboard", claims_in, Roster.find, upload_sheet, quotes_every_cell=True)
