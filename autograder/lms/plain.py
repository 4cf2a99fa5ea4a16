"""A file or a folder for each student, from no LMS."""

import re
from pathlib import PurePosixPath

from autograder.lms.files import File
from autograder.lms.layout import Claim, Items, inside
from autograder.lms.times import parse_time
from autograder.model.assignment import Outline
from autograder.model.attempt import Sender

_HAND_INS = ".ipynb .py .zip .pdf .html .htm .doc .docx .odt .pages .rar .7z .tar .gz .tgz"


def claims_in(items: Items, outline: Outline, folder: str) -> dict[str, Claim]:
    """nbgrader adds a level, for the assignment."""

    names = {outline.name.casefold(), outline.settings.formerly.partition("/")[0].casefold()}
    by_name = bool(outline.notebooks)

    def is_ours(file: File) -> bool:
        return len(file.parts) > 2 and file.parts[1].casefold() in names

    by_assignment = folder == "submitted" or any(
        (by_name or file.parts[2:] == ("timestamp.txt",)) and is_ours(file)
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
        stamps = [
            file
            for file in files
            if file.parts[-1] == "timestamp.txt"
            and len(file.parts) in ((2, 3) if by_name else (3,))
        ]
        time = parse_time(stamps[0].read().decode("utf-8-sig", "replace")) if stamps else None
        if files:
            claims[item] = Claim([Sender(item, time=time)], inside(files, None))
    return claims
