"""The project as it is installed, and the student's path without it. These build environments."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
import uv

from tests.helpers.course import ANSWERS, ROOT, Course, notebook, read_csv, write

pytestmark = pytest.mark.slow


def run_uv(*arguments):
    subprocess.run([uv.find_uv_bin(), "--quiet", *map(str, arguments)], check=True)


def environment(folder, *requirements):
    run_uv("venv", "--python", sys.executable, folder)
    run_uv("pip", "install", "--python", folder, "-c", ROOT / "constraints.txt", *requirements)
    return folder / "bin"


def built_wheel(folder):
    run_uv("build", "--wheel", "--out-dir", folder, ROOT)
    [wheel] = folder.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0].split("-")[0] for name in names} == {"autograder"}
    assert not any(b"svm_dual" in zipfile.ZipFile(wheel).read(n) for n in names if "info/" not in n)
    return wheel


def git_url(folder):
    shutil.copytree(ROOT / "autograder", folder / "autograder")
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    author = ["-c", "user.name=Sample", "-c", "user.email=sample@example.org"]
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Sample"]):
        subprocess.run(["git", *command], cwd=folder, check=True, capture_output=True)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_an_installed_copy_works_outside_the_checkout(tmp_path, source):
    programs = environment(tmp_path / "env", source(tmp_path / "source"))
    (course := tmp_path / "course").mkdir()
    for command in ("new hw", "build hw --gradescope", "verify hw", "grade hw assignments/hw"):
        subprocess.run([programs / "autograder", *command.split()], cwd=course, check=True)
    assert read_csv(course / "results/hw/scores.csv")[1][:6] == ["hw", "0", "0", "0", "4", "graded"]


def test_student_code_gets_an_environment_with_the_declared_packages(tmp_path):
    course = Course(tmp_path, settings='packages = ["six==1.16.0"]')
    answer = notebook(
        "import six\nassert six.__version__ == '1.16.0'\nfactor = six.__version__.count('.')",
        "double = lambda x: factor * x * (six.__version__ == '1.16.0')\nsquare = lambda x: x * x",
    )
    uv_cache = subprocess.check_output([uv.find_uv_bin(), "cache", "dir"], text=True).strip()
    caches = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache"), "UV_CACHE_DIR": uv_cache}
    assert course.grade({"a.ipynb": answer}, env=caches)["a"]["total"] == "3"
    assert "Building an environment" in course.last.stderr
    course.grade({}, env=caches)
    assert "Building an environment" not in course.last.stderr
    refused = course.run("grade", "hw", "class", "--python", sys.executable)
    assert refused.returncode == 2
    assert "lacks what the assignment needs: six==1.16.0" in refused.stderr


RUN_IN_JUPYTER = """
import nbclient, nbformat, importlib.util
assert not importlib.util.find_spec("autograder")
notebook = nbformat.read("ridge-lasso-svm.ipynb", 4)
nbclient.NotebookClient(notebook).execute()
nbformat.write(notebook, "executed.json")
"""


def test_a_student_needs_only_otter(tmp_path):
    programs = environment(tmp_path / "env", "otter-grader", "ipykernel", "scipy", "matplotlib")
    work = shutil.copytree(ROOT / "assignments/ridge-lasso-svm", tmp_path / "work")
    handout = json.loads((work / "ridge-lasso-svm.ipynb").read_text())
    filled = iter(
        ["ridge/right_svd", "lasso/right_ista", "slack/wrong_b_dropped", "svm_dual/right_admm"]
    )
    for cell in handout["cells"]:
        if "otter_answer_cell" in cell["metadata"].get("tags", ()):
            cell["source"] = (ANSWERS / f"{next(filled)}.py").read_text()
    write(work, {"ridge-lasso-svm.ipynb": json.dumps(handout).encode()})
    path = {"PATH": f"{programs}{os.pathsep}{os.defpath}"}
    subprocess.run(
        [programs / "python", "-c", RUN_IN_JUPYTER], cwd=work, env=os.environ | path, check=True
    )

    executed = (work / "executed.json").read_text()
    passed = {
        q for q in ("ridge", "lasso", "slack", "svm_dual") if f"{q} results: All test" in executed
    }
    assert passed == {"ridge", "lasso", "svm_dual"}
    assert executed.count("image/png") == 3
    [export] = work.glob("*.zip")
    course = Course(tmp_path)
    course.run("grade", ROOT / "solutions/ridge-lasso-svm", export, "--out", "out")
    assert read_csv(tmp_path / "out/scores.csv")[1][1:7] == ["5", "6", "0", "6", "17", "20"]
