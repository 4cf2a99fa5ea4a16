"""`autograder build --gradescope`: the zip to upload."""

import base64
import hashlib
import importlib.metadata
import sys
from pathlib import Path

from autograder import __version__
from autograder.errors import AuthorError
from autograder.execution.provision import provide
from autograder.folders import read, zip_files
from autograder.formats.sources import read_sources
from autograder.model.assignment import Assignment
from autograder.reports.files import replace_file

PACKAGES = Path("dist")
_HERE = Path(__file__).parent


def write_package(assignment: Assignment) -> Path:
    if assignment.data:
        problem = "Gradescope cannot reach `data`. List what it needs under the master's `files`."
        raise AuthorError(assignment.settings_file, problem)
    provision = provide(assignment, None)
    environment = provision.environment
    packages = provision.packages
    names = {*environment.names(packages), "numpy", "pytest", "ipython", "otter-grader"}
    pins = [f"{name}=={version}" for name, version in environment.versions.items() if name in names]
    if assignment.path.is_file():
        own = filter(Path.exists, (assignment.path, assignment.path.with_suffix(".toml")))
        sources = {path.name: path.read_bytes() for path in own}
    else:
        sources = {name: read(file) for name, file in read_sources(assignment.path).items()}
    files = {
        "setup.sh": (_HERE / "setup.sh").read_bytes(),
        "run_autograder": (_HERE / "run_autograder").read_bytes(),
        "assignment-name": assignment.path.name.encode(),
        "python-version": ".".join(map(str, sys.version_info[:2])).encode(),
        "requirements.txt": "\n".join(packages).encode(),
        "constraints.txt": "\n".join(pins).encode(),
        f"autograder-{__version__}-py3-none-any.whl": _own_wheel(),
        **{f"solutions/{name}": data for name, data in sources.items()},
    }
    PACKAGES.mkdir(exist_ok=True)
    path = PACKAGES / f"{assignment.path.stem}-gradescope.zip"
    replace_file(path, zip_files(files.items()))
    return path


def _own_wheel() -> bytes:
    """Pack the installed package again, since its source and its wheel may both be long gone."""
    package, info = _HERE.parent, f"autograder-{__version__}.dist-info"
    files = {
        path.relative_to(package.parent).as_posix(): path.read_bytes()
        for path in sorted(package.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    installed = importlib.metadata.distribution("autograder")
    for name in ("METADATA", "WHEEL", "entry_points.txt"):
        files[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    record = [f"{name},sha256={_hash(data)},{len(data)}" for name, data in files.items()]
    files[f"{info}/RECORD"] = "\n".join([*record, f"{info}/RECORD,,"]).encode()
    return zip_files(files.items())


def _hash(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
