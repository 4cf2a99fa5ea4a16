"""Reads an assignment that was written for Otter, from its zip or from its master."""

import contextlib
import re
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

import msgspec

from autograder.errors import AuthorError
from autograder.folders import Content
from autograder.formats.sources import parse_yaml, read_support_files
from autograder.model.assignment import OtterRules

T = TypeVar("T")
_CONFIG = msgspec.json.Decoder(dict[str, Any])
_UNSUPPORTED = {"plugins": "Otter plugins", "grade_from_log": "Grading from the log"}
# What Otter's own kernel needs. The notebook gets a stand-in for all of it.
_TOOLING = re.compile(
    r"(python|pip|otter.grader|jupyter.*|ipykernel|nb.?conda.*|nbconvert|nbformat|notebook)"
    r"(?![\w-])",
    re.I,
)


@dataclass(frozen=True)
class Bundle:
    config: dict[str, Any]
    tests: dict[str, str]
    files: Mapping[str, Content]
    requirements: list[str]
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

    def parsed(name: str, parse: Callable[[str], T], default: bytes = b"") -> T:
        try:
            return parse(files.get(name, default).decode("utf-8-sig"))
        except ValueError as error:
            raise AuthorError(path, f"{name} cannot be read: {error}.") from None

    tests = {name: parsed(f"tests/{name}", str) for name in under("tests/") if name.endswith(".py")}
    config = parsed("otter_config.json", _CONFIG.decode, b"{}")
    if any(name.lower().endswith(".r") for name in under("tests/")):
        config["lang"] = "r"
    requirements = parsed("requirements.txt", str.splitlines)
    conda = _conda(files.get("environment.yml"), path)
    return Bundle(config, tests, under("files/"), requirements + conda)


def run_otter_assign(master: Path, output: Path) -> Any:
    """Write Otter's student/ and autograder/ folders, and return its view of the assignment."""
    from otter.assign import Assignment
    from otter.assign.output import write_output_directories

    assignment = Assignment(require_valid_keys=True)
    assignment.master, assignment.result = master.resolve(), output
    try:
        with contextlib.chdir(master.parent):
            write_output_directories(assignment)
    except Exception as error:
        if error.args == ("kernelspec",):
            problem = "The master names no kernel. Open it in Jupyter, choose Python, and save it."
            raise AuthorError(master, problem) from None
        raise AuthorError(master, f"Otter Assign: {type(error).__name__}: {error}") from None
    shutil.move(assignment.generate_tests_dir, output / "tests")
    return assignment


def assign_bundle(master: Path) -> Bundle:
    with tempfile.TemporaryDirectory() as folder:
        otter = run_otter_assign(master, Path(folder))
        tests = {path.name: path.read_text() for path in Path(folder, "tests").iterdir()}
        requirements = _read(Path(folder, "autograder", "requirements.txt")) or b""
        environment = _read(Path(folder, "autograder", "environment.yml"))
        solution = Path(folder, "autograder", master.name).read_bytes()
    config = otter.get_otter_config() if otter.generate else {"assignment_name": otter.name}
    config |= {"lang": otter.lang, "plugins": otter.plugins or config.get("plugins")}
    if otter.seed.variable:
        config |= {"seed": otter.seed.autograder_value, "seed_variable": otter.seed.variable}
    files = read_support_files(master, [*otter.files, *otter.autograder_files])
    conda = _conda(environment, master)
    return Bundle(config, tests, files, requirements.decode().splitlines() + conda, solution)


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _conda(environment: bytes | None, where: Path) -> list[str]:
    packages = []
    listed = parse_yaml(environment or b"", f"{where}, environment.yml")
    for entry in listed.get("dependencies", []):
        if isinstance(entry, dict):
            packages += entry.get("pip", [])
        else:  # conda's numpy=1.26 means 1.26.*, and may name a channel and a build.
            name = str(entry).rpartition("::")[2].replace("matplotlib-base", "matplotlib")
            packages.append(re.sub(r"(?<=\w)=([\d.]*\d).*", r"==\1.*", name))
    return packages


def packages(bundle: Bundle) -> tuple[str, ...]:
    lines = (line.partition("#")[0].strip() for line in bundle.requirements)
    # Otter depends on pandas, so its assignments can use it, and NumPy, without saying so.
    return ("numpy", "pandas", *(line for line in lines if line and not _TOOLING.match(line)))


def rules(bundle: Bundle, where: Path) -> OtterRules:
    if str(bundle.config.get("lang") or "python").lower() != "python":
        raise AuthorError(where, "R assignments are not supported.")
    for key, feature in _UNSUPPORTED.items():
        if bundle.config.get(key):
            raise AuthorError(where, f"{feature} (`{key}`) cannot be used with this grader.")
    try:
        return msgspec.convert(bundle.config, OtterRules)
    except msgspec.ValidationError as error:
        raise AuthorError(where, f"otter_config.json: {error}") from None
