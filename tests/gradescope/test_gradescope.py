"""Runs the zip's own setup.sh and run_autograder in a scratch copy of Gradescope's layout."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from tests.helpers.course import (
    DOUBLE,
    ESSAY,
    MISTAKES,
    RIGHT,
    SQUARE,
    WITHOUT_LANDLOCK,
    Course,
    notebook,
    write,
)
from tests.helpers.probes import probe

pytestmark = pytest.mark.slow

LATE = (
    "[late]\ndue = 2027-03-04T12:00:00Z\npercent_per_day = 10\n[gradescope]\nvisibility = 'visible'"
)
ON_TIME = {"created_at": "2027-03-04T03:00:00.0-08:00", "users": [{"name": "Ada Sample"}]}


@pytest.fixture(scope="module")
def root():
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        course = Course(Path(folder, "course"), settings=LATE, extra=ESSAY)
        write(course.assignment, {"answers.py": MISTAKES})
        assert course.run("build", "hw", "--gradescope").returncode == 0
        root = Path(folder, "autograder")
        zipfile.ZipFile(course.folder / "dist/hw-gradescope.zip").extractall(root / "source")
        shutil.rmtree(course.folder)
        shutil.copy(root / "source/run_autograder", root)
        # As in the image, the system's Python comes first: an unprivileged user can run that.
        folders = [os.defpath, os.environ["PATH"], str(Path(sys.base_prefix, "bin"))]
        system = os.environ | {"PATH": os.pathsep.join(folders)}
        system.pop("VIRTUAL_ENV", None)
        subprocess.run(["bash", root / "source/setup.sh"], env=system, check=True)
        yield root


def submit(root, files, metadata=ON_TIME, prefix=()):
    for name in ("submission", "results"):
        shutil.rmtree(root / name, ignore_errors=True)
        (root / name).mkdir()
    write(root / "submission", files)
    write(root, {"submission_metadata.json": json.dumps(metadata)})
    subprocess.run([*prefix, "bash", root / "run_autograder"], cwd=root, check=True)
    return json.loads((root / "results/results.json").read_text())


def test_scores_hints_and_visibility(root):
    results = submit(root, {"hw.ipynb": notebook("double = lambda x: 3 * x", SQUARE)})
    assert results["score"] == 1
    assert [(t["name"], t["score"], t["max_score"], t["visibility"]) for t in results["tests"]] == [
        ("double", 0, 2, "visible"),
        ("square", 1, 1, "visible"),
    ]
    assert "Hint: That is three times x." in results["tests"][0]["output"]


def test_the_late_policy_and_an_extension(root):
    late = {"created_at": "2027-03-05T05:00:00-08:00"}
    assert submit(root, {"hw.ipynb": RIGHT}, late)["score"] == 2.4
    late["users"] = [{"assignment": {"due_date": "2027-03-06T00:00:00-08:00"}}]
    assert submit(root, {"hw.ipynb": RIGHT}, late)["score"] == 3


@pytest.mark.parametrize(
    ("files", "score", "said"),
    [
        ({}, 0, "no notebook"),
        ({"hw.ipynb": b"{"}, 0, "cut off"),
        ({"hw.ipynb": notebook(DOUBLE, "x = b'x' * 10**9", SQUARE)}, 3, "memory limit of 418 MB"),
    ],
)
def test_any_submission_gets_valid_results(root, files, score, said):
    results = submit(root, files)
    assert results["score"] == score
    assert said in json.dumps(results)


@pytest.mark.parametrize("prefix", [[], WITHOUT_LANDLOCK], ids=["landlock", "no landlock"])
def test_student_code_cannot_reach_the_source_the_results_or_a_socket(root, prefix):
    if prefix and os.geteuid() != 0:
        pytest.skip("needs root, as Gradescope's container has")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        attempts = {
            f"open('{root}/source/solutions/hw/test_hw.py')": 2,
            f"open('{root}/results/results.json', 'a')": 2,
            f"socket.create_connection({listener.getsockname()})": 2,
            "os.kill(os.getppid(), 0)": 2,
            f"assert (os.getuid() != 0) or {not prefix}; open('mine', 'w')": 3,
        }
        scores = {
            code: submit(root, {"hw.ipynb": probe(code)}, prefix=prefix)["score"]
            for code in attempts
        }
    assert scores == attempts
