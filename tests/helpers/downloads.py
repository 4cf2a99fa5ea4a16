"""Grades a sample download, and exports the results."""

import zipfile

from tests.helpers.course import (
    SQUARE,
    notebook,
    read_csv,
    write,
    zipped,
)

LATE = """
[late]
due = 2027-03-04T12:00:00
zone = "America/New_York"
percent_per_day = 10
"""


NEEDS_HELPER = notebook("from helpers import double", SQUARE)


def otter_export(data):
    return zipped({"hw.ipynb": data, "__zip_filename__": "x", ".OTTER_LOG": b"\x80 not loaded"})


def grade(course, files, roster=None, *, as_zip=True):
    write(
        course.folder,
        {"download.zip": zipped(files)}
        if as_zip
        else {f"download/{k}": v for k, v in files.items()},
    )
    write(course.folder, {"roster.csv": roster or ""})
    options = ["--roster", "roster.csv"] if roster else []
    course.last = course.run("grade", "hw", "download.zip" if as_zip else "download", *options)
    assert course.last.returncode in (0, 1), course.last.stderr
    return course.scores()


def export(course, lms, *options):
    done = course.run("export", course.out, "--to", lms, *options)
    assert done.returncode in (0, 1), done.stderr
    names = zipfile.ZipFile(course.out / f"export/{lms}-feedback.zip").namelist()
    return read_csv(
        course.out / "export" / ("final_grades.csv" if lms == "otter" else f"{lms}.csv")
    ), names


def statuses(rows):
    return {id: (row["name"], row["total"], row["status"]) for id, row in rows.items()}
