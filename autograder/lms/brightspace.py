"""Brightspace: its download and its grade export."""

import re

from autograder.lms.layout import PAPERWORK, Claim, Items, inside
from autograder.lms.lms import Lms
from autograder.lms.roster import Roster
from autograder.lms.times import parse_as
from autograder.lms.upload import Table, Upload, needs_sheet
from autograder.model.attempt import Sender

_NAMING = re.compile(
    r"(?P<prefix>(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<date>[^-]*\d{4}) (?P<clock>\d{3,4})"
    r"(?:\s?(?P<half>[AP]M))?)(?: - (?P<file>.+))?"
)


def claims_in(items: Items) -> dict[str, Claim]:
    claims = {}
    for item, files in items.items():
        if found := _NAMING.fullmatch(item):
            # Padded, because strptime reads 115 PM as five past eleven.
            stamp = f"{found['date']} {found['clock']:0>4}{found['half'] or ''}".replace(",", "")
            clock = "%I%M%p" if found["half"] else "%H%M"
            dates = ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y")
            time = next(filter(None, (parse_as(stamp, f"{date} {clock}") for date in dates)), None)
            back = found["prefix"] + (" - " if found["file"] else "/")
            sender = Sender(found["id"], found["name"], "brightspace", time=time, return_path=back)
            claims[item] = Claim([sender], inside(files, found["file"]))
    return claims | {"index.html": PAPERWORK} if claims and "index.html" in items else claims


def upload_sheet(upload: Upload) -> Table:
    keys = [name for name in ("OrgDefinedId", "Username") if upload.has(name.lower())]
    if not keys:
        raise needs_sheet("Brightspace", "grade export, with Org Defined ID or Username")
    title = upload.grade_column(r"(.+) Points Grade.*")
    maximum = "".join(re.findall(r"MaxPoints:\S+", title or ""))
    item = title.partition(" Points Grade")[0] if title else upload.column or upload.assignment
    rows: Table = [
        [*(upload.cell(row.person, key.lower()) for key in keys), row.out_of(maximum), "#"]
        for row in upload.rows
    ]
    return [[*keys, f"{item} Points Grade", "End-of-Line Indicator"], *rows]


# Its user ids are in none of its own sheets.
LMS = Lms("brightspace", claims_in, Roster.named_as, upload_sheet)
