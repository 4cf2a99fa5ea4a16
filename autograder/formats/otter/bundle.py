"""Reads an assignment that was written for Otter, from its zip or from its master."""

import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec

from autograder.errors import AuthorError, AutograderError
from autograder.folders import Content, write_files
from autograder.formats.files import answer_modules
from autograder.formats.master import Master
from autograder.formats.otter.records import Assigned, OtterTest
from autograder.formats.sources import read_support_files
from autograder.model.assignment import CellRules, Scale

_CONFIG = msgspec.json.Decoder(dict[str, Any])
_UNSUPPORTED = {"plugins": "Otter plugins", "grade_from_log": "Grading from the log"}


@dataclass(frozen=True)
class Bundle:
    config: dict[str, Any]
    tests: dict[str, str]
    files: Mapping[str, Content]
    lists: Mapping[str, bytes]
    """The files that name its packages, among any others."""
    solution: bytes = b""
    """The notebook with its answers, and with its checks where the handout has them."""


def unzip_bundle(path: Path) -> Bundle:
    try:
        with zipfile.ZipFile(path) as archive:
            files = {info.filename: archive.read(info) for info in archive.infolist()}
    except zipfile.BadZipFile as error:
        raise AuthorError(path, f"This is not a readable zip file: {error}.") from None

    def under(folder: str) -> dict[str, bytes]:
        return {
            name.removeprefix(folder): data
            for name, data in files.items()
            if name.startswith(folder) and not name.endswith("/")
            if ".." not in PurePosixPath(name).parts and "//" not in name
        }

    def parsed[T](name: str, parse: Callable[[str], T], default: bytes = b"") -> T:
        try:
            return parse(files.get(name, default).decode("utf-8-sig"))
        except ValueError as error:
            raise AuthorError(path, f"{name} cannot be read: {error}.") from None

    tests = {name: parsed(f"tests/{name}", str) for name in under("tests/") if name.endswith(".py")}
    config = parsed("otter_config.json", _CONFIG.decode, b"{}")
    if any(name.lower().endswith(".r") for name in under("tests/")):
        config["lang"] = "r"
    return Bundle(config, tests, under("files/"), files)


def _ask_otter[T](folder: Path, result: type[T], *request: object) -> T:
    command = [sys.executable, "-Pm", "autograder.formats.otter.reader"]
    asked = msgspec.json.encode(request)
    done = subprocess.run(command, cwd=folder, input=asked, capture_output=True, check=False)
    if not done.stdout:
        last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise AutograderError(f"Otter could not read the assignment. {last_line}")
    value, problem = msgspec.json.decode(done.stdout)
    if problem:
        raise AutograderError(problem)
    return msgspec.convert(value, result)


def run_otter_assign(master: Master, output: Path, *, is_handout: bool = False) -> Assigned:
    path = master.path.resolve().with_suffix(".ipynb")
    places = [master.where(cell) for cell in master.all_cells]
    request = str(path), master.for_otter(), places, answer_modules(master), str(output)
    return _ask_otter(path.parent, Assigned, "assign", *request, is_handout)


def read_tests(bundle: Bundle, where: Path) -> tuple[OtterTest, ...]:
    sources = {
        name: source
        for name, source in bundle.tests.items()
        if name.endswith(".py") and "/" not in name and name != "__init__.py"
    }
    if not sources:
        raise AuthorError(where, "There are no Otter tests here, and no test_*.py checks.")
    with tempfile.TemporaryDirectory() as folder:
        # A hand-written test file may read a support file as it loads. Generated ones never do.
        if not all(source.startswith("OK_FORMAT = True") for source in sources.values()):
            write_files(Path(folder), bundle.files)
        return tuple(_ask_otter(Path(folder), list[OtterTest], "read_tests", sources, str(where)))


def assign_bundle(master: Master) -> Bundle:
    with tempfile.TemporaryDirectory() as folder:
        assigned = run_otter_assign(master, Path(folder))
        tests = {path.name: path.read_text() for path in Path(folder, "tests").glob("*.py")}
        paths = (
            Path(folder, "autograder", name) for name in ("requirements.txt", "environment.yml")
        )
        lists = {path.name: path.read_bytes() for path in paths if path.exists()}
        solution = Path(folder, "autograder", f"{master.path.stem}.ipynb").read_bytes()
    files = read_support_files(master.path.parent, assigned.files, master.where_set)
    return Bundle(assigned.config, tests, files, lists, solution)


def rules(bundle: Bundle, where: Path) -> tuple[CellRules, Scale]:
    if str(bundle.config.get("lang") or "python").lower() != "python":
        raise AuthorError(where, "R assignments are not supported.")
    for key, feature in _UNSUPPORTED.items():
        if bundle.config.get(key):
            raise AuthorError(where, f"{feature} (`{key}`) cannot be used with this grader.")
    try:
        cell_rules = msgspec.convert(bundle.config | {"forgiving": False}, CellRules)
        return cell_rules, msgspec.convert(bundle.config, Scale)
    except msgspec.ValidationError as error:
        raise AuthorError(where, f"otter_config.json: {error}") from None
