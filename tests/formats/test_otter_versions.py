"""Bundles that each real version of Otter made, against that version's own scores."""

import json

import pytest

from tests.helpers.course import Course, cell, notebook, question, write
from tests.helpers.otter_bundles import INIT, ok_test
from tests.helpers.peers import Peer

pytestmark = pytest.mark.slow
OF_ITS_TIME = (
    "setuptools<80",
    "ipython<8.13",
    "click",
    "ipykernel",
    "lxml_html_clean",
    "nbconvert",
    "numpy",
)
DOUBLE = "def double(x):\n    return 2 * x"
ANSWERS = {"right": DOUBLE, "half": "double = lambda x: 2 * abs(x)", "blank": "double = ..."}


def generated(peer, folder):
    """Versions 2 and 3 have an older syntax for masters, so their tests are written out."""
    cases = [
        {"code": ">>> double(1)\n2", "hidden": False},
        {"code": ">>> double(-1) == -int(open('two.txt').read())\nTrue", "hidden": True},
    ]
    source = ok_test("q1", cases, points=3).removeprefix("OK_FORMAT = True\n")
    write(folder, {"tests/q1.py": source, "two.txt": "2"})
    peer.run("otter", "generate", "two.txt", cwd=folder)
    return folder / "autograder.zip"


def assigned(peer, folder):
    tests = (
        cell("assert double(1) == 2"),
        cell("# HIDDEN\nassert double(-1) == -int(open('two.txt').read())"),
    )
    config = "generate: true\nrun_tests: false\nexport_cell: false\nfiles: [two.txt]"
    header = cell(f"# ASSIGNMENT CONFIG\n{config}", "raw")
    write(
        folder, {"hw.ipynb": notebook(header, *question("q1", 3, DOUBLE, *tests)), "two.txt": "2"}
    )
    peer.run("otter", "assign", "hw.ipynb", "dist", cwd=folder)
    [bundle] = folder.glob("dist/autograder/*.zip")
    return bundle


@pytest.mark.parametrize("version", ["2.2.7", "3.3.0", "4.4.1", "5.7.1", "6.1.6", "7.0.0"])
def test_a_bundle_scores_as_in_the_version_that_made_it(tmp_path, version):
    peer = Peer(f"otter-grader=={version}", *OF_ITS_TIME, python="3.11")
    bundle = (generated if version < "4" else assigned)(peer, write(tmp_path / "made", {"x": ""}))
    files = {f"{name}/hw.ipynb": notebook(INIT, code) for name, code in ANSWERS.items()}
    write(tmp_path / "class", files)
    theirs = {}
    for name in ANSWERS:
        folder = tmp_path / "class" / name
        peer.run("otter", "run", "-a", bundle, "-o", tmp_path, "hw.ipynb", cwd=folder)
        tests = json.loads((tmp_path / "results.json").read_text())["tests"]
        theirs[name] = sum(test.get("score", 0) for test in tests)
    course = Course(tmp_path)
    done = course.run("grade", bundle, "class", "--out", course.out)
    assert done.returncode == 0 and "Building" not in done.stderr, done
    assert {name: float(total) for name, total in course.totals().items()} == theirs
    assert len(set(theirs.values())) == len(ANSWERS)
