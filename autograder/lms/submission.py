"""One student's files, and which of them is the notebook to grade."""

import contextlib
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from autograder.lms.files import OTTER_EXPORT_MARK, File, in_zip
from autograder.model.attempt import Contents, Sender
from autograder.model.notebook import Unreadable
from autograder.model.results import Result, Status
from autograder.text import clip

MAX_BYTES = 300 << 20
MAX_FILES = 5000
MAX_ZIP_DEPTH = 3
_OTTER_EXPORT = re.compile(r".*_(\d{4}(_\d\d){2}T\d\d(_\d\d){2}_\d{6})[^/]*\.zip")


@dataclass
class Submission:
    sender: Sender
    files: list[File]
    conflict: str = ""

    def load(self, max_bytes: int = MAX_BYTES, notebooks: Sequence[str] = ()) -> Contents:
        """`notebooks` are the names to look for, where the assignment goes by name."""
        if self.conflict:
            return _refuse(Status.AMBIGUOUS, self.conflict, self._as_sent(max_bytes))
        unpacker = _Unpacker(max_bytes)
        try:
            files = list(unpacker.unpack(self.files))
        except Unreadable as error:
            return _refuse(Status.UNREADABLE, f"{error}.", self._as_sent(max_bytes))
        if named := _first_named(files, notebooks):
            return _around(*named, files, unpacker.passed_over)
        for suffix in (".ipynb", ".py"):
            # The same notebook, loose and again in its export zip, is one candidate.
            candidates = {data: file for file, data in reversed(files) if file.suffix == suffix}
            if len(candidates) == 1:
                return _around(*candidates.popitem(), files, unpacker.passed_over)
            if candidates:
                names = ", ".join(sorted(file.path for file in candidates.values()))
                problem = f"Any of these could be the answer, so keep just one: {names}."
                return _refuse(Status.AMBIGUOUS, problem, self._as_sent(max_bytes))
        found = ", ".join([file.path for file, _ in files] + unpacker.passed_over) or "nothing"
        problem = f"There is no notebook or script, only: {found}."
        return _refuse(Status.UNREADABLE, problem, self._as_sent(max_bytes))

    def _as_sent(self, max_bytes: int) -> dict[str, bytes]:
        """Return what can be kept of files that cannot be graded."""
        files: dict[str, bytes] = {}
        if len(self.files) <= MAX_FILES and sum(file.size for file in self.files) <= max_bytes:
            for file in (file for file in self.files if not file.refusal):
                with contextlib.suppress(Unreadable):
                    path = f"{len(files)}/{file.path}" if file.path in files else file.path
                    files[path] = file.read()
        return files


def _first_named(
    files: list[tuple[File, bytes]], names: Sequence[str]
) -> tuple[bytes, File] | None:
    """Where several notebooks are asked for, any will do, and the judge finds the others."""
    ranks = {name.casefold(): rank for rank, name in enumerate(names)}
    found = [
        (ranks.get(file.parts[-1].casefold(), len(names)), len(file.parts), position)
        for position, (file, _) in enumerate(files)
        if file.parts[-1].casefold() in ranks or (len(names) > 1 and file.suffix == ".ipynb")
    ]
    if not found:
        return None
    file, data = files[min(found)[-1]]
    return data, file


def _refuse(status: Status, problem: str, files: dict[str, bytes]) -> Contents:
    return Contents(files=files, refused=Result(status, clip(problem, 500)))


def _around(
    data: bytes, notebook: File, files: list[tuple[File, bytes]], passed_over: list[str]
) -> Contents:
    """Lay the files out with the notebook at the top, as its own relative paths expect."""
    folder = notebook.parts[:-1]
    laid_out = {}
    for file, contents in sorted(files, key=lambda pair: pair[0].parts[: len(folder)] == folder):
        inside = file.parts[: len(folder)] == folder and len(file.parts) > len(folder)
        laid_out["/".join(file.parts[len(folder) :]) if inside else file.path] = contents
    name = notebook.parts[-1]
    return Contents(name, laid_out | {name: data}, passed_over=passed_over)


class _Unpacker:
    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self.passed_over: list[str] = []
        self._bytes = self._files = 0

    def unpack(self, files: Iterable[File], depth: int = 0) -> Iterator[tuple[File, bytes]]:
        files = self._without_older_exports([f for f in files if f.parts[-1] != OTTER_EXPORT_MARK])
        self._files += len(files)
        self._bytes += sum(file.size for file in files)
        if self._files > MAX_FILES:
            raise Unreadable(f"The submission has more than the limit of {MAX_FILES:,} files")
        if self._bytes > self._max_bytes:
            raise Unreadable(f"The submission unpacks past the limit of {self._max_bytes >> 20} MB")
        for file in files:
            if file.refusal:
                self.passed_over.append(f"{clip(file.path, 100)}, which {file.refusal}")
                continue
            try:
                data = file.read()
                inner = self._open_zip(file, data, depth) if file.suffix == ".zip" else []
            except Unreadable as error:
                raise Unreadable(f"{file.path} {error}") from None
            unpacked = list(self.unpack(inner, depth + 1)) if inner else []
            if any(f.suffix in (".ipynb", ".py") for f, _ in unpacked):
                yield from unpacked
            else:  # A zip of data stays as it is, since the notebook will look for that.
                yield file, data

    def _open_zip(self, file: File, data: bytes, depth: int) -> list[File]:
        if depth >= MAX_ZIP_DEPTH:
            raise Unreadable(f"is inside more than the limit of {MAX_ZIP_DEPTH} zips")
        if data.count(b"PK\x01\x02") > 20 * MAX_FILES:  # Listing them would be slow in itself.
            raise Unreadable(f"has more than the limit of {MAX_FILES:,} files")
        try:
            members = list(in_zip(zipfile.ZipFile(io.BytesIO(data))))
        except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
            raise Unreadable(f"is not a readable zip ({error})") from None
        return [member.at(*file.parts[:-1], *member.parts) for member in members]

    def _without_older_exports(self, files: list[File]) -> list[File]:
        stamps = {f.path: found[1] for f in files if (found := _OTTER_EXPORT.fullmatch(f.path))}
        older = {path for path, stamp in stamps.items() if stamp < max(stamps.values())}
        self.passed_over += [f"{path}, an earlier export" for path in sorted(older)]
        return [file for file in files if file.path not in older]
