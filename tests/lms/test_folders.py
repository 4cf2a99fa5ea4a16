"""Plain folders and students' own zips: every file is accounted for."""

import os
import stat
import zipfile

import pytest

from tests.helpers.course import (
    DOUBLE,
    HALF_RIGHT,
    RIGHT,
    SQUARE,
    Course,
    notebook,
    read_csv,
    write,
    zipped,
)
from tests.helpers.downloads import NEEDS_HELPER, otter_export


def special_zip(name, data, mode=stat.S_IFREG):
    member = zipfile.ZipInfo(name)
    member.external_attr = mode << 16
    return zipped({member: data})


def test_a_folder_per_student_accounts_for_every_file(course):
    nested = RIGHT
    for name in ("hw.ipynb", "a.zip", "b.zip", "c.zip"):
        nested = zipped({name: nested})
    reads_data = notebook("k = int(open('data/k.txt').read())\ndouble = lambda x: k * x", SQUARE)
    files = {
        "helper/work/hw.ipynb": NEEDS_HELPER,
        "helper/work/helpers.py": DOUBLE,
        "helper/work/.ipynb_checkpoints/hw-checkpoint.ipynb": HALF_RIGHT,
        "data/all.zip": zipped({"x/hw.ipynb": reads_data, "x/data/k.txt": "2"}),
        "exports/hw_2027_03_01T10_00_00_000000.zip": otter_export(HALF_RIGHT),
        "exports/hw_2027_03_02T10_00_00_000000.zip": otter_export(RIGHT),
        "same/hw.ipynb": RIGHT,
        "same/hw.zip": otter_export(RIGHT),
        "two/hw.ipynb": RIGHT,
        "two/hw-Copy1.ipynb": HALF_RIGHT,
        "damaged/hw.zip": otter_export(RIGHT)[:-30],
        "escapes/hw.zip": special_zip("../../hw.ipynb", RIGHT),
        "zip_link/hw.zip": special_zip("hw.ipynb", "../same/hw.ipynb", stat.S_IFLNK),
        "bomb/hw.zip": zipped({"hw.ipynb": bytes(301 << 20)}),
        "crowd/hw.zip": zipped({f"{n}.txt": "" for n in range(5001)}),
        "nested/hw.zip": nested,
        "link/readme.txt": "",
        "notes.txt": "",
    }
    write(course.folder / "class", files)
    os.symlink(course.assignment / "hw.ipynb", course.folder / "class/link/hw.ipynb")
    rows = course.grade({})
    assert {name for name, row in rows.items() if row["total"]} == {
        "helper",
        "data",
        "exports",
        "same",
    }
    assert {row["total"] for row in rows.values()} == {"3", ""}
    for name, cause in {
        "two": "hw-Copy1.ipynb, hw.ipynb",
        "damaged": "not a readable zip",
        "escapes": "points outside its archive",
        "zip_link": "is a link",
        "link": "is a link",
        "bomb": "limit of 300 MB",
        "crowd": "limit of 5,000 files",
        "nested": "limit of 3 zips",
    }.items():
        assert (
            cause
            in rows[name]["remark"]
            + course.last.stdout.partition(f"{name}: passed over")[2].split("\n")[0]
        )
    assert "nobody's submission: notes.txt" in course.last.stdout


def test_plain_names_that_look_like_canvas_stay_apart(course):
    course.grade({"ada_2027_01_hw.ipynb": RIGHT, "bo_2027_01_hw.ipynb": HALF_RIGHT})
    assert course.totals() == {"ada_2027_01_hw": "3", "bo_2027_01_hw": "2"}


def test_a_folder_named_for_the_assignment_does_not_hide_its_neighbours(course):
    rows = course.grade(
        {"ada/hw/hw.ipynb": HALF_RIGHT, "ada/again/hw.ipynb": RIGHT, "bo/hw.ipynb": RIGHT}
    )
    assert rows["ada"]["status"] == "ambiguous"
    course.run("grade", "hw", "class/bo", "class/ada/hw", "--out", course.folder / "named")
    assert [row[0] for row in read_csv(course.folder / "named/scores.csv")[1:]] == ["bo", "hw"]


def test_a_helper_module_comes_before_a_package_of_its_name(course):
    files = {"ada/hw.ipynb": notebook("from click import double", SQUARE), "ada/click.py": DOUBLE}
    assert course.grade(files)["ada"]["total"] == "3"


def test_thousands_of_files_can_be_named_one_by_one(course):
    names = [f"class/{'a-long-name' * 5}{n}.pdf" for n in range(2500)]
    write(course.folder, dict.fromkeys(names, "") | {"class/ada.ipynb": RIGHT})
    course.run("grade", "hw", "class/ada.ipynb", *names)
    assert (len(course.totals()), course.totals()["ada"]) == (2501, "3")


def test_the_folders_of_a_lone_handout_are_not_students(course):
    course.grade({"hw.ipynb": RIGHT, "tests/double.py": "test = {}", "data/k.txt": "2"})
    assert course.totals() == {"hw": "3"}


@pytest.mark.parametrize("script", ["ada.py", "ada/hw.py"])
def test_a_stray_handout_does_not_swallow_a_class_of_scripts(course, script):
    course.grade({"hw.ipynb": HALF_RIGHT, script: f"{DOUBLE}\n{SQUARE}"})
    assert course.totals() == {"ada": "3", "hw": "2"}


def test_a_students_file_cannot_stand_in_the_way_of_the_assignments(tmp_path):
    course = Course(tmp_path, config="files: [data]")
    write(course.assignment, {"data/k.txt": "2"})
    answer = notebook("k = int(open('data/k.txt').read())\ndouble = lambda x: k * x", SQUARE)
    files = {"ada/hw.ipynb": answer, "ada/data": "", "bo/hw.ipynb": answer, "bo/data/k.txt": "3"}
    course.grade(files)
    assert course.totals() == {"ada": "3", "bo": "3"}


def test_another_assignments_notebook_is_flagged_though_the_master_has_no_name(course):
    master = course.assignment / "hw.ipynb"
    master.write_text(master.read_text().replace("name: hw", "export_cell: false"))
    other = notebook("def mean(x): ...", otter={"assignment_name": "other"})
    assert course.grade({"ada.ipynb": other})["ada"]["status"] == "needs review"
