"""`autograder new`: a small assignment that builds, verifies and grades as it stands."""

import re
from pathlib import Path

from autograder.errors import AutograderError
from autograder.formats.load import SOLUTIONS

_STARTER = Path(__file__).with_name("starter")


def new_assignment(name: str, *, text: bool = False) -> Path:
    if not re.fullmatch(r"\w[\w-]*", name):
        raise AutograderError(f"`{name}` cannot be a name. Use letters, digits, - and _.")
    folder = SOLUTIONS / name
    if folder.exists():
        raise AutograderError(f"{folder} already exists.")
    folder.mkdir(parents=True)
    other_master = _STARTER / ("starter.ipynb" if text else "starter.md")
    for file in set(filter(Path.is_file, _STARTER.iterdir())) - {other_master}:
        source = file.read_text("utf-8").replace("name: starter", f"name: '{name}'")
        (folder / file.name.replace("starter", name)).write_text(source, "utf-8")
    return folder
