"""From each LMS's download to its upload file. Every student here is a sample."""

import os
import stat
import zipfile

import pytest

from tests.support import (
    DOUBLE,
    ESSAY,
    HALF_RIGHT,
    RIGHT,
    SQUARE,
    Course,
    notebook,
    read_csv,
    with_essay,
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


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path, settings=LATE)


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


ROSTER = "ID,Name,Group\n007,Zoë Sample,Red\n008,Bo Sample,Red\n009,Cy Sample,\n"


@pytest.mark.parametrize(
    "roster",
    [
        ROSTER.encode(),
        ROSTER.replace(",", ";").encode("utf-8-sig"),
        ROSTER.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        ROSTER.encode("cp1252"),
        ("Class list, spring\n,,\n" + ROSTER.replace("ID,Name", " id , NAME ") + ",,\n\n").encode(),
        ROSTER.replace("007", "7").encode(),
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(course, roster):
    rows = grade(course, {"007.ipynb": RIGHT, "stranger.ipynb": RIGHT}, roster)
    assert statuses(rows) == {
        "007": ("Zoë Sample", "3", "graded"),
        "008": ("Bo Sample", "3", "needs review"),  # The stranger's work could be Bo's.
        "009": ("Cy Sample", "", "missing"),
        "stranger": ("", "3", "needs review"),
    }


@pytest.mark.parametrize(
    ("roster", "cause"),
    [
        ("a,b\n1,2", "no header row"),
        ("ID\n1.23E+11", "rounded"),
        ('ID,Name\n1,"Ada\n2,Bo', "quotation mark"),
        ("ID,Name\n1,Sample, Ada", "more cells"),
        (zipped({"a": ""}), "Excel"),
    ],
)
def test_a_roster_that_cannot_be_trusted_is_refused(course, roster, cause):
    write(course.folder, {"roster.csv": roster, "a.ipynb": RIGHT})
    done = course.run("grade", "hw", "a.ipynb", "--roster", "roster.csv")
    assert (done.returncode, cause in done.stderr) == (2, True)


def test_names_stay_text_and_steer_no_path(course):
    roster = "Name,Group\n=1+1,g\n../../escape,g\n<script>,g\nCON,g"
    grade(course, {"g.ipynb": RIGHT}, roster)
    assert course.totals() == dict.fromkeys(["'=1+1", "../../escape", "<script>", "CON"], "3")
    assert len(list((course.out / "feedback").iterdir())) == 4
    assert not any("<script>" in page.read_text() for page in course.out.rglob("*.html"))
    table, names = export(course, "canvas")
    assert not any(cell.startswith("=") for row in table for cell in row)
    assert not any("/" in name for name in names)


def test_half_marked_work_is_never_exported(tmp_path):
    course = Course(tmp_path, extra=ESSAY)
    row = course.grade({"ada.ipynb": with_essay("Because.")})["ada"]
    assert (row["total"], row["points_so_far"], row["status"]) == ("", "3", "needs marking")
    assert "No score is final" in course.run("export", course.out, "--to", "canvas").stderr
    assert export(course, "otter") == (
        [*export(course, "otter")[0][:2], ["ada", "", "", "", "", "", "needs marking"]],
        [],
    )


def statuses(rows):
    return {id: (row["name"], row["total"], row["status"]) for id, row in rows.items()}


def test_a_canvas_id_is_not_matched_to_a_plain_rosters_id(course):
    rows = grade(
        course, {"sampleada_102_9001_hw.ipynb": RIGHT}, "ID,Name\n101,Ada Sample\n102,Bo Sample"
    )
    assert statuses(rows) == {
        "102": ("Ada Sample", "3", "graded"),
        "102 (roster)": ("Bo Sample", "", "missing"),
    }


def test_scores_are_shared_only_where_the_group_is_certain(course):
    roster = "ID,Group\n1,2\nbo,1\ncy,Red\ndi,Red\ned,N/A\nflo,N/A"
    rows = grade(course, dict.fromkeys(["1.ipynb", "cy.ipynb", "ed.ipynb"], RIGHT), roster)
    assert {id for id, row in rows.items() if row["status"] == "graded"} == {"cy", "ed"}
    assert "Several on the roster fit: 1, group 1" in rows["1"]["remark"]
    assert (rows["di"]["status"], rows["flo"]["status"]) == ("needs review", "missing")
    assert "Shared from cy" in rows["di"]["remark"]


def test_a_sheet_without_groups_keeps_the_rosters(course):
    grade(course, {"ada.ipynb": RIGHT}, "Username,Group\nada,Red\nbo,Red")
    write(course.folder, {"sheet.csv": 'Username,"hw [Total Pts: 1,000] |7"\nada,\nbo,'})
    assert export(course, "blackboard", "--sheet", "sheet.csv")[0][1:] == [
        ["ada", "1000"],
        ["bo", "1000"],
    ]


def test_an_older_download_does_not_replace_a_later_attempt(course):
    grade(course, {"hw_ada_attempt_2027-02-01-09-00-00_hw.ipynb": RIGHT})
    grade(course, {"hw_ada_attempt_2027-01-20-09-00-00_hw.ipynb": HALF_RIGHT})
    assert course.totals() == {"ada": "3"}


def test_a_folder_named_for_the_assignment_does_not_hide_its_neighbours(course):
    rows = course.grade(
        {"ada/hw/hw.ipynb": HALF_RIGHT, "ada/again/hw.ipynb": RIGHT, "bo/hw.ipynb": RIGHT}
    )
    assert rows["ada"]["status"] == "ambiguous"
    course.run("grade", "hw", "class/bo", "class/ada/hw", "--out", course.folder / "named")
    assert [row[0] for row in read_csv(course.folder / "named/scores.csv")[1:]] == ["bo", "hw"]
