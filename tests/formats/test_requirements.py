"""The packages that an Otter bundle asks for, and what student code then finds."""

import os

import pytest

from autograder.formats.requirements import read_requirements
from tests.helpers.course import Course, cell, notebook, question, write, zipped
from tests.helpers.otter_bundles import INIT, bundle, ok_test

CONDA = """
dependencies:
  - python=3.7
  - nb_conda_kernels
  - conda-forge::scipy=1.11
  - pytorch::pytorch=2.0.1=cpu
  - python-graphviz
  - graphviz
  - some-conda-thing >=2
  - pip:
      - -r requirements.txt
"""
PIP = """
--extra-index-url https://packages.invalid/simple
-r more/base.txt
-c pins.txt
scipy
plotly
sklearn==0.0
otter-grader==2.2.7
git+https://code.invalid/course/kit.git@v1
six==1.16.0 --hash=sha256:00  # pinned
pywin32; sys_platform == "win32"
./local
"""


def test_pip_and_conda_spellings():
    files = {"environment.yml": CONDA, "requirements.txt": PIP, "more/base.txt": "Dask[array]>=2"}
    files["pins.txt"] = "plotly==5.1\nunlisted==1"
    wanted = read_requirements({name: text.encode() for name, text in files.items()}.get, [])
    assert set(wanted.packages) == {
        *("scipy==1.11.*", "torch==2.0.1", "graphviz", "scikit-learn", "six==1.16.0"),
        *(
            "kit @ git+https://code.invalid/course/kit.git@v1",
            "dask[array]>=2",
            "plotly==5.1",
            "numpy",
            "pandas",
        ),
    }
    assert [name for name, _ in wanted.inherited.unobtainable] == [
        "graphviz",
        "some-conda-thing",
        "./local",
    ]
    assert wanted.inherited.options == ("--extra-index-url=https://packages.invalid/simple",)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_list_reads_the_same_in_any_encoding(encoding):
    files = {"requirements.txt": "six==1.16.0\r\n# Für später\r\ntqdm\r\n".encode(encoding)}
    assert read_requirements(files.get, []).packages == ("six==1.16.0", "tqdm", "numpy", "pandas")


def graded(folder, cells, requirements=(), files=None, own=None, **variables):
    course = Course(folder)
    tests = {"q": ok_test("q", [{"code": ">>> x\n1", "hidden": False}])}
    write(folder, {"a.zip": bundle(tests, files, requirements)})
    write(folder / "class/a", {"hw.ipynb": notebook(*cells)} | (own or {}))
    environment = os.environ | {"XDG_CACHE_HOME": str(folder / "cache")} | variables
    course.last = course.run("grade", "a.zip", "class", "--out", course.out, env=environment)
    assert course.last.returncode < 2, course.last.stderr
    return course


def test_nothing_heavy_is_fetched_that_nobody_imports(tmp_path):
    course = graded(tmp_path, ["x = 1"], ["tensorflow==2.4", "jax", "datascience"], UV_OFFLINE="1")
    assert course.totals() == {"a": "1"} and not course.last.stderr


@pytest.mark.slow
def test_a_built_environment_has_what_otters_has_and_says_what_it_lacks(tmp_path):
    cells = ["import pandas as pd, six, yaml, nbformat\npd.DataFrame([1]).style.to_html()\nx = 1"]
    course = graded(tmp_path, cells, ["six", "numpy==1.19.0", "no-such-package-for-any-course"])
    assert course.totals() == {"a": "1"} and "Installed" in course.last.stderr
    said = course.last.stdout
    assert "`numpy==1.19.0` does not work" in said
    assert (
        "`no-such-package-for-any-course` cannot be had" in said and "`packages` in a.toml" in said
    )


def test_a_package_that_the_tests_import_and_nobody_has_stops_the_run(tmp_path):
    tests = {"q": ok_test("q", [{"code": ">>> import course_kit"}])}
    write(tmp_path, {"a.zip": bundle(tests, requirements=["course-kit"]), "a.ipynb": notebook("1")})
    done = Course(tmp_path).run("grade", "a.zip", "a.ipynb", env=os.environ | {"UV_OFFLINE": "1"})
    assert done.returncode == 2 and "`course-kit`" in done.stderr and "`packages`" in done.stderr


@pytest.mark.slow
def test_an_old_pin_gets_the_python_and_the_numpy_that_it_was_built_for(tmp_path):
    lists = {"environment.yml": "dependencies: [python=3.9]", "requirements.txt": "pandas==1.5.3"}
    test = ok_test("q", [{"code": ">>> pd.__version__\n'1.5.3'"}])
    write(tmp_path, {"a.zip": zipped(lists | {"tests/q.py": test})})
    write(tmp_path, {"a.ipynb": notebook("import pandas as pd")})
    course = Course(tmp_path)
    course.run("grade", "a.zip", "a.ipynb", "--out", course.out)
    assert course.totals() == {"a": "1"}


def test_one_unnamed_lab_does_not_regrade_another(tmp_path):
    course = Course(tmp_path)
    for n in (3, 4):
        tests = {"q1": ok_test("q1", [{"code": f">>> x\n{n}"}])}
        write(tmp_path / f"lab{n}", {"a.zip": bundle(tests), "a.ipynb": notebook(f"x = {n}")})
        done = course.run("grade", f"lab{n}/a.zip", f"lab{n}/a.ipynb")
    assert done.returncode == 2 and "--out" in done.stderr


def test_a_package_on_pythonpath_is_there(tmp_path):
    site = write(
        tmp_path / "site", {"kit/__init__.py": "one = 1", "kit-1.0.dist-info/METADATA": ""}
    )
    course = graded(
        tmp_path / "course", ["from kit import one as x"], ["kit"], PYTHONPATH=str(site)
    )
    assert course.totals() == {"a": "1"}


def test_a_course_on_pythonpath_stays_secret(tmp_path):
    write(tmp_path, {"secret.txt": "1"})
    course = graded(tmp_path, [f"x = int(open('{tmp_path}/secret.txt').read())"], PYTHONPATH=".")
    assert course.scores()["a"]["q"] == "0"


def test_a_students_folder_wins_and_a_loose_file_does_not(tmp_path):
    files = {"src/work.py": "a = 0", "src/data.txt": "1", "loose.py": "b = 1"}
    cells = [
        "from src.work import a\nfrom loose import b\nx = a * b * int(open('src/data.txt').read())"
    ]
    course = graded(tmp_path, cells, files=files, own={"src/work.py": "a = 1", "loose.py": "b = 0"})
    assert course.totals() == {"a": "1"}
    write(tmp_path / "class", {"b.ipynb": notebook(*cells)})
    course.run("grade", "a.zip", "class", "--out", course.out, "--regrade", "--jobs", 1)
    assert course.totals() == {"a": "1", "b": "0"}


def test_the_rest_of_otter_is_there(tmp_path):
    uses = "from otter.utils import get_source\nfrom otter.test_files import GradingResults\n"
    uses += "otter.__version__\ngrader.submit()"
    cells = [
        INIT,
        "x = 1",
        f"if grader.check('q').passed_all: y = 1\nx = 0\n{uses}\nx = y",
        "grader.check('q')",
    ]
    assert graded(tmp_path, cells).totals() == {"a": "1"}


def test_a_master_may_have_keys_that_otter_ignores(tmp_path):
    cells = question("q", 1, "x = 1", cell("assert x == 1"), config="image: true")
    course = Course(tmp_path, cells=cells, checks="")
    assert course.grade({"a.ipynb": notebook("x = 1")})["a"]["total"] == "1"
