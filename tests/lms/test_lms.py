"""From each LMS's download to its upload file. Every student here is a sample."""

import pytest

from tests.helpers.course import (
    DOUBLE,
    ESSAY,
    HALF_RIGHT,
    RIGHT,
    Course,
    with_essay,
    write,
)
from tests.helpers.downloads import LATE, NEEDS_HELPER, export, grade, otter_export


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path, settings=LATE)


@pytest.mark.parametrize("as_zip", [True, False])
def test_canvas(course, as_zip):
    files = {
        "sampleada_4812_990231_hw-2.ipynb": NEEDS_HELPER,
        "sampleada_4812_990232_helpers-1.py": DOUBLE,
        "sampleada_4900_990300_hw_2027_03_01T10_00_00_000000.zip": otter_export(HALF_RIGHT),
        "samplebo_LATE_4813_990233_hw.ipynb": RIGHT,
        "samplecy_4814_990234_hw.pdf": b"%PDF",
        "__MACOSX/._samplecy": b"",
    }
    roster = """\
    Student,ID,SIS User ID,SIS Login ID,Section,Quiz (6),hw (77),Current Score
    "    Points Possible",,,,,5,6,(read only)
    "Sample, Ada",4812,001,ada,A,1,,
    "Sample, Ada",4900,002,ada2,A,1,,
    "Sample, Bo",4813,003,bo,A,1,,
    "Sample, Cy",4814,004,cy,A,1,,
    "Sample, Di",4815,005,di,A,1,,
    "Student, Test",9,,x,A,,,
    """
    rows = grade(course, files, roster, as_zip=as_zip)
    assert {student: (row["total"], row["status"]) for student, row in rows.items()} == {
        "4812": ("3", "graded"),
        "4900": ("2", "graded"),
        "4813": ("3", "needs review"),
        "4814": ("", "unreadable"),
        "4815": ("", "missing"),
    }
    assert "gives no time" in rows["4813"]["remark"]
    assert export(course, "canvas") == (
        [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "hw (77)"],
            ["    Points Possible", "", "", "", "", "6"],
            ["Sample, Ada", "4812", "001", "ada", "A", "6"],
            ["Sample, Ada", "4900", "002", "ada2", "A", "4"],
        ],
        ["sampleada_4812_990231_feedback.html", "sampleada_4900_990300_feedback.html"],
    )


@pytest.mark.parametrize("joint", ["file/", "file_/", "file_"])
def test_moodle(course, joint):
    files = {
        f"Ada Sample_5521_assignsubmission_{joint}hw.ipynb": RIGHT,
        # The team's number is also a stranger's participant number.
        f"Team Red_5524_assignsubmission_{joint}hw.ipynb": HALF_RIGHT,
    }
    worksheet = """\
    Identifier,Full name,Group,Grade,Maximum Grade,Last modified (grade)
    Participant 5521,Ada Sample,,,3.00,-
    Participant 5522,Bo Sample,Team Red,,3.00,-
    Participant 5523,Cy Sample,Team Red,,3.00,-
    Participant 5524,Di Sample,,,3.00,-
    """
    grade(course, files, worksheet)
    table, names = export(course, "moodle")
    assert [(row[0], row[3], row[5]) for row in table[1:]] == [
        ("Participant 5521", "3", "-"),
        ("Participant 5522", "2", "-"),
        ("Participant 5523", "2", "-"),
    ]
    assert names[0].startswith("Ada Sample_5521_assignsubmission_file")


def test_a_translated_moodle_worksheet(course):
    grade(course, {"Ada Sample_5521_assignsubmission_file/hw.ipynb": HALF_RIGHT})
    sheet = "ID-Kennung;Vollständiger Name;Status;Bewertung;Bestwertung\n"
    sheet += "Teilnehmer/in5521;Ada Sample;x;;6,00"
    write(course.folder, {"sheet.csv": sheet})
    table, _ = export(course, "moodle", "--sheet", "sheet.csv", "--column", "Bewertung")
    assert table[1] == ["Teilnehmer/in5521", "Ada Sample", "x", "4", "6,00"]


def test_blackboard(course):
    files = {
        "Lab_2_a_sample_attempt_2027-03-01-09-00-00_hw.ipynb": HALF_RIGHT,
        "Lab_2_a_sample_attempt_2027-03-05-12-00-01_my_hw.ipynb": RIGHT,
        "Lab_2_a_sample_attempt_2027-03-05-12-00-01.txt": "Name: Ada Sample (a_sample)\nFiles:",
        "Lab_2_a_sample_attempt_2027-03-01-09-00-00.txt": "Name: Ada Sample (a_sample)\nFiles:",
        "Lab_2_bo_attempt_2027-03-04-12-00-00_hw.ipynb": HALF_RIGHT,
    }
    sheet = "Last Name\tFirst Name\tUsername\tLab 2 [Total Pts: 3] |770412\n"
    sheet += "Sample\tAda\ta_sample\t\nSample\tBo\tbo\t\n"
    grade(course, files, sheet.encode("utf-16"))
    assert "--column" in course.run("export", course.out, "--to", "blackboard").stderr
    assert export(course, "blackboard", "--column", "lab 2")[0] == [
        ["Username", "Lab 2 [Total Pts: 3] |770412"],
        ["a_sample", "2.4"],
        ["bo", "2"],
    ]


