"""`autograder new`: a small assignment that builds, verifies and grades as it stands."""

import re
from pathlib import Path

from autograder.errors import AutograderError
from autograder.formats.load import SOLUTIONS

_STARTER = Path(__file__).with_name("starter")


def new_assignment(name: str) -> Path:
    if not re.fullmatch(r"\w[\w-]*", name):
        raise AutograderError(f"`{name}` cannot be a name. Use letters, digits, - and _.")
    folder = SOLUTIONS / name
    if folder.exists():
        raise AutograderError(f"{folder} already exists.")
    folder.mkdir(parents=True)
    for file in filter(Path.is_file, _STARTER.iterdir()):
        text = file.read_text("utf-8").replace("name: starter", f"name: '{name}'")
        (folder / file.name.replace("starter", name)).write_text(text, "utf-8")
    return folder
