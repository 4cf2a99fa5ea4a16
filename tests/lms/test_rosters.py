"""Rosters as they are really saved, and who gets which score."""

import pytest

from tests.helpers.course import (
    RIGHT,
    write,
    zipped,
)
from tests.helpers.decisions import decide
from tests.helpers.downloads import export, grade, statuses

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


def test_one_members_override_is_not_returned_to_the_group(course):
    grade(course, {"zed_1002_5001_hw.ipynb": RIGHT}, "Name,Group\nAmy,Red\nZed,Red")
    assert export(course, "canvas")[1] == ["zed_1002_5001_feedback.html"]
    decide(course, "Override", "Amy", score=0)
    assert export(course, "canvas")[1] == ["1002.html", "Amy.html"]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1250", "Łukasz Sample"),
        ("cp1251", "Иван Пример"),
        ("gbk", "示例学生"),
        ("shift_jis", "見本 太郎"),
    ],
)
def test_a_doubtful_encoding_is_named_as_the_cause_and_can_be_given(course, encoding, name):
    write(course.folder, {"roster.csv": f"ID,Name\nada,{name}\n".encode(encoding)})
    write(course.folder / "class", {"ada.ipynb": RIGHT})
    refused = course.run("grade", "hw", "class", "--roster", "roster.csv")
    assert (refused.returncode, "--encoding" in refused.stderr) == (2, True)
    course.grade({}, "--roster", "roster.csv", "--encoding", encoding)
    assert course.grade({})["ada"]["name"] == name
