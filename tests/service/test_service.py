"""One service grades several assignments, from several threads, and keeps its workers warm."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil

from autograder.formats.load import load_assignment
from autograder.service.jobs import grade_files
from autograder.service.local import LocalService
from autograder.service.setup import prepare
from tests.helpers.course import DOUBLE, HALF_RIGHT, RIGHT, Course, cell, question


def test_assignments_of_both_formats_share_one_service(tmp_path):
    native = Course(tmp_path / "native")
    cells = question("double", 5, DOUBLE, cell("assert double(2) == 4"))
    otter = Course(tmp_path / "otter", cells=cells, checks=None)
    setups = [prepare(load_assignment(course.assignment)) for course in (native, otter)]

    def scores(setup, data):
        job = partial(grade_files, "hw.ipynb", {"hw.ipynb": data})
        return [q.score for q in service.submit(setup, job).result().result.questions]

    with LocalService(2) as service, ThreadPoolExecutor(4) as threads:
        list(threads.map(service.warm, setups))
        workers = set(psutil.Process().children())
        work = [(setup, data) for data in (RIGHT, HALF_RIGHT) * 3 for setup in setups]
        got = list(threads.map(lambda pair: scores(*pair), work))
        assert set(psutil.Process().children()) == workers
    assert got == [[2, 1], [5], [2, 0], [5]] * 3


def test_loading_an_assignment_leaves_the_process_as_it_was(tmp_path, monkeypatch):
    cells = question("double", 5, DOUBLE, cell("assert double(2) == 4"))
    course = Course(tmp_path, cells=cells, checks=None)
    monkeypatch.delattr(os, "chdir")
    monkeypatch.setitem(sys.modules, "otter", None)
    assert load_assignment(course.assignment).outline.points == 5
