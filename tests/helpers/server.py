"""Runs the real course server, and acts as its users over HTTP."""

import contextlib
import csv
import re
import subprocess
import time

import requests

from autograder.course.people import find_member
from autograder.store.course import CourseStore
from autograder.store.keys import KeyKind
from tests.helpers.course import COMMAND, write

ROSTER = "ID,Name,Group\nada,Ada Sample,\nbo,Bo Sample,\ncy,Cy Sample,Red\ndi,Di Sample,Red\n"
STAFF = {"ta": "ID,Name\ntam,Tam Sample\n", "instructor": "ID,Name\nina,Ina Sample\n"}


def csrf_token(response):
    return re.search(r'name="csrf_token" value="(.*?)"', response.text)[1]


def eventually(look, seconds=60):
    """Return the first true value. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


class Browser(requests.Session):
    def __init__(self, address):
        super().__init__()
        self.address = address

    def request(self, method, url, **options):
        return super().request(method, url if "://" in url else self.address + url, **options)

    def send_form(self, path, fields=(), **options):
        token = csrf_token(self.get("/account"))
        return self.post(path, {"csrf_token": token, **dict(fields)}, **options)


class Server:
    def __init__(self, course, *arguments, settings='assignments = ["hw"]', roster=ROSTER):
        self.course, self._arguments, self._tokens = course, arguments, {}
        write(course.folder, {"course.toml": settings})
        if roster:
            self.add(roster)

    def add(self, roster, *arguments):
        write(self.course.folder, {"people.csv": roster})
        done = self.course.run("people", "add", "people.csv", *arguments)
        assert done.returncode == 0, done.stderr

    def add_staff(self):
        for role, roster in STAFF.items():
            self.add(roster, "--role", role)

    def start(self, **options):
        command = [*COMMAND, "serve", "--port", "0", *map(str, self._arguments)]
        pipes = {"stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen(command, cwd=self.course.folder, **pipes, **options)
        self.address = re.search(r"http://[\w.:]+", self.process.stdout.readline())[0]
        return self

    __enter__ = start

    def stop(self):
        with self.process:
            self.process.terminate()

    def __exit__(self, *details):
        self.stop()

    def key(self, id, kind):
        """As `people` makes them, without the time that a command takes to start."""
        with contextlib.closing(CourseStore(self.course.folder / "results")) as store:
            return store.keys.issue(find_member(store, id).number, kind)

    def bearer(self, id):
        if id not in self._tokens:
            self._tokens[id] = self.key(id, KeyKind.TOKEN)
        return {"Authorization": f"Bearer {self._tokens[id]}"}

    def link(self, id):
        return f"{self.address}/sign-in/{self.key(id, KeyKind.LINK)}"

    def browser(self, id):
        browser, link = Browser(self.address), self.link(id)
        assert browser.post(link, {"csrf_token": csrf_token(browser.get(link))}).ok
        return browser

    def post(self, id, data, name="hw.ipynb", to="hw"):
        address = f"{self.address}/api/assignments/{to}/attempts"
        return requests.post(address, files={"file": (name, data)}, headers=self.bearer(id))

    def get(self, id, attempt, wait=0):
        address = f"{self.address}/api/attempts/{attempt}?wait={wait}"
        return requests.get(address, headers=self.bearer(id))

    def outcome(self, id, attempt):
        def finished():
            found = self.get(id, attempt, wait=20).json()
            return found["status"] not in ("queued", "grading") and found

        return eventually(finished)

    def hand_in(self, id, data, **options):
        response = self.post(id, data, **options)
        assert response.status_code == 201, response.text
        return self.outcome(id, response.json()["id"])

    def move(self, stage, assignment="hw"):
        fields = {"assignment": assignment, "stage": stage}
        assert self.browser("tam").send_form("/staff/stage", fields).ok

    def sheet(self, assignment="hw"):
        """Return each student's row, once every attempt that counts has its grade."""
        staff = self.browser("tam")

        def settled():
            lines = staff.get(f"/staff/assignments/{assignment}/scores.csv").text.splitlines()
            rows = {row["student"]: row for row in csv.DictReader(lines)}
            return all(row["status"] != "pending" for row in rows.values()) and rows

        return eventually(settled)


def scores(attempt):
    return [question["score"] for question in attempt["questions"]]
