"""Canvas: its download, its gradebook export and its upload."""

import re

from autograder.lms.layout import Claim, Items, inside
from autograder.lms.lms import Lms
from autograder.lms.roster import Roster
from autograder.lms.upload import Table, Upload
from autograder.model.attempt import Sender
from autograder.model.person import Person, squash

_NAME = r"(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<id>\d{%d,})"
_FILE = r"_(?:(?P<attachment>\d+)_(?P<file>.+)|(?:text|link)\.html)"
_NAMING = [
    re.compile(r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]{5})" + _FILE),
    # A group's name can end in a small number, so a longer one is the likelier user id.
    re.compile(_NAME % 3 + _FILE),
    re.compile(_NAME % 1 + _FILE),
]
_RENAME = re.compile(r"-(\d|[0-9a-f-]{36})(?=\.\w+$)")


def claims_in(items: Items) -> dict[str, Claim]:
    claims = {}
    names: dict[str, str] = {}
    attachments: list[str] = []
    for item, files in items.items():
        found = next(filter(None, (pattern.fullmatch(item) for pattern in _NAMING)), None)
        if not found:
            continue
        if names.setdefault(found["id"], found["name"]) != found["name"]:
            return {}  # Such as smith_2027_01_hw and jones_2027_01_hw: those numbers are no ids.
        attachments += filter(None, [found["attachment"]])
        prefix = item[: found.start("file")] if found["file"] else ""
        late, upload = bool(found["late"]), int(found["attachment"] or 0)
        sender = Sender(
            found["id"], found["name"], "canvas", late=late, return_path=prefix, upload=upload
        )
        own = inside(files, found["file"])
        # Canvas renames a resubmitted helpers.py to helpers-1.py, which nothing imports.
        restored = _RENAME.sub("", own[0].path)
        if restored != own[0].path and own[0].suffix not in (".ipynb", ".zip"):
            own.append(own[0].at(restored))
        claims[item] = Claim([sender], own)
    # The pattern is loose enough for a plain name to fit by chance.
    is_convincing = 2 * len(claims) >= len(items) and len(set(attachments)) == len(attachments)
    return claims if is_convincing else {}


def find(roster: Roster, sender: Sender) -> list[Person]:
    """Its user ids are in no other system's roster, where the same number is someone else."""
    by_id = roster.with_id_in("id", sender.student)
    if roster.has("id") and roster.has("section"):  # Canvas's own export.
        return by_id
    by_name = roster.named_as(sender)
    return [person for person in by_id if person in by_name] or by_name


def upload_sheet(upload: Upload) -> Table:
    title = upload.grade_column(r"(.+) \(\d+\)")
    sheet = upload.roster.sheet if upload.roster else None
    maxima = (
        [row for row in sheet.rows if "pointspossible" in map(squash, row[:2])] if sheet else []
    )
    maximum = maxima[0][sheet.header.index(title)] if sheet and title and maxima else None
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    table: Table = [[*header, title or upload.column or upload.assignment]]
    table.append(["    Points Possible", "", "", "", "", maximum or upload.rows[0].possible])
    for row in upload.rows:
        person, sender = row.person, row.sender
        if upload.has("section") and upload.has("id"):
            ids = [upload.cell(person, name) for name in ("id", "sisuserid", "sisloginid")]
        elif sender and sender.lms == "canvas" and sender.name != "anon":
            ids = [sender.student, "", ""]
        else:
            login = upload.cell(person, "sisloginid username login netid email")
            number = upload.cell(person, "sisuserid studentid id sid")
            ids = ["", number, login or ("" if number else row.student)]
        name, section = person.name if person else row.name, upload.cell(person, "section")
        table.append([name, *ids, section, row.out_of(maximum)])
    return table


LMS = Lms("canvas", claims_in, find, upload_sheet, says_who_is_late=True, nameless="anon")
