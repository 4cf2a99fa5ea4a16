"""Finds every submission in what the TA points at, and accounts for every other file."""

import zipfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from autograder.errors import AutograderError
from autograder.lms import plain, registry
from autograder.lms.files import OTTER_EXPORT_MARK, File, from_disk, in_folder, in_zip
from autograder.lms.layout import Claim, Items
from autograder.lms.submission import Submission
from autograder.model.assignment import Outline
from autograder.model.attempt import Sender
from autograder.model.notebook import Unreadable
from autograder.text import listing

MAX_DOWNLOAD_FILES = 1_000_000


@dataclass
class Download:
    submissions: list[Submission] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def read_download(paths: Sequence[Path], outline: Outline, out: Path, stack: ExitStack) -> Download:
    """Archives stay open, on `stack`, and are read as each submission is needed."""
    download, claims, loose, assignment = Download(), [], [], outline.name
    for path in paths:
        if not path.exists():
            raise AutograderError(f"{path} does not exist.")
        if path.is_dir():
            files = list(in_folder(str(path.resolve()), out.resolve()))
        elif path.suffix.lower() == ".zip" and (members := _open_download(path, stack)):
            files = members
        elif path.suffix.lower() == ".zip" and len(paths) == 1 and not zipfile.is_zipfile(path):
            raise AutograderError(f"{path} is not a readable zip. Was its download cut short?")
        else:
            loose.append(from_disk(path))
            continue
        if any(file.path == f"{assignment}.ipynb" for file in files):  # One student's folder?
            if len(paths) > 1:
                files = [file.at(path.stem, *file.parts) for file in files]
            elif sum(_may_be_handed_in(file, assignment) for file in files) == 1:
                files = [file.at(assignment, *file.parts) for file in files]
        claims += _claim(files, outline, download, path.name)
    # Named one by one, files may share a name. Each extra round keeps those apart.
    while loose:
        first = {file.path: file for file in reversed(loose)}
        claims += _claim(list(first.values()), outline, download)
        loose = [file for file in loose if first[file.path] is not file]

    attempts: dict[str, list[tuple[Sender, Claim]]] = defaultdict(list)
    for claim in claims:
        for sender in claim.senders:
            attempts[sender.student].append((sender, claim))
    download.submissions = [
        one for student in sorted(attempts) for one in _attempts(attempts[student])
    ]
    if not download.submissions:
        raise AutograderError(f"There are no submissions in {listing(map(str, paths))}.")
    return download


def _may_be_handed_in(file: File, assignment: str) -> bool:
    is_script = file.suffix == ".py" and len(file.parts) == 1
    is_named = Path(file.parts[-1]).stem.casefold() == assignment.casefold()
    return is_script or is_named or file.suffix in (".ipynb", ".zip", ".pdf")


def _open_download(path: Path, stack: ExitStack) -> list[File]:
    """Return nothing for a zip that is one student's, or that does not open."""
    try:
        archive = stack.enter_context(zipfile.ZipFile(path))
    except zipfile.BadZipFile, ValueError, NotImplementedError:
        return []
    if len(archive.infolist()) > MAX_DOWNLOAD_FILES:
        raise AutograderError(f"{path} has more than the limit of {MAX_DOWNLOAD_FILES:,} files.")
    return [] if OTTER_EXPORT_MARK in archive.namelist() else list(in_zip(archive))


def _by_top_name(files: Iterable[File]) -> Items:
    items: Items = defaultdict(list)
    for file in files:
        items[file.parts[0]].append(file)
    return items


def _claim(
    files: list[File], outline: Outline, download: Download, folder: str = ""
) -> list[Claim]:
    assignment = outline.name
    escaping = [file for file in files if file.parts[0] == ".."]
    items = _by_top_name(file for file in files if file.parts[0] != "..")
    try:
        while not (claims := _by_lms(items)) and _is_wrapper(items, assignment):
            folder, inside = items.popitem()
            items = _by_top_name(file.at(*file.parts[1:]) for file in inside)
        claims |= plain.claims_in(
            {k: v for k, v in items.items() if k not in claims}, outline, folder
        )
    except Unreadable as error:
        raise AutograderError(f"A receipt or time stamp in the download {error}.") from None
    if others := [*sorted(items.keys() - claims.keys()), *(file.path for file in escaping)]:
        download.notices.append(f"Passed over, as nobody's submission: {listing(others)}.")
    return list(claims.values())


def _by_lms(items: Items) -> dict[str, Claim]:
    return next(filter(None, (lms.claims_in(items) for lms in registry.BY_NAME.values())), {})


def _is_wrapper(items: Items, assignment: str) -> bool:
    """Tell a folder that holds the whole class from the folder of its only student."""
    if len(items) != 1:
        return False
    [(name, files)] = items.items()
    if any(len(file.parts) == 1 for file in files):
        return False
    below = _by_top_name(file.at(*file.parts[1:]) for file in files)
    if name.lower() in ("submitted", "submissions") or _by_lms(below):
        return True
    if any(Path(item).stem.casefold() == assignment.casefold() for item in below):
        return False
    return sum(any(f.suffix in (".ipynb", ".zip") for f in fs) for fs in below.values()) > 1


def _attempts(claimed: list[tuple[Sender, Claim]]) -> list[Submission]:
    """Gather what one sender handed in at each time, the earliest first."""
    senders = [sender for sender, _ in claimed]
    files = [file for _, claim in claimed for file in claim.files]
    if len({(s.lms, s.name, s.time and s.time.tzinfo is None) for s in senders}) > 1:
        sources = listing(f"{s.name or s.student} ({s.lms or 'plain'})" for s in senders)
        student = senders[0].student
        conflict = f"`{student}` stands for submissions that may not be one person's: {sources}."
        return [Submission(senders[0], files, conflict)]
    if len(times := {sender.time for sender in senders}) > 1:
        at_each = (
            [c for c in claimed if c[0].time == time] for time in sorted(filter(None, times))
        )
        return [attempt for together in at_each for attempt in _attempts(together)]
    return [Submission(max(senders, key=lambda s: (s.late, bool(s.return_path))), files)]
