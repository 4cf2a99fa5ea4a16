"""`autograder people`."""

import contextlib
import csv

import pytest

from autograder.course.class_list import ClassList
from autograder.lms.roster import Roster
from autograder.store.course import CourseStore
from tests.helpers.course import write


@pytest.fixture
def add(course):
    write(course.folder, {"course.toml": 'assignments = ["hw"]'})

    def add(roster, *arguments):
        write(course.folder, {"people.csv": roster})
        done = course.run("people", "add", "people.csv", *arguments)
        return done.stdout + done.stderr

    return add


def students(course):
    with contextlib.closing(CourseStore(course.folder / "results")) as store:
        return Roster("", ClassList.of(store).as_roster()[0])


def test_rosters_merge_by_id_and_never_by_name(course, add):
    add("Student,ID,SIS Login ID,hw (7)\nPoints Possible,,,20\nAda Sample,1,ada,\nBo Sample,2,bo,")
    said = add("sis login id;Email;Student\nADA;ada@example.org;Ada Sample\nbo2;N/A;Bo Sample")
    assert said == "Added 1 student. Brought 1 up to date.\n"
    assert add("Username,Name\nt1,Ada Sample", "--role", "TA") == "Added 1 TA.\n"
    roster = students(course)
    assert [person.id for person in roster.people] == ["1", "2", "bo2"]
    assert roster.sheet.rows[0][:4] == ["Points Possible", "", "", "20"]
    links = list(csv.DictReader(course.run("people", "link", "--all").stdout.splitlines()))
    assert [(row["email"], row["role"]) for row in links[::3]] == [
        ("ada@example.org", "student"),
        ("", "ta"),
    ]


def test_an_id_that_is_someone_elses_changes_nobody(course, add):
    add("ID,Name\n1,Ada Sample\n2,Bo Sample")
    assert "someone else" in add("ID,Name\n1,Tam Sample", "--role", "ta", "--change-roles")
    assert "--change-roles" in add("ID,Email\n1,tam@example.org", "--role", "ta")
    assert "someone else" in add("ID,Name\n3,Cy Sample\n2,Di Sample")
    assert "on two rows" in add("ID,Name\n4,Cy Sample\n04,Di Sample")
    assert [person.name for person in students(course).people] == ["Ada Sample", "Bo Sample"]
    course.run("people", "rename", "2", "Di Sample")
    assert "Brought 1" in add("ID,Name\n2,Di Sample")
    assert "Did you mean" in add("ID\nadele") + course.run("people", "link", "adel").stderr


def test_a_large_group_shares_nothing_unless_staff_say_so(course, add):
    roster = "ID,Group\n" + "".join(f"s{number},Monday\n" for number in range(12))
    assert "--no-groups" in add(roster)
    assert "1 group will see" in add(roster, "--groups")
    assert len(students(course).team("Monday")) == 12
    add(roster, "--no-groups")
    assert students(course).team("Monday") == []
    assert "group" not in add("ID,Group\nlate,Tuesday\nlater,Tuesday")


def test_two_sections_do_not_share_a_group_by_its_name(course, add):
    add("ID,Group\nada,1\nbo,1")
    assert "2 of them from an earlier roster" in add("ID,Group\ncy,1\ndi,1")
    assert add("ID,Email\nada,ada@example.org").startswith("Added 0 students. Brought 1")


def test_a_fresh_class_list_neither_demotes_staff_nor_lets_the_removed_back(course, add):
    add("ID\ntam", "--role", "ta")
    add("ID\nada")
    course.run("people", "remove", "ada")
    assert add("ID\nada\ntam").splitlines()[1:] == [
        "Still staff: tam.",
        "Still removed, unless you pass --reinstate: ada.",
    ]
    assert course.run("people", "link", "ada").returncode == 2
    add("ID\nada", "--reinstate")
    assert course.run("people", "link", "ada").returncode == 0