def test_brightspace(course):
    files = {
        "31877-640211 - Ada Sample - Mar 4, 2027 115 PM/hw.ipynb": RIGHT,
        "31877-640211 - Ada Sample - Mar 4, 2027 1105 AM/hw.ipynb": HALF_RIGHT,
        "31878-640211 - Bo Sample - Mar 3, 2027 900 AM - hw.ipynb": HALF_RIGHT,
        "31879-640211 - Cy Sample - Mar 3, 2027 900 AM/hw.ipynb": RIGHT,
        "index.html": "<html>",
    }
    sheet = """\
    OrgDefinedId,Username,Last Name,First Name,hw Points Grade <Numeric MaxPoints:3>,\
End-of-Line Indicator
    #001,#ada,Sample,Ada,,#
    #002,#bo,Sample,Bo,,#
    #003,#cy,Sample,Cy,,#
    #004,#cy2,Sample,Cy,,#
    """
    assert "Several on the roster fit: cy, cy2" in grade(course, files, sheet)["31879"]["remark"]
    table, names = export(course, "brightspace")
    assert table == [
        ["OrgDefinedId", "Username", "hw Points Grade", "End-of-Line Indicator"],
        ["#001", "#ada", "2.7", "#"],
        ["#002", "#bo", "2", "#"],
    ]
    assert names[0] == "31877-640211 - Ada Sample - Mar 4, 2027 115 PM/feedback.html"


def test_a_gradescope_export(course):
    metadata = """---
submission_1:
  :submitters:
  - {':name': Ada Sample, ':sid': '007', ':email': ada@example.org}
  - {':name': Bo Sample, ':email': bo@example.org}
  :created_at: 2027-03-04 17:00:00.120000000 Z
...
submission_2:
  :submitters:
  - {':name': Cy Sample, ':email': cy@example.org}
  :created_at: 2027-03-04 16:59:59.000000000 Z
"""
    files = {
        "submission_metadata.yml": metadata,
        "submission_1/hw.ipynb": RIGHT,
        "submission_2/x.zip": otter_export(RIGHT),
    }
    grade(course, {f"assignment_9_export/{name}": data for name, data in files.items()})
    assert course.totals() == {"007": "2.7", "bo@example.org": "2.7", "cy@example.org": "3"}
    assert export(course, "otter")[0][:3] == [
        ["file", "double", "square", "total_points_earned", "percent_correct", "grading_status"],
        ["points-per-question", "2", "1", "3", "1", "--"],
        ["007", "2", "1", "2.7", "0.9", "Completed"],
    ]


def test_an_nbgrader_tree(course):
    files = {
        "submitted/ada/hw/hw.ipynb": RIGHT,
        "submitted/ada/hw/timestamp.txt": "2027-03-05 02:00:01.000000 Asia/Tokyo",
        "submitted/ada/hw2/hw2.ipynb": HALF_RIGHT,
        "submitted/bo/hw/hw.ipynb": HALF_RIGHT,
        "submitted/bo/hw/timestamp.txt": "",
        "submitted/cy/hw2/hw2.ipynb": RIGHT,
    }
    grade(course, files, as_zip=False)
    assert course.totals() == {"ada": "2.7", "bo": "2"}
    assert "nobody's submission: cy" in course.last.stdout


def test_half_marked_work_is_never_exported(tmp_path):
    course = Course(tmp_path, extra=ESSAY)
    row = course.grade({"ada.ipynb": with_essay("Because.")})["ada"]
    assert (row["total"], row["points_so_far"], row["status"]) == ("", "3", "needs marking")
    assert "No score is final" in course.run("export", course.out, "--to", "canvas").stderr
    assert export(course, "otter") == (
        [*export(course, "otter")[0][:2], ["ada", "", "", "", "", "", "needs marking"]],
        [],
    )


def test_an_older_download_does_not_replace_a_later_attempt(course):
    grade(course, {"hw_ada_attempt_2027-02-01-09-00-00_hw.ipynb": RIGHT})
    grade(course, {"hw_ada_attempt_2027-01-20-09-00-00_hw.ipynb": HALF_RIGHT})
    assert course.totals() == {"ada": "3"}
